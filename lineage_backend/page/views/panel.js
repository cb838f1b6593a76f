// The side panel of the selected table.

import { barChart } from "../chart.js";
import { html } from "../dom.js";
import { formula } from "../graph/links.js";
import {
  filterFor,
  jobLink,
  minute,
  number,
  ownerLinks,
  quiet,
  runLink,
  stateChip,
  tagLink,
  tagLinks,
  when,
} from "../parts.js";
import { changed, here, jobOf, litColumn, tableKey, to, toggled } from "../place.js";
import { sqlBlock } from "../sql.js";
import { editedChip } from "./edit.js";

const LISTED = 5;
const MANY_COLUMNS = 15;

export function panel(overview, place, columnEdges) {
  const { dataset, description, owners, tags, columns, versions, runs, sql, failures } = overview;
  const { key } = dataset;
  const counts = versions.filter(({ rows }) => rows !== null).reverse();
  const hasManyJobs = new Set(runs.map(({ by }) => by.job?.name)).size > 1;
  const litIn = (table) =>
    litColumn(table, "impact").column ??
    columnEdges.flatMap(({ from, to }) => [from, to]).find((end) => tableKey(end) === table)
      ?.column;
  const hop = (side, label) => html("a", { href: toggled(side, key), "data-focus": label }, label);
  return html(
    "aside",
    { tabindex: -1, "aria-label": "Details" },
    html("h2", {}, dataset.name),
    quiet(dataset.namespace),
    description && html("p", {}, description),
    html("p", {}, ownerLinks(owners), tagLinks(tags), editedChip(overview.edited)),
    key !== place.get("key") &&
      html(
        "p",
        { class: "actions" },
        html("a", { href: to({ key, ...litColumn(key) }) }, "Centre here"),
        hop("upstream", "Inputs"),
        hop("downstream", "Outputs"),
        html("a", { href: to({ key, view: "impact", column: litIn(key) }) }, "Impact"),
        html("a", { href: to({ key, view: "why" }) }, "Why"),
      ),
    section("Failing", failures, () => list(failures.map((each) => run(each, true)))),
    section("How the lit columns are made", computed(columnEdges), list),
    section("Filters on their way", filters(columnEdges), list),
    section("Schema", columns, () => {
      const all = list(columns.map((each) => column(each, key, place)));
      all.classList.toggle("long", columns.length > MANY_COLUMNS);
      return [
        columns.length > MANY_COLUMNS && filterFor(all, `Filter ${columns.length} columns`),
        all,
      ];
    }),
    section("Row counts", counts, chart),
    section("Runs", runs, () => [
      !hasManyJobs && quiet(jobLink(runs[0].by.job)),
      folded(runs.map(({ by }) => run({ by }, hasManyJobs))),
    ]),
    section("Versions", versions, () => folded(versions.map(version))),
    section("SQL", sql, () => sql.map(({ job, text }) => [quiet(job.name), sqlBlock(text)])),
    !runs.length && html("p", { class: "quiet" }, "No run is known to write it."),
  );
}

/** The tables and jobs behind a fold of the graph. */
export function foldPanel({ key, name, members }) {
  const adding = (parameter, value) => ({ [parameter]: [...here().getAll(parameter), value] });
  const all = list(
    members.map((each) => {
      const href = each.job
        ? jobOf(each.job)
        : changed({ ...adding("show", each.key), at: each.key, fold: null });
      return row(html("a", { href }, each.name), each.state && stateChip(each));
    }),
  );
  return html(
    "aside",
    { tabindex: -1, "aria-label": "Details" },
    html("h2", {}, name),
    html(
      "p",
      {},
      html(
        "a",
        { href: changed(adding("unfold", key)), "data-focus": "unfold" },
        "Draw the next 50",
      ),
    ),
    filterFor(all, "Filter by name"),
    all,
  );
}

const section = (heading, items, content) =>
  items.length > 0 && html("section", {}, html("h3", {}, heading), content(items));

const ORIGINS = {
  events: "the producer",
  sql: "SQL",
  databuilder: "databuilder",
  manual: "a person",
};

/** One line for each expression on the path, leaving out the columns that are only copied. */
function computed(columnEdges) {
  const edges = columnEdges.filter((e) => e.expression && e.expression !== e.to.column);
  const alike = Map.groupBy(edges, (edge) => `${edge.target} ${edge.expression}`);
  return [...alike.values()].map(([edge]) => {
    const origins = edge.origins.map((origin) => ORIGINS[origin]).join(" and ");
    return row(html("code", {}, formula(edge)), "", quiet(`${edge.to.name}, from ${origins}`));
  });
}

function filters(columnEdges) {
  const found = columnEdges.flatMap(({ filters = [], to }) =>
    filters.map((text) => [text, to.name]),
  );
  const distinct = new Map(found.map((each) => [each.join(" "), each]));
  return [...distinct.values()].map(([text, name]) => row(html("code", {}, text), "", quiet(name)));
}

const list = (items) => html("ul", {}, items);

const row = (left, right, below) =>
  html("li", {}, html("span", {}, left), html("span", { class: "quiet" }, right), below);

const folded = (items) => [
  list(items.slice(0, LISTED)),
  items.length > LISTED &&
    html("details", {}, html("summary", {}, "Earlier"), list(items.slice(LISTED))),
];

function column({ name, type, description, tags }, key, place) {
  const isLit = place.get("column") === name && (place.get("of") ?? place.get("key")) === key;
  const marks = { "aria-current": isLit && "true", "data-focus": `schema ${name}` };
  const lighter = html("a", { href: changed({ of: key, column: name }), ...marks }, name);
  return row([lighter, " ", tags.map(tagLink)], type, description && quiet(description));
}

const run = ({ by, cause }, isNamed) =>
  row(
    [stateChip(by), isNamed && jobLink(by.job)],
    runLink(by.run_id, when(by.time)),
    cause && html("pre", { class: "bad" }, cause),
  );

const version = ({ by, change, rows, paths }) =>
  row(
    html("a", { href: changed({ as_of: by.time }), title: "Show as it was then" }, minute(by.time)),
    [change?.toLowerCase(), rows !== null && `${number(rows)} rows`, written(paths)]
      .filter(Boolean)
      .join(", "),
  );

const written = (paths) =>
  paths.length > 1 ? `${paths.at(-1)} and ${paths.length - 1} more` : paths[0];

const chart = (counts) => [
  barChart(
    counts.map(({ by, rows }) => ({ value: rows, by })),
    number,
  ),
  quiet(`The latest is ${number(counts.at(-1).rows)}.`),
];
