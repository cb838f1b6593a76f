// The side panel of the selected table.

import { html, svg } from "../dom.js";
import { formula } from "../graph/links.js";
import { chip, minute, number, quiet, stateName, tagLink, toneOf, when } from "../parts.js";
import { changed, to, toggled } from "../place.js";

const LISTED = 5;
const CHART = { width: 300, height: 56 };

export function panel(overview, place, columnEdges) {
  const { dataset, description, owners, tags, columns, versions, runs, sql } = overview;
  const { key } = dataset;
  const counts = versions.filter(({ rows }) => rows !== null).reverse();
  const hasManyJobs = new Set(runs.map(({ by }) => by.job?.name)).size > 1;
  const hop = (side, label) => html("a", { href: toggled(side, key), "data-focus": label }, label);
  return html(
    "aside",
    { tabindex: -1, "aria-label": "Details" },
    html("h2", {}, dataset.name),
    quiet(dataset.namespace),
    description && html("p", {}, description),
    html(
      "p",
      {},
      [...owners, ...tags].map((each) => chip(each)),
    ),
    key !== place.get("key") &&
      html(
        "p",
        { class: "actions" },
        html("a", { href: to({ key }) }, "Centre here"),
        hop("upstream", "Inputs"),
        hop("downstream", "Outputs"),
        html("a", { href: to({ key, view: "impact" }) }, "Impact"),
        html("a", { href: to({ key, view: "why" }) }, "Why"),
      ),
    section("How the lit columns are made", computed(columnEdges), list),
    section("Schema", columns, () => list(columns.map((each) => column(each, key, place)))),
    section("Row counts", counts, chart),
    section("Runs", runs, () => [
      !hasManyJobs && quiet(runs[0].by.job?.name),
      folded(runs.map((each) => run(each, hasManyJobs))),
    ]),
    section("Versions", versions, () => folded(versions.map(version))),
    section("SQL", sql, () => sql.map(({ job, text }) => [quiet(job.name), html("pre", {}, text)])),
    !runs.length && html("p", { class: "quiet" }, "No run is known to write it."),
  );
}

const section = (heading, items, content) =>
  items.length > 0 && html("section", {}, html("h3", {}, heading), content(items));

const ORIGINS = { events: "the producer", sql: "SQL", databuilder: "databuilder" };

/** One line for each expression on the path, leaving out the columns that are only copied. */
function computed(columnEdges) {
  const edges = columnEdges.filter((e) => e.expression && e.expression !== e.to.column);
  const alike = Map.groupBy(edges, (edge) => `${edge.target} ${edge.expression}`);
  return [...alike.values()].map(([edge]) => {
    const origins = edge.origins.map((origin) => ORIGINS[origin]).join(" and ");
    return row(html("code", {}, formula(edge)), "", quiet(`${edge.to.name}, from ${origins}`));
  });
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

const run = ({ by, error }, isNamed) =>
  row(
    html(
      "span",
      { title: by.run_id },
      chip(stateName(by.state), toneOf(by.state)),
      isNamed && by.job?.name,
    ),
    when(by.time),
    error && html("pre", { class: "bad" }, error),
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

function chart(counts) {
  const most = Math.max(1, ...counts.map(({ rows }) => rows));
  const step = CHART.width / Math.max(counts.length, LISTED);
  const labels = counts.map(({ by, rows }) => `${minute(by.time)}: ${number(rows)} rows`);
  const bars = counts.map(({ rows }, place) => {
    const height = Math.max(1, (CHART.height * rows) / most);
    const shape = { x: place * step, y: CHART.height - height, width: step * 0.85, height, rx: 2 };
    return svg("rect", shape, svg("title", {}, labels[place]));
  });
  const frame = { viewBox: `0 0 ${CHART.width} ${CHART.height}`, role: "img", class: "chart" };
  return [
    svg("svg", { ...frame, "aria-label": labels.join("; ") }, bars),
    list(row(quiet(`highest ${number(most)}`), `latest ${number(counts.at(-1).rows)}`)),
  ];
}
