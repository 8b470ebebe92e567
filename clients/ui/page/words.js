// Phrases, numbers and dates in the reader's language. The English phrase is the key to its translation.

import { PHRASES, TERMS } from "./chinese.js";
import { language } from "./preferences.js";

const ENGLISH_TERMS = {
  kept: "remembered",
  due: "due for archiving",
  deleted: "deleted by hand",
  held: "held for review",
  ok: "healthy",
  drift: "unfamiliar format",
  both: "backfill and watch",
};
const UNITS = { year: 365 * 86400, month: 30 * 86400, day: 86400, hour: 3600, minute: 60 };

const chinese = () => language.value === "zh";
export const locale = () => (chinese() ? "zh-CN" : navigator.language.startsWith("en") ? navigator.language : "en");

/** Each `{0}`, `{1}` and so on stands for one of the values. */
export function t(phrase, ...values) {
  return (chinese() ? PHRASES[phrase] : phrase).replace(/\{(\d)\}/g, (_, index) => values[index]);
}

/** A kind, state or other word of the service's. One that a person made up stays as it is. */
export function term(word) {
  const terms = chinese() ? TERMS : ENGLISH_TERMS;
  return Object.hasOwn(terms, word) ? terms[word] : word;
}

export const number = (value) => value.toLocaleString(locale());
export const day = (time) => new Date(time).toLocaleDateString(locale(), { month: "short", day: "numeric" });
export const moment = (time) => new Date(time).toLocaleString(locale(), { dateStyle: "medium", timeStyle: "short" });

export function ago(time) {
  const seconds = (Date.now() - new Date(time)) / 1000;
  const [unit, size] = Object.entries(UNITS).find(([, size]) => seconds >= size) ?? [];
  return unit ? new Intl.RelativeTimeFormat(locale()).format(-Math.floor(seconds / size), unit) : t("just now");
}

export const scopeName = (project) => (project === null || project === "global" ? t("Global") : project);

/** The last two parts of a remote or a path, which is how people name a project. */
export const shortScope = (project) => scopeName(project).split("/").filter(Boolean).slice(-2).join("/") || project;

/** For choosing among `projects`: two that end alike keep their full names. */
export function distinctScopes(projects) {
  const alike = Map.groupBy(projects, shortScope);
  return (project) => (alike.get(shortScope(project))?.length > 1 ? project : shortScope(project));
}
