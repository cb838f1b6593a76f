// What people correct: a table's description, owners and tags, and its edges.

import { ask, request } from "../api.js";
import { html } from "../dom.js";
import { chip, counted, lead, placed, section, sheet } from "../parts.js";
import { reload } from "../place.js";
import { datasetOptions, searchBox } from "../search.js";
import { table } from "../tables.js";

const fullName = ({ namespace, name }) => ({ namespace, name });
const words = (text) =>
  text
    .split(",")
    .map((each) => each.trim())
    .filter(Boolean);

/** A refusal is shown where the person is, and what they have typed stays. */
async function correct(body, element) {
  element.closest(".sheet").querySelector("[role=alert]")?.remove();
  await request("corrections", body).then(reload, (error) =>
    element.after(html("pre", { class: "bad", role: "alert" }, error.message)),
  );
}

const edgeButton = (label, action, { source, target }) => {
  const edges = [{ source: fullName(source), target: fullName(target), action }];
  const name = `${label} ${source.name} to ${target.name}`;
  return html(
    "button",
    { "aria-label": name, onclick: (e) => correct({ edges }, e.target) },
    label,
  );
};

const corrected = (edges) =>
  table(["Source", "Target", "Correction", "Note", ""], edges, (edge) => [
    placed(edge.source),
    placed(edge.target),
    edge.action === "add" ? chip("added", "good") : chip("hidden", "warn"),
    edge.note,
    edgeButton("Undo", "undo", edge),
  ]);

export async function corrections(_, signal) {
  const { edges } = await request("corrections", null, signal);
  return sheet(
    html("h1", {}, counted(edges.length, "corrected edge")),
    lead("Add or hide an edge on the Edit tab of one of its tables."),
    edges.length > 0 && corrected(edges),
  );
}

export async function edit(_, overview, signal) {
  const { key } = overview.dataset;
  const [graph, { edges }] = await Promise.all([
    ask("lineage", { key }),
    request("corrections", null, signal),
  ]);
  const nodes = new Map(graph.nodes.map((node) => [node.id, node]));
  const isOwn = ({ source, target }) => [source.key, target.key].includes(key);
  const stated = graph.edges
    .filter(({ via, origins }) => !via.length && !origins.includes("manual"))
    .map((edge) => ({ ...edge, source: nodes.get(edge.source), target: nodes.get(edge.target) }));
  return sheet(
    html("div", { class: "halves" }, describing(overview), adding(overview.dataset)),
    section("Corrected edges", edges.filter(isOwn), corrected),
    section("Other edges", stated, () =>
      table(["Source", "Target", "Jobs", ""], stated, (edge) => [
        placed(edge.source),
        placed(edge.target),
        edge.jobs.map((job) => job.name).join(", "),
        edgeButton("Hide", "hide", edge),
      ]),
    ),
  );
}

const labelled = (text, field) => html("label", {}, text, field);

/** Only what was changed is sent, so that events go on deciding the rest. */
function describing({ dataset, description, owners, tags, edited }) {
  const fields = {
    description: html("textarea", { rows: 4 }, description),
    owners: html("input", { value: owners.join(", ") }),
    tags: html("input", { value: tags.join(", ") }),
  };
  const send = (values) =>
    correct({ datasets: [{ name: fullName(dataset), ...Object.fromEntries(values) }] }, form);
  function onsubmit(event) {
    event.preventDefault();
    const changes = Object.entries(fields).filter(
      ([, field]) => field.value !== field.defaultValue,
    );
    send(changes.map(([name, { value }]) => [name, name === "description" ? value : words(value)]));
  }
  const undo = { type: "button", onclick: () => send(edited.map((name) => [name, null])) };
  const form = html(
    "form",
    { class: "fields", onsubmit },
    labelled("Description", fields.description),
    labelled("Owners, with commas between them", fields.owners),
    labelled("Tags", fields.tags),
    html(
      "div",
      { class: "controls" },
      html("button", {}, "Save"),
      edited.length > 0 && html("button", undo, "Undo the edits"),
      editedChip(edited),
    ),
  );
  return html("div", {}, html("h2", {}, "About this table"), form);
}

export const editedChip = (edited) =>
  edited.length > 0 && chip(`manual: ${edited.join(", ")}`, "warn");

function adding(dataset) {
  const [namespace, name] = ["gsheets://finance", "budget"].map((placeholder) =>
    html("input", { required: true, placeholder }),
  );
  const note = html("input");
  const side = html(
    "select",
    {},
    html("option", {}, "feeds this table"),
    html("option", {}, "is fed by this table"),
  );
  const fill = (other) => ([namespace.value, name.value] = [other.namespace, other.name]);
  const search = searchBox("other", "Find a known table, or name a new one below", ({ datasets }) =>
    datasetOptions(
      datasets.map((each) => ({ ...each, column: null })),
      fill,
    ),
  );
  function onsubmit(event) {
    event.preventDefault();
    const ends = [{ namespace: namespace.value, name: name.value }, fullName(dataset)];
    const [source, target] = side.selectedIndex ? ends.toReversed() : ends;
    correct({ edges: [{ source, target, note: note.value }] }, event.target);
  }
  const form = html(
    "form",
    { class: "fields", onsubmit },
    html("div", { class: "halves" }, labelled("Namespace", namespace), labelled("Name", name)),
    html("div", { class: "halves" }, labelled("That dataset", side), labelled("Note", note)),
    html("div", { class: "controls" }, html("button", {}, "Add the edge")),
  );
  return html("div", {}, html("h2", {}, "Add an edge that no job reports"), search, form);
}
