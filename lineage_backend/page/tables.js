// Tables, their pages, and handing their rows to a spreadsheet.

import { download, html } from "./dom.js";
import { number } from "./parts.js";
import { changed, go, here, remember, remembered } from "./place.js";

export const PAGE = 50;
const ROWS_AT_ONCE = 200;
// A spreadsheet may split at a semicolon or a tab too, and so start a cell inside ours.
const FORMULA = /(^|[;\t\r\n])(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])/g;

const LONG = 12;
const IN_ORDER = new Intl.Collator("en", { numeric: true });

/**
 * A long table grows on request, so that it opens at once. The event `whole` shows it all.
 * The server sorts one that `isPage` of a longer list, by each column's name in `sorts`.
 */
export function table(header, items, cellsOf, { isPage = false, sorts = [] } = {}) {
  const id = `table ${header} ${items.length}`;
  const state = {
    text: "",
    column: null,
    isReversed: false,
    count: ROWS_AT_ONCE,
    ...remembered(id),
  };
  const [body, rows] = [html("tbody"), []];
  const cell = (content, place) => html("td", { "data-label": header[place] }, content);
  const rowAt = (place) => (rows[place] ??= html("tr", {}, cellsOf(items[place]).map(cell)));
  const more = html("button", { onclick: () => change({ count: state.count + ROWS_AT_ONCE }) });
  const asked = sortingOf(here());
  if (asked.sort && sorts.includes(asked.sort))
    Object.assign(state, { column: sorts.indexOf(asked.sort), isReversed: asked.descending });
  const names = header.map((name, column) => {
    function onclick() {
      const isReversed = state.column === column && !state.isReversed;
      if (isPage) go(changed({ sort: sorts[column], descending: isReversed, offset: null }));
      else change({ column, isReversed });
    }
    const isSortable = name && (isPage ? sorts[column] : items.length > 1);
    return html("th", { scope: "col" }, isSortable ? html("button", { onclick }, name) : name);
  });
  function show() {
    const { text, column, isReversed, count } = state;
    const places = [...items.keys()].filter(
      (place) =>
        !text ||
        [...rowAt(place).cells].some((each) =>
          each.textContent.toLowerCase().includes(text.toLowerCase()),
        ),
    );
    if (column !== null && !isPage) {
      const keys = items.map((_, place) => sortKey(rowAt(place).cells[column]));
      places.sort((a, b) => IN_ORDER.compare(keys[a], keys[b]) * (isReversed ? -1 : 1));
    }
    const order = isReversed ? "descending" : "ascending";
    names.forEach((name, place) => (name.ariaSort = place === column ? order : null));
    body.replaceChildren(...places.slice(0, count).map(rowAt));
    more.textContent = `Show more (${number(places.length - body.rows.length)} left)`;
    more.hidden = body.rows.length === places.length;
  }
  function change(values) {
    remember({ [id]: Object.assign(state, values) });
    show();
  }
  show();
  const label = isPage ? "Filter this page" : "Filter the rows";
  const filter = {
    type: "search",
    class: "filter",
    placeholder: label,
    "aria-label": label,
    value: state.text,
  };
  const whole = html("table", {}, html("thead", {}, html("tr", {}, names)), body);
  return [
    items.length > LONG &&
      html("input", { ...filter, oninput: ({ target }) => change({ text: target.value }) }),
    html("div", { class: "rows", onwhole: () => change({ count: Infinity }) }, whole),
    more,
  ];
}

const sortKey = (cell) =>
  cell.querySelector("time")?.dateTime ?? cell.textContent.replace(/(?<=\d),(?=\d)/g, "");

export const sortingOf = (place) => ({
  sort: place.get("sort"),
  descending: place.has("descending"),
});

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
