// Tables, their pages, and handing their rows to a spreadsheet.

import { download, html } from "./dom.js";
import { number } from "./parts.js";
import { changed } from "./place.js";

export const PAGE = 50;
const ROWS_AT_ONCE = 200;
// A spreadsheet may split at a semicolon or a tab too, and so start a cell inside ours.
const FORMULA = /(^|[;\t\r\n])(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])/g;

/** A long table grows on request, so that it opens at once. The event `whole` shows it all. */
export function table(header, items, cellsOf) {
  const body = html("tbody");
  const more = html("button", { onclick: () => grow(ROWS_AT_ONCE) });
  function grow(count) {
    const next = items.slice(body.rows.length, body.rows.length + count);
    const cell = (content, place) => html("td", { "data-label": header[place] }, content);
    for (const item of next) body.append(html("tr", {}, cellsOf(item).map(cell)));
    more.textContent = `Show more (${number(items.length - body.rows.length)} left)`;
    more.hidden = body.rows.length === items.length;
  }
  grow(ROWS_AT_ONCE);
  const names = header.map((name) => html("th", { scope: "col" }, name));
  const whole = html("table", {}, html("thead", {}, html("tr", {}, names)), body);
  return [html("div", { class: "rows", onwhole: () => grow(Infinity) }, whole), more];
}

export const offsetOf = (place) => Math.max(0, parseInt(place.get("offset")) || 0);

export function pager(place, total) {
  const offset = offsetOf(place);
  const step = (label, to) => html("a", { href: changed({ offset: to || null }) }, label);
  const last = Math.min(offset + PAGE, total);
  return (
    (total > PAGE || offset > 0) &&
    html(
      "div",
      { class: "controls pager" },
      offset > 0 && step("Previous", Math.max(0, Math.min(offset, total) - PAGE)),
      offset < total && `${number(offset + 1)} to ${number(last)} of ${number(total)}`,
      last < total && step("Next", last),
    )
  );
}

/** `records` are objects with the same fields. */
export function handover(name, records) {
  function text(separator) {
    const cell = (value) => {
      const safe = [value ?? ""].flat().join(", ").replace(FORMULA, "$1'");
      return /["\t\r\n,;]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
    };
    const rows = [Object.keys(records[0]), ...records.map(Object.values)];
    return rows.map((row) => `${row.map(cell).join(separator)}\r\n`).join("");
  }
  async function copy({ target }) {
    await navigator.clipboard.writeText(text("\t"));
    target.textContent = "Copied";
  }
  const save = () => download(`${name}.csv`, "text/csv", `\ufeff${text(",")}`);
  return (
    records.length > 0 && [
      html("span", { class: "gap" }),
      // A browser offers the clipboard only over HTTPS and on loopback.
      navigator.clipboard && html("button", { onclick: copy }, "Copy"),
      html("button", { onclick: save }, "Save CSV"),
    ]
  );
}
