// Builds elements. Strings only ever become text nodes, so nothing in a log can turn into markup.

import { t } from "./words.js";

/** `el("p.quiet", { title }, ...children)`. The attributes are optional; children may be nested, or left out as false. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** Pressing `key` clicks it. */
export function button(label, onclick, { key, style = "plain" } = {}) {
  const hint = key && el("kbd", { "aria-hidden": "true" }, key);
  return el(`button.${style}`, { type: "button", onclick, "aria-keyshortcuts": key }, label, hint);
}

/** The ranges count code points. */
export function highlighted(text, ranges = []) {
  if (!ranges.length) return text;
  const points = [...text];
  let done = 0;
  const pieces = ranges.map(([start, end]) => {
    const before = points.slice(done, start).join("");
    done = end;
    return [before, el("mark", points.slice(start, end).join(""))];
  });
  return [pieces, points.slice(done).join("")];
}

export const placeholder = (title, ...more) => el("div.placeholder", el("h2", title), more);
export const loading = () => el("div.placeholder.loading", el("p", t("Loading…")));

export function failure(error, retry) {
  return placeholder(
    t("This could not be loaded"),
    el("p", { role: "alert" }, error.message),
    button(t("Try again"), retry),
  );
}

/** Fills `box` with what `build` makes, or with why it could not. What is already there stays until then. */
export async function fillLater(box, build) {
  if (!box.firstChild) fill(box, loading());
  try {
    fill(box, await build());
  } catch (error) {
    fill(
      box,
      failure(error, () => fillLater(box, build)),
    );
  }
}

export function openDialog(title, ...content) {
  const close = el("button.quiet", { type: "button", onclick: () => dialog.close() }, t("Close"), el("kbd", "Esc"));
  const heading = el("header", el("h2", title), close);
  const dialog = el("dialog", { "aria-label": title, onclose: () => dialog.remove() }, heading, content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
