// Asks the server. No reply outlives the view that asked for it.

import { html } from "./dom.js";
import { query, reload } from "./place.js";

const KEY = "lineage-api-key";
const PATIENCE_S = 60;
const replies = new Map();
let view = new AbortController();
let [role, isSaving, saidTimer] = [null, false];

export const hasKey = () => Boolean(sessionStorage.getItem(KEY));
export const mayWrite = () => role !== "read";
export const useKey = (key) => sessionStorage.setItem(KEY, key);
export const forgetKey = () => sessionStorage.removeItem(KEY);

/** Ends the requests of the view before, so that it cannot draw over this one. */
export function beginView() {
  view.abort();
  view = new AbortController();
  replies.clear();
  return view.signal;
}

/** For a route under `graph/`. The parts of one view share a reply. */
export function ask(route, values = {}) {
  const path = `graph/${route}${query(values)}`;
  if (!replies.has(path)) replies.set(path, request(path, null, view.signal));
  return replies.get(path);
}

/** With a body, it is a POST. */
export async function request(path, body, signal) {
  const headers = hasKey() ? { Authorization: `Bearer ${sessionStorage.getItem(KEY)}` } : {};
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), PATIENCE_S * 1000);
  const sent = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const either = AbortSignal.any([late.signal, signal].filter(Boolean));
  let reply, text;
  try {
    reply = await fetch(`api/v1/${path}`, { headers, signal: either, ...sent });
    text = await reply.text();
  } catch {
    const waited = `The server has not answered for ${PATIENCE_S} seconds.`;
    throw new Error(late.signal.aborted ? waited : "The server does not answer.");
  } finally {
    clearTimeout(timer);
  }
  role = reply.headers.get("X-Lineage-Role");
  if (reply.ok) return JSON.parse(text);
  throw refusal(reply, text);
}

/** Sends one change at a time. A refusal is shown after `element`, and what was typed stays. */
export async function save(path, body, element, said, onSaved) {
  if (isSaving) return;
  isSaving = true;
  document.querySelector(".sheet [role=alert]")?.remove();
  try {
    await request(path, await body);
    onSaved?.();
    const notice = document.querySelector("#said");
    notice.textContent = said;
    clearTimeout(saidTimer);
    saidTimer = setTimeout(() => notice.replaceChildren(), 6000);
    reload();
  } catch (error) {
    element.after(html("pre", { class: "bad", role: "alert" }, error.message));
  } finally {
    isSaving = false;
  }
}

function refusal({ status, headers }, text) {
  const body = headers.get("Content-Type") === "application/json" ? JSON.parse(text) : {};
  const messages = {
    401: "This server needs an API key.",
    403: hasKey() && "Your API key does not allow this. Forget it, and give one that may write.",
  };
  const error = new Error(messages[status] || body.message || `The server answered ${status}.`);
  return Object.assign(error, { status, matches: body.near_matches, names: body.near_names });
}
