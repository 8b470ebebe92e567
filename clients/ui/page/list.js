// A list of any length: it fetches a page at a time, and only the rows in sight exist.

import { el, failure, fill, loading } from "./dom.js";

export const PAGE = 100;
const SPARE_ROWS = 8;
const pageOf = (index) => index - (index % PAGE);

export class List {
  #options;
  #fetchPage;
  /** What one load brought. A reply that belongs to an earlier one is dropped. */
  #content = { total: 0, items: new Map(), asked: new Set() };
  #latest;
  #rows = new Map();
  #index = 0;
  #track = el("div.track", { role: "presentation" });
  #message = el("div", loading());

  /** `row(item)` draws a row; `empty()` stands in for none; `onSelect` gets undefined while there is no item. */
  constructor(options) {
    this.#options = options;
    const attributes = { role: "listbox", tabindex: 0, "aria-label": options.label, onscroll: () => this.#paint() };
    this.box = el("div.list", attributes, this.#track);
    this.element = el("div.results", this.box, this.#message);
    new ResizeObserver(() => this.#paint()).observe(this.box);
  }

  get selected() {
    return this.#content.items.get(this.#index);
  }

  /** Shows new content from the top. `fetchPage(offset)` gives `{ total, items }`. */
  load(fetchPage) {
    this.#fetchPage = fetchPage;
    return this.#fetch(0);
  }

  /** Fetches again and keeps the place: the item `id` if it is near, else the one that moved into the gap. */
  reload(id = this.selected?.id) {
    return this.#fetch(this.#index, id);
  }

  move(rows) {
    this.#select(this.#index + rows);
  }

  get rowsInSight() {
    return Math.floor(this.box.clientHeight / this.#rowHeight);
  }

  get #rowHeight() {
    return this.#track.getBoundingClientRect().height / this.#content.total;
  }

  async #fetch(index, id) {
    const content = (this.#latest = { total: 0, items: new Map(), asked: new Set() });
    this.box.ariaBusy = "true";
    let problem;
    try {
      await this.#addPage(content, pageOf(index));
      if (index >= content.total && content.total) await this.#addPage(content, pageOf(content.total - 1));
    } catch (error) {
      problem = failure(error, () => this.reload());
    }
    if (content !== this.#latest) return;
    this.box.ariaBusy = "false";
    this.#content = content;
    this.#rows.clear();
    fill(this.#track).style.setProperty("--rows", content.total);
    fill(this.#message, problem ?? (!content.total && this.#options.empty()));
    const place = [...content.items].find(([, item]) => item.id === id)?.[0] ?? index;
    this.#select(place, id === undefined || place !== index);
  }

  async #addPage(content, offset) {
    content.asked.add(offset);
    const page = await this.#fetchPage(offset);
    content.total = page.total;
    page.items.forEach((item, place) => content.items.set((page.offset ?? offset) + place, item));
    if (content === this.#latest) this.#options.onPage?.(page);
  }

  async #fetchMore(offset) {
    const content = this.#content;
    if (content.asked.has(offset) || content !== this.#latest) return;
    try {
      await this.#addPage(content, offset);
    } catch (error) {
      fill(
        this.#message,
        failure(error, () => this.reload()),
      );
    }
    if (content !== this.#content) return;
    this.#track.style.setProperty("--rows", content.total);
    this.#select(this.#index, false);
  }

  #select(index, reveal = true) {
    this.#index = Math.max(0, Math.min(index, this.#content.total - 1));
    if (reveal && this.#content.total) {
      const top = this.#index * this.#rowHeight;
      this.box.scrollTop = Math.min(top, Math.max(this.box.scrollTop, top + this.#rowHeight - this.box.clientHeight));
    }
    this.#paint();
    this.#options.onSelect(this.selected);
  }

  #paint() {
    const { total, items } = this.#content;
    const top = Math.floor(this.box.scrollTop / this.#rowHeight);
    const wanted = new Set(total ? [this.#index] : []);
    for (
      let index = Math.max(0, top - SPARE_ROWS);
      index < Math.min(total, top + this.rowsInSight + SPARE_ROWS);
      index++
    ) {
      wanted.add(index);
    }
    for (const index of wanted) {
      if (!items.has(index)) this.#fetchMore(pageOf(index));
      else if (!this.#rows.has(index)) this.#rows.set(index, this.#row(index));
    }
    for (const [index, row] of this.#rows) {
      row.ariaSelected = index === this.#index;
      if (!wanted.has(index)) this.#rows.delete(index);
    }
    const rows = [...this.#rows].sort(([one], [other]) => one - other).map(([, row]) => row);
    if (rows.some((row) => !row.isConnected) || rows.length !== this.#track.childElementCount) fill(this.#track, rows);
    this.box.setAttribute("aria-activedescendant", this.selected ? `row-${this.#index}` : "");
  }

  #row(index) {
    const onclick = () => {
      this.#select(index);
      this.#options.onOpen();
    };
    const place = { "--index": index, "aria-posinset": index + 1, "aria-setsize": this.#content.total };
    return el(
      "div.row",
      { id: `row-${index}`, role: "option", onclick, ...place },
      this.#options.row(this.#content.items.get(index)),
    );
  }
}

/** The one page of a list that is fetched whole. */
export const whole = (items) => ({ total: items.length, items, offset: 0 });
