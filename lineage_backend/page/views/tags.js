import { ask } from "../api.js";
import { html } from "../dom.js";
import {
  counted,
  dashboardLinks,
  doubts,
  jobLink,
  lead,
  link,
  quiet,
  section,
  sheet,
  way,
} from "../parts.js";
import { handover, table } from "../tables.js";

const PARTS = {
  tables: ["Tagged as a whole"],
  columns: ["Carries it"],
  masked: ["Masked", "The values stop here."],
  unknown: ["May carry it", "Column lineage is missing on the way, or an earlier run wrote it."],
  exports: ["Exports it", "These jobs read it and name no output."],
};

export async function tags(place) {
  const reply = await ask("tagged", { tag: place.get("tag") });
  const records = Object.entries(PARTS).flatMap(([part, [status]]) =>
    reply[part].map(({ namespace, name, column, tags, reason, path }) => ({
      status,
      namespace,
      name,
      column,
      tags,
      reason,
      path: path.join(" → "),
    })),
  );
  const named = (each) => [
    each.key ? link({ column: null, ...each }) : jobLink(each),
    quiet(each.namespace),
  ];
  const parts = Object.entries(PARTS).map(([part, [heading, note]]) =>
    section(`${heading} (${reply[part].length})`, reply[part], (listed) => [
      note && lead(note),
      table(["Name", "Tag", "One path"], listed, (each) => [
        [named(each), each.reason && quiet(each.reason)],
        each.tags.join(", "),
        way(each.path),
      ]),
    ]),
  );
  return sheet(
    html(
      "div",
      { class: "heading" },
      html("h1", {}, `Where ${reply.tag} goes`),
      handover(reply.tag, records),
    ),
    doubts(reply),
    parts,
    section("Dashboards that show it", reply.dashboards, dashboardLinks),
    section("Dashboards that may show it", reply.possible_dashboards, dashboardLinks),
    section(counted(reply.blind_spot_count, "blind spot"), reply.blind_spots, (listed) =>
      table(["Name", "Reason"], listed, (each) => [named(each), each.reason]),
    ),
  );
}
