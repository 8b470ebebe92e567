// Everything that changes a memory, and the notice that says what came of it.

import { call } from "./api.js";
import { button, el, fill } from "./dom.js";
import { t } from "./words.js";

const NOTICE_MS = 8000;
/** The latest run of forgetting. Any other change ends it, so that undo never reaches past the last thing done. */
const forgotten = [];
let refresh;
let busy = false;
let timer;

/** `listener(id)` redraws the page after a change, and selects that memory if one is named. */
export function onChange(listener) {
  refresh = listener;
}

function notify(style, ...content) {
  const box = document.getElementById("notice");
  const dismiss = el("button.quiet", { type: "button", "aria-label": t("Close"), onclick: () => fill(box) }, "×");
  fill(box, el(`div.${style}`, content, dismiss));
  clearTimeout(timer);
  if (style !== "failed") timer = setTimeout(() => fill(box), NOTICE_MS);
}

const about = (what, memory) => [el("strong", what), el("span.clipped", memory.text)];
const outcome = (what, result) =>
  result.replaced.length ? about(t("It replaced"), result.replaced[0]) : about(what, result);

/** One at a time, until the page is redrawn: a second press must not land on what is about to move. */
async function change(name, values, describe, select) {
  if (busy) return;
  busy = true;
  try {
    const notice = describe(await call(`memories.${name}`, values));
    if (!name.endsWith("forget")) forgotten.length = 0;
    await refresh(select);
    notify("done", notice);
  } catch (error) {
    notify("failed", el("span", error.message));
  } finally {
    busy = false;
  }
}

export function forget({ id, state }) {
  return change("forget", { id }, (memory) => {
    forgotten.push(id);
    return [
      about(state === "candidate" ? t("Rejected") : t("Forgotten"), memory),
      button(t("Undo"), undo, { key: "u" }),
    ];
  });
}

export function undo() {
  const id = forgotten.at(-1);
  if (busy) return;
  if (!id) return notify("done", el("span", t("Nothing to undo")));
  forgotten.pop();
  return change("undo_forget", { id }, (memory) => about(t("Undone"), memory), id);
}

export function adopt({ id, state }) {
  return change("adopt", { id }, (result) => outcome(state === "candidate" ? t("Approved") : t("Confirmed"), result));
}

export function restore({ id }) {
  return change("restore", { id }, (result) => outcome(t("Restored"), result));
}

export function settle(keep, other, both = false) {
  const describe = () => (both ? el("strong", t("Kept both")) : about(t("Kept"), keep));
  return change("settle", { keep: keep.id, other: other.id, both }, describe);
}

/** Throws if it is refused, so that the editor can keep what was typed. */
export async function edit(id, text, kind) {
  const memory = await call("memories.edit", { id, text, kind });
  forgotten.length = 0;
  await refresh(memory.id);
  notify("done", about(t("Saved"), memory));
}
