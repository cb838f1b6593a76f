// Date fields. They are text, since a browser's own gives half-typed dates, or none without a time.

import { html } from "./dom.js";
import { go } from "./place.js";

const TYPED = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d)(:\d\d)?Z?)?$/i;
export const [DAY_START, DAY_END] = ["00:00:00", "23:59:59"];

export function inUtc(time) {
  const hasZone = !time?.includes("T") || /(Z|[+-]\d\d:?\d\d)$/i.test(time);
  const date = new Date(hasZone ? (time ?? NaN) : `${time}Z`);
  return Number.isNaN(date.getTime()) ? "" : date.toISOString().slice(0, 19).replace("T", " ");
}

/** It takes effect on Enter, or when it is left. A date alone gets `timeOfDay`. */
export function dateField(id, timeOfDay, urlOf) {
  const field = html("input", {
    class: "date",
    placeholder: "YYYY-MM-DD HH:MM",
    autocomplete: "off",
    "data-focus": id,
    oninput: () => field.setCustomValidity(""),
    onchange() {
      const text = field.value.trim();
      const [, day, minute, second] = TYPED.exec(text) ?? [];
      const time = `${day}T${minute ? minute + (second ?? ":00") : timeOfDay}Z`;
      if (!text || inUtc(time).startsWith(day)) return go(urlOf(text && time));
      field.setCustomValidity("Type a date such as 2026-03-02, or 2026-03-02 14:30.");
      field.reportValidity();
    },
  });
  return field;
}

export function showDate(field, time) {
  field.value = inUtc(time);
  field.setCustomValidity("");
  return field;
}
