// Asks the server. Replies are kept while one view of one dataset is open.

import { query } from "./place.js";

const KEY = "lineage-api-key";
const replies = new Map();

export const forgetReplies = () => replies.clear();
export const hasKey = () => Boolean(sessionStorage.getItem(KEY));
export const useKey = (key) => sessionStorage.setItem(KEY, key);

export function ask(route, values) {
  const url = `api/v1/graph/${route}${query(values)}`;
  if (!replies.has(url)) {
    replies.set(url, fetched(url));
    replies.get(url).catch(() => replies.delete(url));
  }
  return replies.get(url);
}

async function fetched(url) {
  const headers = hasKey() ? { Authorization: `Bearer ${sessionStorage.getItem(KEY)}` } : {};
  const reply = await fetch(url, { headers }).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (reply.ok) return reply.json();
  const body = await reply.json().catch(() => ({}));
  const error = new Error(body.message ?? `The server answered ${reply.status}.`);
  throw Object.assign(error, { status: reply.status, nearMatches: body.near_matches ?? [] });
}
