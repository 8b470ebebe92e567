// The Memories view: everything that is or was remembered, by state, kind and project.

import { call } from "./api.js";
import { button, el, fill, placeholder } from "./dom.js";
import { PAGE } from "./list.js";
import { memoryDetails, memoryRow } from "./memory.js";
import { Panes, searchBox } from "./panes.js";
import { distinctScopes, number, t, term } from "./words.js";

const STATES = ["kept", "candidate", "dormant", "due", "archived"];
const UNFILTERED = { query: "", state: "kept", kind: null, project: "*" };
// Not in the address: the browser's history would keep what was searched for.
const filter = { ...UNFILTERED };

export function memoriesView() {
  const side = el("aside.facets", { "aria-label": t("Filters") });
  const search = searchBox(t("Search memories"), filter.query, (query) => narrow({ query }));
  const total = el("span.total");
  const tools = el("div.tools", search, total, button(t("Filters"), showFilters, { style: "plain.filters" }));
  const panes = new Panes({
    name: "memories",
    label: t("Memories"),
    side,
    tools,
    row: memoryRow,
    details: memoryDetails,
    empty,
    onPage,
  });
  let counts;

  function narrow(change) {
    const wanted = { ...Object.assign(filter, change) };
    panes.list.load(async (offset) => {
      const page = await call("memories.browse", { ...wanted, offset, limit: PAGE });
      return { ...page, items: page.memories };
    });
  }

  function showFilters() {
    panes.element.classList.toggle("filtering");
    side.querySelector(":checked")?.focus();
  }

  function onPage(page) {
    counts = page;
    const focused = side.querySelector(":focus")?.name;
    fill(total, number(page.total));
    fill(side, facets(page, narrow));
    if (focused) side.querySelector(`[name=${focused}]:checked`).focus();
  }

  function empty() {
    if (Object.keys(filter).some((name) => filter[name] !== UNFILTERED[name])) {
      const clear = () => {
        search.firstChild.value = "";
        narrow(UNFILTERED);
        panes.back();
      };
      return placeholder(t("No memories match"), button(t("Clear the search and filters"), clear));
    }
    const next = counts.states.candidate
      ? el("a", { href: "#review" }, t("Review the candidates"))
      : t("Run “lored init” and “lored backfill” to read your agents’ logs, or “lored remember” to add a memory.");
    return placeholder(t("Nothing is remembered yet"), el("p", next));
  }

  narrow({});
  return panes;
}

function facets({ states, kinds, projects }, narrow) {
  const group = (name, title, choices) => {
    const choice = ([value, label, count]) => {
      const input = el("input", {
        type: "radio",
        name,
        checked: filter[name] === value,
        onchange: () => narrow({ [name]: value }),
      });
      return el(
        "label",
        { title: name === "project" && value },
        input,
        el("span.clipped", label),
        el("span.count", number(count)),
      );
    };
    return el("fieldset", { "data-facet": name }, el("legend", title), choices.map(choice));
  };
  // In a fixed order, and the chosen one stays when nothing of it is left, so that nothing moves under the pointer.
  const open = (name, counts, label) => {
    const all = new Map([[filter[name], 0], ...Object.entries(counts)]);
    all.delete(UNFILTERED[name]);
    const choices = [...all].map(([value, count]) => [value, label(value), count]);
    choices.sort((one, other) => (other[0] === "global") - (one[0] === "global") || one[1].localeCompare(other[1]));
    return [[UNFILTERED[name], t("All"), choices.reduce((sum, [, , count]) => sum + count, 0)], ...choices];
  };
  return [
    group(
      "state",
      t("State"),
      STATES.map((state) => [state, term(state), states[state] ?? 0]),
    ),
    group("kind", t("Kind"), open("kind", kinds, term)),
    group("project", t("Project"), open("project", projects, distinctScopes(Object.keys(projects)))),
  ];
}
