// Calls to the service. This file's own address holds the token, and so does every address relative to it.

import { t } from "./words.js";

export const HOME = new URL(".", import.meta.url);
const HEARTBEAT_MS = 3000;

export const connection = new EventTarget();
let wasAlive = true;

async function request(path, options) {
  const response = await fetch(new URL(path, HOME), options).catch(() => null);
  // A refusal means that another run has taken the port.
  const alive = response !== null && response.status !== 403;
  if (alive !== wasAlive) connection.dispatchEvent(new Event(alive ? "back" : "lost"));
  wasAlive = alive;
  return alive ? response : null;
}

export async function call(name, values = {}) {
  const response = await request(`api/${name}`, { method: "POST", body: JSON.stringify(values) });
  if (!response) throw new Error(t("The command has stopped."));
  const { result, error } = await response.json();
  if (error) throw new Error(error);
  return result;
}

setInterval(() => document.hidden || request("alive"), HEARTBEAT_MS);
