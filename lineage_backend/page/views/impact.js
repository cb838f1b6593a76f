import { ask } from "../api.js";
import { html } from "../dom.js";
import { chip, choice, counted, cutShort, lead, link, notice, quiet } from "../parts.js";
import { sheet, table, title, way, when } from "../parts.js";
import { changed } from "../place.js";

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
  const options = [["", "the whole table"], ...columns.map(({ name }) => [name, name])];
  const chooser = choice("A change to", options, column, (name) => changed({ column: name }));
  return sheet(
    html("div", { class: "controls" }, chooser, filter),
    cutShort(reply),
    !reply.affected.length && notice(`Nothing is known to depend on ${title(reply.root)}`),
    sure.length > 0 && [html("h2", {}, `Affects ${kinds(sure)}`), table(HEADER, sure, cells)],
    unsure.length > 0 && [
      html("h2", {}, `May affect ${kinds(unsure)}`),
      lead("Column lineage is not known to be complete on the way to these."),
      table(HEADER, unsure, cells),
    ],
  );
}

function kinds(affected) {
  const groups = Object.entries(Object.groupBy(affected, ({ kind }) => kind)).sort();
  return new Intl.ListFormat("en").format(groups.map(([kind, all]) => counted(all.length, kind)));
}

const cells = (each) => [
  [
    ["dataset", "column"].includes(each.kind) ? link(each) : each.name,
    quiet(each.namespace),
    each.reason && quiet(each.reason),
    each.columns.length > 0 &&
      html(
        "div",
        { class: "quiet columns", title: each.columns.join(", ") },
        `Columns: ${each.columns.join(", ")}`,
      ),
  ],
  chip(each.kind),
  each.distance,
  each.owners.join(", "),
  when(each.last_used),
  way(each.path),
];
