// The Status view: the daemon, each harness's health, and a month of activity.

import { call } from "./api.js";
import { el, fillLater } from "./dom.js";
import { when } from "./memory.js";
import { day, number, t, term } from "./words.js";

const DAYS = 30;

export function statusView() {
  const page = el("div.sheet");
  const refresh = () =>
    fillLater(page, async () => {
      const [status, activity] = await Promise.all([call("health.status"), call("history.activity", { days: DAYS })]);
      return [
        daemon(status),
        problems(status),
        totals(status),
        chart(activity),
        harnesses(status),
        targets(status),
        footer(status),
      ];
    });
  refresh();
  return { element: el("div.status", { tabindex: 0 }, page), refresh };
}

function daemon({ running, paused }) {
  const [tone, title, advice] = !running
    ? [
        "behind",
        t("The daemon is not running"),
        t("Nothing new is read until you start it with “lored run”. Changes made here still take effect."),
      ]
    : paused
      ? ["behind", t("The daemon is paused"), t("Reading is deferred until “lored resume”.")]
      : ["ok", t("The daemon is running")];
  return [el("h1.health", { "data-tone": tone }, title), el("p.explanation", advice)];
}

function problems({ problems, harnesses, targets }) {
  const own = Object.entries({ ...harnesses, ...targets }).flatMap(
    ([name, { last_error, drift, enabled, sources }]) => {
      const missing = enabled && !sources && t("no logs found; “lored list-sources” shows where lored looks");
      const line = (tone, problem) => problem && el("p.problem", { "data-tone": tone }, `${name}: ${problem}`);
      return [line("error", last_error), line("drift", drift), line("drift", missing)];
    },
  );
  return [problems.map((problem) => el("p.problem", problem)), own];
}

function totals({ memories, candidates, messages, harnesses }) {
  const sessions = Object.values(harnesses).reduce((sum, harness) => sum + harness.sessions, 0);
  const total = (name, value) => el("div", el("dt", name), el("dd", number(value)));
  return el(
    "dl.facts.totals",
    total(t("Memories"), memories),
    total(t("Candidates"), candidates),
    total(t("Sessions"), sessions),
    total(t("Messages"), messages),
  );
}

function chart(activity) {
  const now = new Date();
  const days = Array.from({ length: DAYS }, (_, index) => {
    const date = new Date(now.getFullYear(), now.getMonth(), now.getDate() - (DAYS - 1 - index));
    const key = [date.getFullYear(), date.getMonth() + 1, date.getDate()]
      .map((part) => String(part).padStart(2, "0"))
      .join("-");
    return { date, count: activity[key] ?? 0 };
  });
  const peak = Math.max(...days.map(({ count }) => count));
  const bar = ({ date, count }) => {
    const label = `${day(date)}: ${number(count)}`;
    return el("div", { role: "img", "aria-label": label, title: label, "--share": count / (peak || 1) });
  };
  const axis = el(
    "div.meta.axis",
    el("span", day(days[0].date)),
    el("span", t("busiest day: {0}", number(peak))),
    el("span", t("today")),
  );
  return el("section", el("h2", t("Messages a day")), el("div.card", el("div.chart", days.map(bar)), axis));
}

function table(title, headings, rows) {
  const cell = (value) => (typeof value === "number" ? el("td.number", number(value)) : el("td", value));
  const heading = (name, column) => el(typeof rows[0][column] === "number" ? "th.number" : "th", name);
  const body = el(
    "tbody",
    rows.map((row) => el("tr", row.map(cell))),
  );
  return el(
    "section",
    el("h2", title),
    el("div.card.table", el("table", el("thead", el("tr", headings.map(heading))), body)),
  );
}

function harnesses({ harnesses }) {
  const rows = Object.entries(harnesses).map(([name, each]) => {
    const health = el("span.health", { "data-tone": each.health }, term(each.health));
    const latest = each.last_message ? when(each.last_message) : "–";
    return [name, health, term(each.mode), latest, each.sessions, each.messages, each.backlog, each.skipped];
  });
  if (!rows.length)
    return el(
      "section",
      el("h2", t("Harnesses")),
      el("p.card", t("No harness is enabled. Run “lored init” to choose some.")),
    );
  const headings = [
    t("Harness"),
    t("Health"),
    t("Mode"),
    t("Last message"),
    t("Sessions"),
    t("Messages"),
    t("Unread logs"),
    t("Bad records"),
  ];
  return table(t("Harnesses"), headings, rows);
}

function targets({ targets }) {
  const rows = Object.entries(targets).map(([name, { detail, backlog }]) => [name, detail, backlog]);
  return rows.length > 0 && table(t("Uploads"), [t("Target"), t("Details"), t("Waiting")], rows);
}

const footer = ({ version, memory_dir }) =>
  el("footer.meta", el("span", `lored ${version}`), el("code.scope", memory_dir));
