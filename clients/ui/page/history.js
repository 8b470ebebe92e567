// The History view: search in every stored conversation.

import { call } from "./api.js";
import { conversation, speaker } from "./conversation.js";
import { el, fill, highlighted, placeholder } from "./dom.js";
import { whole } from "./list.js";
import { when } from "./memory.js";
import { Panes, searchBox } from "./panes.js";
import { distinctScopes, shortScope, t, term } from "./words.js";

const MOST_HITS = 100;
const filter = { query: "", project: "", harness: "", role: "", days: "" };

export function historyView() {
  const choose = (name, label, choices = []) => {
    const onchange = (event) => narrow({ [name]: event.target.value });
    return el("select", { "aria-label": label, onchange }, options(name, [["", label], ...choices]));
  };
  const projects = choose("project", t("Any project"));
  const harnesses = choose("harness", t("Any harness"));
  const roles = choose(
    "role",
    t("Anyone"),
    ["user", "assistant"].map((role) => [role, term(role)]),
  );
  const periods = choose(
    "days",
    t("Any time"),
    ["7", "30", "365"].map((days) => [days, t("Last {0} days", days)]),
  );
  const search = searchBox(t("Search conversations"), filter.query, (query) => narrow({ query }));
  const tools = el("div.tools", search, el("div.choices", projects, harnesses, roles, periods));
  const panes = new Panes({ name: "history", label: t("History"), tools, row, details, empty });
  let choices;

  function narrow(change) {
    Object.assign(filter, change);
    panes.list.load(async () => {
      choices ??= offer(await call("history.choices"));
      return whole(filter.query.trim() ? await find(filter) : []);
    });
  }

  function offer(choices) {
    const label = distinctScopes(choices.projects);
    fill(
      projects,
      projects.firstChild,
      options(
        "project",
        choices.projects.map((name) => [name, label(name)]),
      ),
    );
    fill(
      harnesses,
      harnesses.firstChild,
      options(
        "harness",
        choices.harnesses.map((name) => [name, name]),
      ),
    );
    return choices;
  }

  function empty() {
    if (filter.query.trim())
      return placeholder(t("No messages match"), el("p", t("Try other words, or fewer filters.")));
    return placeholder(
      t("Search what was said"),
      el("p", t("Every stored message is here, whether or not it became a memory.")),
    );
  }

  narrow({});
  return panes;
}

function options(name, choices) {
  return choices.map(([value, label]) => el("option", { value, selected: filter[name] === value }, label));
}

function find({ query, project, harness, role, days }) {
  const since = days ? new Date(Date.now() - days * 86400_000).toISOString() : null;
  return call("history.search", {
    query,
    project: project || "*",
    harness: harness || null,
    role: role || null,
    since,
    limit: MOST_HITS,
  });
}

function row(hit) {
  const place = el("span.clipped", [hit.project && shortScope(hit.project), hit.harness].filter(Boolean).join(" · "));
  const lead = !hit.text.startsWith(hit.snippet) && "… ";
  return [
    el("div.snippet", lead, highlighted(hit.snippet, hit.highlights)),
    el("div.meta", el("strong", speaker(hit)), place, when(hit.time)),
  ];
}

function details(hit) {
  return [el("div.meta", el("span.scope", hit.project), el("code.clipped", hit.session)), conversation(hit, 2)];
}
