// Small pieces that several views show.

import { html } from "./dom.js";
import { go, lineageOf, to } from "./place.js";

const ROWS_AT_ONCE = 200;
const TONES = { COMPLETE: "good", RUNNING: "busy", FAIL: "bad", ABORT: "warn" };
const STATES = { COMPLETE: "completed", RUNNING: "running", FAIL: "failed", ABORT: "aborted" };

export const toneOf = (state) => TONES[state] ?? "plain";
export const stateName = (state) => STATES[state] ?? "no run";
export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const title = ({ name, column }) => (column ? `${name} / ${column}` : name);
export const minute = (time) => time.slice(0, 16).replace("T", " ");
export const when = (time) => time && html("time", { datetime: time, title: time }, minute(time));
export const chip = (text, tone = "plain") => html("span", { class: `chip ${tone}` }, text);
export const quiet = (...text) => html("div", { class: "quiet" }, text);
export const link = (named) => html("a", { href: lineageOf(named) }, title(named));
export const tagLink = (tag) =>
  html("a", { class: "chip warn", href: to({ view: "tags", tag }) }, tag);
export const sheet = (...children) => html("div", { class: "sheet" }, html("div", {}, children));
export const lead = (...text) => html("p", { class: "lead" }, text);

export const notice = (heading, ...more) =>
  html("div", { class: "notice" }, html("h2", {}, heading), more);

export const cutShort = (reply) =>
  reply.truncated && html("p", {}, chip("The walk was cut short, so there may be more.", "warn"));

export const way = (titles) =>
  html(
    "span",
    { class: "way" },
    titles.map((each, place) => [place > 0 && " → ", html("span", {}, each)]),
  );

export const doer = ({ job, run_id }) => [
  job?.name ?? "a dataset event",
  run_id && quiet(html("code", {}, run_id)),
];

/** A long table grows on request, so that it opens at once. */
export function table(header, items, cellsOf) {
  const body = html("tbody");
  const more = html("button", { onclick: grow });
  function grow() {
    const next = items.slice(body.rows.length, body.rows.length + ROWS_AT_ONCE);
    const cell = (content) => html("td", {}, content);
    body.append(...next.map((item) => html("tr", {}, cellsOf(item).map(cell))));
    more.textContent = `Show more (${number(items.length - body.rows.length)} left)`;
    more.hidden = body.rows.length === items.length;
  }
  grow();
  const names = header.map((name) => html("th", { scope: "col" }, name));
  const whole = html("table", {}, html("thead", {}, html("tr", {}, names)), body);
  return [html("div", { class: "rows" }, whole), more];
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

/** The value of a date field, which has no zone. */
export function inUtc(time) {
  const hasZone = !time?.includes("T") || /(Z|[+-]\d\d:?\d\d)$/i.test(time);
  const date = new Date(hasZone ? (time ?? NaN) : `${time}Z`);
  return Number.isNaN(date.getTime()) ? "" : date.toISOString().slice(0, 19);
}

/** Waits for a pause, since each digit that is typed makes a date. */
export function onDate(field, urlOf) {
  let timer;
  field.addEventListener("change", () => {
    clearTimeout(timer);
    if (field.validity.badInput) return;
    timer = setTimeout(() => go(urlOf(field.value && `${inUtc(field.value)}Z`)), 500);
  });
  return field;
}
