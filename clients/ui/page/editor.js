// The dialog that rewords a memory.

import { edit } from "./actions.js";
import { el, fill, openDialog } from "./dom.js";
import { t, term } from "./words.js";

const KINDS = ["identity", "preference", "decision", "fact", "lesson"];

export function openEditor(memory) {
  const onkeydown = (event) => {
    // Safari ends a composition before it reports the Enter that did so; only the key code tells.
    if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    save.click();
  };
  const text = el("textarea", { rows: 5, required: true, onkeydown }, memory.text);
  const option = (value) => el("option", { value, selected: value === memory.kind }, term(value));
  const kind = el("select", [...new Set([...KINDS, memory.kind])].map(option));
  const problem = el("p.problem", { role: "alert" });
  const save = el("button.primary", t("Save"), el("kbd", { "aria-hidden": "true" }, "↵"));

  async function onsubmit(event) {
    event.preventDefault();
    save.disabled = true;
    try {
      if (text.value !== memory.text || kind.value !== memory.kind) await edit(memory.id, text.value, kind.value);
      dialog.close();
    } catch (error) {
      fill(problem, error.message);
      save.disabled = false;
      text.focus();
    }
  }

  const footer = el("div.actions", el("label.inline", t("Kind"), kind), save);
  const dialog = openDialog(t("Edit memory"), el("form", { onsubmit }, el("label", t("Text"), text), problem, footer));
  text.focus();
  text.setSelectionRange(text.value.length, text.value.length);
}
