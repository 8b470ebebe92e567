// One memory: as a row, and in full.

import { adopt, forget, restore } from "./actions.js";
import { call } from "./api.js";
import { messageCard, openConversation } from "./conversation.js";
import { button, el, fillLater, highlighted } from "./dom.js";
import { openEditor } from "./editor.js";
import { ago, moment, number, scopeName, shortScope, t, term } from "./words.js";

export const when = (time) => el("time", { title: moment(time) }, ago(time));

export function tags(memory) {
  return [
    el("span.kind", { "data-kind": memory.kind }, term(memory.kind)),
    memory.state !== "active" && el("span.tag", { "data-tone": memory.state }, term(memory.reason ?? memory.state)),
    memory.by_agent && el("span.tag", t("by an agent")),
  ];
}

export function memoryRow(memory) {
  const about = el("div.meta", tags(memory), el("span.clipped", shortScope(memory.project)), when(memory.created));
  return [el("div.clipped", highlighted(memory.text, memory.highlights)), about];
}

export function memoryDetails(memory) {
  return [
    el("div.meta", tags(memory), el("span.scope", scopeName(memory.project))),
    el("h1.text", memory.text),
    el("div.actions", actionsFor(memory)),
    el("p.explanation", explanation(memory)),
    facts(memory),
    background(memory, (full) => [rival(full), notes(full), sources(full, "c"), earlierVersions(full)]),
  ];
}

/** Draws what a listing leaves out, once that has arrived. */
export function background({ id }, draw) {
  const box = el("div");
  fillLater(box, async () => {
    // Holding a key down passes many memories; ask only for one that is still shown.
    await new Promise((resume) => setTimeout(resume, 40));
    return box.isConnected && draw(await call("memories.show", { id, as_activity: false }));
  });
  return box;
}

export function sources({ quotes, sources }, key) {
  if (!sources.length) return null;
  if (!quotes.length)
    return section(t("Source"), el("p.explanation", t("That conversation is not stored on this machine.")));
  const quote = (message, index) => {
    const card = messageCard(message);
    card.append(button(t("Open conversation"), () => openConversation(message), { key: !index && key, style: "link" }));
    return card;
  };
  const title = sources.length > quotes.length ? t("Latest of {0} sources", number(sources.length)) : t("Source");
  return section(title, quotes.toReversed().map(quote));
}

function actionsFor(memory) {
  if (memory.state === "archived") return button(t("Restore"), () => restore(memory), { key: "r", style: "primary" });
  const waiting = memory.state === "candidate";
  return [
    button(waiting ? t("Approve") : t("Confirm"), () => adopt(memory), {
      key: "a",
      style: waiting ? "primary" : "plain",
    }),
    button(t("Edit"), () => openEditor(memory), { key: "e" }),
    button(waiting ? t("Reject") : t("Forget"), () => forget(memory), { key: "x", style: "danger" }),
  ];
}

function explanation({ state, reason }) {
  if (reason === "held") return t("An agent wrote this against your own words. It is not used unless you approve it.");
  return {
    candidate: t("This may be worth keeping. It joins MEMORY.md when you approve or edit it."),
    dormant: t("Not used for months. Agents still get it; confirm it if it still holds."),
    due: t("Not used for half a year. “lored prune --apply” will archive it unless you confirm it."),
    archived: t("Agents no longer get this."),
  }[state];
}

function facts(memory) {
  const fact = (name, value) => el("div", el("dt", name), el("dd", value));
  return el(
    "dl.facts",
    fact(t("Given to agents"), number(memory.injected)),
    fact(t("Confirmations"), number(memory.adopted)),
    fact(t("Last active"), when(memory.last_active)),
    fact(t("First said"), when(memory.created)),
    fact(t("Written via"), memory.via),
    fact(t("ID"), el("code", memory.id)),
  );
}

const section = (title, ...content) => el("section", el("h2", title), content);
const notes = ({ details }) => details && section(t("Notes"), el("p.text.card", details));

function version(memory) {
  const action = memory.state === "archived" && button(t("Restore"), () => restore(memory), { style: "link" });
  return el("article.card", el("p.text", memory.text), el("div.meta", tags(memory), when(memory.last_said), action));
}

function rival({ replaced_by, reason }) {
  return replaced_by && section(reason === "held" ? t("Contradicts") : t("Replaced by"), version(replaced_by));
}

function earlierVersions({ replaced }) {
  return replaced.length > 0 && section(t("Earlier versions"), replaced.map(version));
}
