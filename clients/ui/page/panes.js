// A list beside the details of its selected item. A narrow window shows one of the two at a time.

import { button, el, fill } from "./dom.js";
import { List } from "./list.js";
import { t } from "./words.js";

const TYPING_PAUSE_MS = 120;

export class Panes {
  #shown;
  #details = el("section.details", { tabindex: 0, "aria-label": t("Details") });

  /** `details(item)` must draw at once, so that a key never acts on an item other than the selected one. */
  constructor({ name, side, tools, details, ...listOptions }) {
    const onSelect = (item) => this.#show(item, details);
    this.list = new List({ ...listOptions, onSelect, onOpen: () => this.element.classList.add("open") });
    this.element = el(`div.panes.${name}`, side, el("section.master", tools, this.list.element), this.#details);
  }

  refresh(id) {
    return this.list.reload(id);
  }

  open() {
    if (!this.list.selected) return;
    this.element.classList.add("open");
    this.#details.focus();
  }

  back() {
    this.element.classList.remove("open", "filtering");
    this.list.box.focus();
  }

  #show(item, details) {
    const state = JSON.stringify(item);
    if (state === this.#shown) return;
    this.#shown = state;
    const hadFocus = this.#details.contains(document.activeElement);
    fill(
      this.#details,
      item && [button(t("← Back"), () => this.back(), { style: "quiet.back" }), details(item)],
    ).scrollTop = 0;
    if (!item) this.element.classList.remove("open");
    if (hadFocus) (item ? this.#details : this.list.box).focus();
  }
}

export function searchBox(label, value, onQuery) {
  let timer;
  const changed = (event) => {
    clearTimeout(timer);
    // The letters of an unfinished Chinese word are not a query.
    if (!event.isComposing) timer = setTimeout(() => onQuery(event.target.value), TYPING_PAUSE_MS);
  };
  const events = { oninput: changed, oncompositionend: changed };
  const attributes = {
    type: "search",
    value,
    placeholder: label,
    "aria-label": label,
    maxlength: 2000,
    spellcheck: "false",
  };
  return el("div.search", el("input", { ...attributes, ...events }), el("kbd", { "aria-hidden": "true" }, "/"));
}
