// Starts the page: the top bar, the view that the address names, and what keeps both up to date.

import { onChange } from "./actions.js";
import { connection, HOME } from "./api.js";
import { el, fill } from "./dom.js";
import { historyView } from "./history.js";
import { listenToKeys, openHelp } from "./keys.js";
import { memoriesView } from "./memories.js";
import { darkness, language, theme } from "./preferences.js";
import { reviewView, waiting } from "./review.js";
import { statusView } from "./status.js";
import { locale, t } from "./words.js";

const CLICK_MS = 400;
const badge = el("span.badge");
const part = (id) => document.getElementById(id);
let view;

function show() {
  const views = [
    { hash: "#memories", title: t("Memories"), build: memoriesView },
    { hash: "#review", title: t("Review"), build: reviewView, badge },
    { hash: "#history", title: t("History"), build: historyView },
    { hash: "#status", title: t("Status"), build: statusView },
  ];
  const current = views.find(({ hash }) => hash === location.hash) ?? views[0];
  const tab = (each, index) =>
    el(
      "a",
      { href: each.hash, "aria-keyshortcuts": index + 1, "aria-current": each === current && "page" },
      each.title,
      each.badge,
    );
  document.documentElement.lang = locale();
  document.title = `${current.title} · lored`;
  fill(part("bar"), el("span.brand", "lored"), el("nav", views.map(tab)), switches());
  view = current.build();
  fill(part("view"), view.element);
  (view.list?.box ?? view.element).focus();
}

function switches() {
  const control = (key, label, sign, onclick) =>
    el(
      "button.quiet",
      { type: "button", "aria-keyshortcuts": key, "aria-label": label, title: `${label} (${key})`, onclick },
      sign,
    );
  const flip = (choice, redraw) => () => {
    choice.flip();
    redraw();
  };
  return [
    control("l", t("English or Chinese"), language.value === "zh" ? "EN" : "中文", flip(language, show)),
    control("t", t("Light or dark"), el("span.half-moon"), flip(theme, applyTheme)),
    control("?", t("Keyboard shortcuts"), "?", openHelp),
  ];
}

function applyTheme() {
  document.documentElement.dataset.theme = theme.value;
}

async function countWaiting() {
  // The view reports failures; the badge only goes blank.
  const { length } = await waiting().catch(() => []);
  fill(badge, length > 999 ? "999+" : length);
}

async function refresh(id) {
  await view.refresh(id);
  countWaiting();
}

// The token leaves the address bar, where a screenshot or a shared screen would show it. This tab keeps it for reloads.
sessionStorage.page = HOME.pathname;
history.replaceState(null, "", `/${location.hash}`);

connection.addEventListener("lost", () => {
  fill(
    part("stopped"),
    el("strong", t("The command has stopped.")),
    " ",
    t("Run “lored ui” again and open its new link."),
  );
});
connection.addEventListener("back", () => fill(part("stopped")));
darkness.addEventListener("change", applyTheme);
addEventListener("hashchange", show);
// Not at once: the click that brought the window forward must end on what it began on.
addEventListener("focus", () => setTimeout(() => part("stopped").firstChild || refresh(), CLICK_MS));
onChange(refresh);
listenToKeys(() => view);
applyTheme();
show();
countWaiting();
