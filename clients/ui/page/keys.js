// The keyboard, and the overlay that explains it. A key that a button names clicks that button.

import { undo } from "./actions.js";
import { el, openDialog } from "./dom.js";
import { t } from "./words.js";

const TYPING = "input:not([type=radio]), textarea, select";
const STEPS = { j: 1, k: -1 };

/** `currentView()` is a Panes, or for Status a view with no list. */
export function listenToKeys(currentView) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const action = actionFor(event, currentView());
    if (action) {
      event.preventDefault();
      action();
    }
  });
}

function actionFor({ key, target, repeat }, view) {
  const dialog = document.querySelector("dialog[open]");
  if (!dialog && view.list) {
    const leavesSearch = target.type === "search" && (key === "Enter" || key === "ArrowDown");
    if (key === "Escape" || leavesSearch) return () => view.back();
  }
  if (target.matches(TYPING)) return null;
  if (!dialog && view.list) {
    const inList = target === view.list.box || target === document.body;
    const page = view.list.rowsInSight || 1;
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity };
    const step = STEPS[key] ?? (inList && steps[key]);
    if (step) return () => view.list.move(step);
    if (key === "Enter" && inList) return () => view.open();
    if (key === "/" || key === "f") return () => focusTool(view, key);
  }
  // A key that is held down must not forget one memory after another.
  if (repeat) return null;
  if (key === "u" && !dialog) return undo;
  const controls = [...(dialog ?? document).querySelectorAll("[aria-keyshortcuts]")];
  const control = controls.find((each) => each.getAttribute("aria-keyshortcuts") === key);
  return control && (() => control.click());
}

function focusTool(view, key) {
  view.back();
  if (key === "f") view.element.classList.add("filtering");
  const tool = view.element.querySelector(key === "f" ? ".facets :checked, select" : "[type=search]");
  tool?.focus();
  if (key === "/") tool?.select();
}

export function openHelp() {
  const group = (title, ...lines) => {
    const line = ([keys, meaning]) => [
      el(
        "dt",
        keys.split(" ").map((key) => el("kbd", key)),
      ),
      el("dd", meaning),
    ];
    return el("section", el("h3", title), el("dl", lines.map(line)));
  };
  const groups = [
    group(
      t("Move"),
      ["j k ↓ ↑", t("Next, previous")],
      ["Home End", t("First, last")],
      ["↵", t("Go to the details")],
      ["Esc", t("Back to the list")],
      ["/", t("Search")],
      ["f", t("Filters")],
    ),
    group(
      t("Change"),
      ["a", t("Approve or confirm")],
      ["e", t("Edit")],
      ["x", t("Forget or reject")],
      ["u", t("Undo that")],
      ["r", t("Restore")],
      ["o n b", t("Keep the older, newer, both")],
    ),
    group(
      t("Read"),
      ["c", t("Open conversation")],
      ["m", t("More of this conversation")],
      ["1 2 3 4", t("Switch view")],
    ),
    group(t("Page"), ["t", t("Light or dark")], ["l", t("English or Chinese")], ["?", t("Keyboard shortcuts")]),
  ];
  openDialog(t("Keyboard shortcuts"), el("div.help.scrolls", groups)).classList.add("wide");
}
