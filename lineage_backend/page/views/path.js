import { ask } from "../api.js";
import { html } from "../dom.js";
import {
  chip,
  counted,
  cutShort,
  lead,
  link,
  notice,
  sheet,
  table,
  toneOf,
  when,
} from "../parts.js";
import { changed, tableKey } from "../place.js";
import { searchBox } from "../search.js";

export async function path(place) {
  const search = searchBox("to", "Search for the other end", (end) =>
    changed({ to: tableKey(end) }),
  );
  const controls = html("div", { class: "controls" }, search);
  if (!place.has("to")) return sheet(controls, notice("Choose a table to see the shortest way"));
  const asked = { from: place.get("key"), to: place.get("to"), as_of: place.get("as_of") };
  const reply = await ask("path", asked);
  if (!reply.edges.length) {
    return sheet(controls, cutShort(reply), notice(`No way leads to ${asked.to}, or back`));
  }
  const nodes = new Map(reply.nodes.map((node) => [node.id, node]));
  const edges = reply.edges[0].source === reply.root ? reply.edges : reply.edges.toReversed();
  return sheet(
    controls,
    html("h2", {}, `A shortest way has ${counted(edges.length, "hop")}`),
    lead(`From ${nodes.get(edges[0].source).name} to ${nodes.get(edges.at(-1).target).name}.`),
    table(["Source", "Jobs", "Target", "Last seen (UTC)"], edges, (edge) => [
      link(nodes.get(edge.source)),
      edge.jobs.map((job) => chip(job.name, toneOf(job.state))),
      link(nodes.get(edge.target)),
      when(edge.last_seen),
    ]),
  );
}
