// What people correct: a table's description, owners and tags, and its edges.

import { ask, mayWrite, request, save } from "../api.js";
import { html } from "../dom.js";
import { chip, counted, lead, placed, quiet, section, sheet, when } from "../parts.js";
import { query } from "../place.js";
import { datasetOptions, searchBox } from "../search.js";
import { table } from "../tables.js";

// What was typed and not saved, so that another change does not clear it.
const drafts = new Map();
const fullName = ({ namespace, name }) => ({ namespace, name });
const lines = (text) =>
  text
    .split("\n")
    .map((each) => each.trim())
    .filter(Boolean);
const madeBy = ({ time, by }) => [when(time), by && ` by ${by}`];

function drafted(id, field) {
  field.value = drafts.get(id) ?? field.value;
  field.addEventListener("input", () => drafts.set(id, field.value));
  return field;
}

function edgeButton(label, action, { source, target }) {
  const edges = [{ source: fullName(source), target: fullName(target), action }];
  const name = `${source.name} to ${target.name}`;
  const said = `${action === "undo" ? "Undone" : "Hidden"}: ${name}.`;
  // By the second click of a double one, the next row may lie under the pointer.
  const onclick = (event) => event.detail < 2 && save("corrections", { edges }, event.target, said);
  return mayWrite() && html("button", { "aria-label": `${label} ${name}`, onclick }, label);
}

const corrected = (edges) =>
  table(["Source", "Target", "Correction", "Note", ""], edges, (edge) => [
    placed(edge.source),
    placed(edge.target),
    edge.action === "add" ? chip("added", "good") : chip("hidden", "warn"),
    [edge.note, quiet(madeBy(edge))],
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
    mayWrite()
      ? html("div", { class: "halves" }, describing(overview), adding(overview.dataset))
      : html("p", {}, chip("Your API key may read, and not edit.", "warn")),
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

/** Only what was changed is sent, so that events and other people go on deciding the rest. */
function describing({ dataset, description, owners, tags, edited, last_edits }) {
  const texts = { description, owners: owners.join("\n"), tags: tags.join("\n") };
  const idOf = (name) => `${dataset.key} ${name}`;
  const fields = Object.fromEntries(
    Object.entries(texts).map(([name, text]) => [
      name,
      drafted(idOf(name), html("textarea", { rows: 3 }, text)),
    ]),
  );
  const bodyOf = (values) => ({
    datasets: [{ name: fullName(dataset), ...Object.fromEntries(values) }],
  });
  const send = (body, said) =>
    save("corrections", body, form, said, () =>
      Object.keys(fields).forEach((name) => drafts.delete(idOf(name))),
    );
  async function changes() {
    const latest = await request(`graph/overview${query({ key: dataset.key })}`);
    const changed = Object.entries(fields).filter(([, each]) => each.value !== each.defaultValue);
    return bodyOf(changed.map(([name, field]) => [name, merged(latest[name], field)]));
  }
  function onsubmit(event) {
    event.preventDefault();
    send(changes(), "Saved.");
  }
  const undo = () => send(bodyOf(edited.map((name) => [name, null])), "The edits are undone.");
  const form = html(
    "form",
    { class: "fields", onsubmit },
    labelled("Description", fields.description),
    html(
      "div",
      { class: "halves" },
      labelled("Owners, one on each line", fields.owners),
      labelled("Tags, likewise", fields.tags),
    ),
    html(
      "div",
      { class: "controls" },
      html("button", {}, "Save"),
      edited.length > 0 && html("button", { type: "button", onclick: undo }, "Undo the edits"),
      editedChip(edited),
    ),
    Object.entries(last_edits).map(([name, made]) => quiet(`Edited ${name}: `, madeBy(made))),
  );
  return html("div", {}, html("h2", {}, "About this table"), form);
}

/** Adds to the latest list what was added here, and takes from it what was taken away. */
function merged(latest, field) {
  const { value, defaultValue } = field;
  if (Array.isArray(latest)) {
    const [before, after] = [defaultValue, value].map(lines);
    const kept = latest.filter((each) => after.includes(each) || !before.includes(each));
    return [...new Set([...kept, ...after.filter((each) => !before.includes(each))])];
  }
  if ((latest ?? "") === defaultValue) return value;
  field.defaultValue = latest ?? "";
  throw new Error(`Someone has since written this. Save again to replace it:\n${latest ?? ""}`);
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
  let confirmed;
  async function edge() {
    const other = { namespace: namespace.value, name: name.value };
    await request(`graph/dataset${query(other)}`).catch((error) => {
      if (error.status !== 404) throw error;
      if (confirmed === (confirmed = query(other))) return;
      const near = error.names?.length ? ` Did you mean ${error.names.join(" or ")}?` : "";
      throw new Error(`No table has that name.${near} To make it a new one, add the edge again.`);
    });
    const ends = [other, fullName(dataset)];
    const [source, target] = side.selectedIndex ? ends.toReversed() : ends;
    return { edges: [{ source, target, note: note.value }] };
  }
  function onsubmit(event) {
    event.preventDefault();
    save("corrections", edge(), form, "The edge is added.");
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
