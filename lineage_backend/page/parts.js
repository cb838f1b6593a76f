// Small pieces that several views show.

import { html } from "./dom.js";
import { go, jobOf, lineageOf, query, to } from "./place.js";

const TONES = { COMPLETE: "good", RUNNING: "busy", FAIL: "bad", ABORT: "warn" };
const STATES = { COMPLETE: "completed", RUNNING: "running", FAIL: "failed", ABORT: "aborted" };

export const toneOf = (state) => TONES[state] ?? "plain";
export const stateName = (state) => STATES[state] ?? "no run";
export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const title = ({ name, column }) => (column ? `${name} / ${column}` : name);
export const minute = (time) => time.slice(0, 16).replace("T", " ");
export const chip = (text, tone = "plain") => html("span", { class: `chip ${tone}` }, text);
export const quiet = (...text) => html("div", { class: "quiet" }, text);
export const link = (named) => html("a", { href: lineageOf(named) }, title(named));
/** Its address is the sender's text, so only one of the web is made a link. */
export const toolLink = ({ url }, label = "Open in its tool") =>
  /^https?:\/\//i.test(url ?? "") && html("a", { href: url, rel: "noreferrer" }, label);
export const dashboardLinks = (dashboards) =>
  dashboards.map((each) => html("div", {}, html("a", { href: to({ key: each.key }) }, each.title)));
export const tagLink = (tag) =>
  html("a", { class: "chip warn", href: to({ view: "tags", tag }) }, tag);
export const sheet = (...children) => html("div", { class: "sheet" }, html("div", {}, children));
export const lead = (...text) => html("p", { class: "lead" }, text);

export const notice = (heading, ...more) =>
  html("div", { class: "notice" }, html("h2", {}, heading), more);

export const cutShort = (reply) =>
  reply.truncated && html("p", {}, chip("The answer was cut short, so there may be more.", "warn"));

export const isInDoubt = ({ verdict }) => verdict === "cannot_tell";

/** What an answer has not seen. It is open where the answer turns on it. */
export function doubts(reply) {
  const listed = reply.doubts.filter(({ kind }) => kind !== "truncated");
  const item = ({ reason, remedy, job }) =>
    html("li", {}, reason, quiet(remedy, " ", job && jobLink(job)));
  const summary = html("summary", {}, `${counted(listed.length, "thing")} not known`);
  const details = { class: "doubts", open: isInDoubt(reply) };
  return [
    cutShort(reply),
    listed.length > 0 && html("details", details, summary, html("ul", {}, listed.map(item))),
  ];
}

const AGO = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const UNITS = { day: 86_400, hour: 3600, minute: 60, second: 1 };
const RECENT_S = 30 * UNITS.day;

/** "10 months ago" would not tell one night from the next, so an old time is given as it is. */
export function when(time) {
  if (!time) return time;
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const [unit, size] = Object.entries(UNITS).find(([, each]) => Math.abs(seconds) >= 2 * each) ?? [
    "second",
    1,
  ];
  const text =
    Math.abs(seconds) < RECENT_S ? AGO.format(Math.round(seconds / size), unit) : minute(time);
  return html(
    "time",
    { datetime: time, title: `${time.slice(0, 19).replace("T", " ")} UTC` },
    text,
  );
}

export const platformOf = (namespace) => namespace.split(/:|_dashboard/)[0];

export const way = (titles) =>
  html(
    "span",
    { class: "way" },
    titles.map((each, place) => [place > 0 && " → ", html("span", {}, each)]),
  );

export const jobLink = (job) => html("a", { href: jobOf(job) }, job.name);
export const runLink = (run, ...text) => html("a", { href: query({ run }) }, text);
export const stateChip = ({ state, silent }) =>
  silent ? chip("silent", "bad") : chip(stateName(state), toneOf(state));
export const placed = (named) => [link(named), quiet(named.namespace)];
export const section = (heading, items, content) =>
  items.length > 0 && [html("h2", {}, heading), content(items)];

export const ownerLinks = (owners) =>
  owners.map((owner) => html("a", { class: "chip plain", href: browse({ owner }) }, owner));
export const tagLinks = (tags) =>
  tags.map((tag) => html("a", { class: "chip busy", href: browse({ tag }) }, tag));
export const browse = (filters) => query({ view: "browse", ...filters });

export const doer = ({ job, run_id }) => [
  job && jobLink(job),
  run_id && quiet(runLink(run_id, html("code", { title: run_id }, `run ${run_id.slice(-8)}`))),
];

export function took(seconds) {
  if (seconds === null) return "";
  if (seconds < 120) return `${seconds < 10 ? seconds.toFixed(1) : Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Hides the items of a list that lack the typed text. */
export function filterFor(list, label) {
  const oninput = ({ target }) => {
    const text = target.value.trim().toLowerCase();
    for (const item of list.children) item.hidden = !item.textContent.toLowerCase().includes(text);
  };
  return html("input", { type: "search", placeholder: label, "aria-label": label, oninput });
}

/** `options` are pairs of a value and its label. */
export function choice(label, options, chosen, urlOf) {
  const items = options.map(([value, text]) =>
    html("option", { value, selected: value === chosen }, text),
  );
  const onchange = (event) => go(urlOf(event.target.value));
  return html("label", {}, label, html("select", { onchange, "data-focus": label }, items));
}

export function tick(label, checked, urlOf) {
  const onchange = (event) => go(urlOf(event.target.checked ? "1" : null));
  const box = html("input", { type: "checkbox", checked, onchange, "data-focus": label });
  return html("label", {}, box, label);
}
