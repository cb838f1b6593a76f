import { ask } from "../api.js";
import { html } from "../dom.js";
import {
  chip,
  choice,
  counted,
  doubts,
  isInDoubt,
  jobLink,
  lead,
  link,
  notice,
  ownerLinks,
  quiet,
  sheet,
  title,
  toolLink,
  way,
  when,
} from "../parts.js";
import { changed, lineageOf } from "../place.js";
import { handover, table } from "../tables.js";
import { queries } from "./usage.js";

const COLUMN_STATES = {
  gone: "This column is already gone from the schema.",
  not_known: "This column is not known, and the schema is partial.",
};
const HEADER = ["Name", "Kind", "Distance", "Owners", "Last use", "One path"];

export async function impact(place, { columns }) {
  const column = place.get("column");
  const reply = await ask("impact", { key: place.get("key"), column });
  const present = [...new Set(reply.affected.map(({ kind }) => kind))].sort();
  const only = present.find((kind) => kind === place.get("kind"));
  const listed = reply.affected.filter(({ kind }) => !only || kind === only);
  const [sure, unsure] = [true, false].map((c) => listed.filter((a) => a.certain === c));
  const filters = [["", "all"], ...present.map((kind) => [kind, `${kind}s`])];
  const filter = present.length > 1 && choice("Show", filters, only, (kind) => changed({ kind }));
  const names = new Set([...columns.map(({ name }) => name), column].filter(Boolean));
  const options = [["", "the whole table"], ...[...names].map((name) => [name, name])];
  const warning = COLUMN_STATES[reply.roots[0].column_state];
  const chooser = choice("A change to", options, column, (name) => changed({ column: name }));
  const nothing = isInDoubt(reply)
    ? "It cannot be told whether anything depends"
    : "Nothing is known to depend";
  return sheet(
    html("div", { class: "controls" }, chooser, filter, handover("impact", listed.map(record))),
    warning && html("p", {}, chip(warning, "warn")),
    !reply.affected.length && notice(`${nothing} on ${title(reply.root)}`),
    doubts(reply),
    sure.length > 0 && [html("h2", {}, `Affects ${kinds(sure)}`), table(HEADER, sure, cells)],
    unsure.length > 0 && [
      html("h2", {}, `May affect ${kinds(unsure)}`),
      lead("Lineage is not known to be complete on the way to these."),
      table(HEADER, unsure, cells),
    ],
    reply.tell.length > 0 && [html("h2", {}, "Whom to tell"), html("p", {}, reply.tell.join(", "))],
  );
}

function kinds(affected) {
  const groups = Object.entries(Object.groupBy(affected, ({ kind }) => kind)).sort();
  return new Intl.ListFormat("en").format(groups.map(([kind, all]) => counted(all.length, kind)));
}

const record = ({ key, path, ...row }) => ({ ...row, path: path.join(" → ") });

function nameOf(row) {
  if (row.kind === "dashboard") return html("a", { href: lineageOf(row) }, row.name);
  if (row.kind === "user" || row.kind === "feature") return row.name;
  return (row.kind === "job" ? jobLink : link)(row);
}

const cells = (each) => [
  [
    nameOf(each),
    quiet(each.queries ? queries(each.queries) : each.namespace),
    each.charts.length > 0 && quiet(`Charts: ${each.charts.join(", ")}`),
    toolLink(each),
    each.reason && quiet(each.reason),
    each.columns.length > 0 &&
      html(
        "div",
        { class: "quiet columns", title: each.columns.join(", ") },
        `Columns: ${each.columns.join(", ")}`,
      ),
  ],
  [chip(each.kind), each.test && chip("test"), each.dormant && chip("dormant", "warn")],
  each.distance,
  ownerLinks(each.owners),
  when(each.last_used),
  way(each.path),
];
