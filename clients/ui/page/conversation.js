// Messages, and the turns around one of them.

import { call } from "./api.js";
import { button, el, fill, fillLater, highlighted, openDialog } from "./dom.js";
import { moment, t, term } from "./words.js";

const FOLDED_CHARACTERS = 700;
const MOST_TURNS = 1000;

export const speaker = (message) =>
  message.sender ?? (message.role === "user" ? term("user") : (message.model ?? term("assistant")));

/** A long message is folded: to its start, or to the snippet of the search `hit` that found it. */
export function messageCard(message, hit) {
  const { text } = message;
  const at = hit?.snippet ? text.indexOf(hit.snippet) : -1;
  const part = (from, to) => {
    if (at < 0) return text.slice(from, to);
    return [text.slice(from, at), highlighted(hit.snippet, hit.highlights), text.slice(at + hit.snippet.length, to)];
  };
  const from = at > FOLDED_CHARACTERS / 3 && text.length > FOLDED_CHARACTERS ? at : 0;
  const to = from + FOLDED_CHARACTERS;
  const unfold = button(t("Show all"), () => fill(body, part(0)).focus({ preventScroll: true }), { style: "link" });
  const folded = [from > 0 && "… ", part(from, to), to < text.length && "… ", (from > 0 || to < text.length) && unfold];
  const body = el("p.text", { tabindex: -1 }, folded);
  const heading = el(
    "header",
    el("strong", speaker(message)),
    el("span", message.harness),
    el("time", moment(message.time)),
  );
  return el("article.message", { "data-role": message.role }, heading, body);
}

/** `message` may be a search hit. */
export function conversation(message, turns) {
  const box = el("div.conversation");
  const show = async (turns) => {
    await fillLater(box, async () => {
      const messages = await call("history.around", { session: message.session, message: message.id, turns });
      const place = messages.findIndex(({ id }) => id === message.id);
      const cards = messages.map((each, index) => messageCard(each, index === place && message));
      cards[place]?.setAttribute("aria-current", "true");
      const more = Math.max(place, messages.length - 1 - place) >= turns && turns < MOST_TURNS;
      return [
        cards,
        more && button(t("More of this conversation"), () => show(Math.min(turns * 4, MOST_TURNS)), { key: "m" }),
      ];
    });
    box.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  };
  show(turns);
  return box;
}

export function openConversation(message) {
  const body = el("div.scrolls", { tabindex: 0, autofocus: true }, conversation(message, 5));
  openDialog(t("Source conversation"), body).classList.add("wide");
}
