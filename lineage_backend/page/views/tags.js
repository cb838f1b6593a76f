import { ask } from "../api.js";
import { html } from "../dom.js";
import { counted, cutShort, lead, link, quiet, sheet, table, way } from "../parts.js";

export async function tags(place) {
  const reply = await ask("tagged", { tag: place.get("tag") });
  return sheet(
    html("h1", {}, `Where ${reply.tag} goes`),
    cutShort(reply),
    section(reply.columns, `In ${counted(reply.columns.length, "column")}`),
    section(reply.masked, "Masked", "The values stop here."),
    section(reply.unknown, "May carry it", "Column lineage is missing on the way to these."),
  );
}

const section = (carriers, heading, note) =>
  carriers.length > 0 && [
    html("h2", {}, heading),
    note && lead(note),
    table(["Name", "Distance", "One path"], carriers, (each) => [
      [link(each), quiet(each.namespace)],
      each.distance,
      way(each.path),
    ]),
  ];
