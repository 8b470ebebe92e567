// The Review view: possible conflicts, then candidates, likeliest first.

import { settle } from "./actions.js";
import { call } from "./api.js";
import { button, el, fill, placeholder } from "./dom.js";
import { whole } from "./list.js";
import { background, memoryDetails, memoryRow, sources, tags, when } from "./memory.js";
import { Panes } from "./panes.js";
import { number, scopeName, shortScope, t } from "./words.js";

export async function waiting() {
  const { conflicts, candidates } = await call("memories.review");
  return [...conflicts.map((pair) => ({ ...pair, id: `${pair.older.id} ${pair.newer.id}` })), ...candidates];
}

export function reviewView() {
  const summary = el("div.tools.summary");
  const panes = new Panes({
    name: "review",
    label: t("Review"),
    tools: summary,
    row: (item) => (item.older ? conflictRow(item) : memoryRow(item)),
    details: (item) => (item.older ? conflictDetails(item) : memoryDetails(item)),
    empty: () =>
      placeholder(
        t("Nothing to review"),
        el("p", t("Possible conflicts and the last 30 days’ candidates appear here.")),
      ),
    onPage({ items }) {
      const conflicts = items.filter((item) => item.older).length;
      const count = (name, value) => el("span", name, el("strong", number(value)));
      fill(summary, count(t("Conflicts"), conflicts), count(t("Candidates"), items.length - conflicts));
    },
  });
  panes.list.load(async () => whole(await waiting()));
  return panes;
}

const conflictTag = () => el("span.tag", { "data-tone": "conflict" }, t("possible conflict"));

function conflictRow({ newer }) {
  const about = el("div.meta", conflictTag(), el("span.clipped", shortScope(newer.project)), when(newer.last_said));
  return [el("div.clipped", newer.text), about];
}

function conflictDetails({ older, newer }) {
  const side = (title, memory, keep) => {
    const about = el("div.meta", el("strong", title), when(memory.last_said));
    const card = el("article.card", about, el("p.text", memory.text), el("div.meta", tags(memory)), keep);
    return el("div.side", card, background(memory, sources));
  };
  return [
    el("div.meta", conflictTag(), el("span.scope", scopeName(newer.project))),
    el("h1", t("Which of these holds?")),
    el(
      "div.actions",
      button(t("Keep both"), () => settle(newer, older, true), { key: "b" }),
    ),
    el("p.explanation", t("If you keep one, the other goes to the archive, where it can be restored.")),
    el(
      "div.sides",
      side(
        t("Older"),
        older,
        button(t("Keep the older"), () => settle(older, newer), { key: "o" }),
      ),
      side(
        t("Newer"),
        newer,
        button(t("Keep the newer"), () => settle(newer, older), { key: "n" }),
      ),
    ),
  ];
}
