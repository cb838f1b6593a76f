// The list of jobs, one job, and one run.

import { ask } from "../api.js";
import { barChart } from "../chart.js";
import { html } from "../dom.js";
import {
  chip,
  choice,
  counted,
  doer,
  jobLink,
  lead,
  number,
  ownerLinks,
  placed,
  quiet,
  runLink,
  section,
  sheet,
  stateChip,
  stateName,
  toneOf,
  took,
  toolLink,
  when,
} from "../parts.js";
import { changed, go } from "../place.js";
import { sqlBlock } from "../sql.js";
import { PAGE, offsetOf, pager, sortingOf, table } from "../tables.js";

const STATES = [
  ["", "any"],
  ...["FAIL", "ABORT", "RUNNING", "COMPLETE"].map((each) => [each, stateName(each)]),
];

const SORTS = ["name", "namespace", "state", "time"];

export async function jobs(place) {
  const state = place.get("state");
  const reply = await ask("jobs", {
    q: place.get("name"),
    state,
    ...sortingOf(place),
    limit: PAGE,
    offset: offsetOf(place),
  });
  const filter = choice("Last run", STATES, state, (each) =>
    changed({ state: each, offset: null }),
  );
  const onchange = ({ target }) => go(changed({ name: target.value, offset: null }));
  const named = html("input", { value: place.get("name"), onchange, "data-focus": "name" });
  return sheet(
    html("h1", {}, counted(reply.total, "job")),
    html("div", { class: "controls" }, filter, html("label", {}, "Name has", named)),
    reply.jobs.length > 0 && jobTable(reply.jobs, reply.total, SORTS),
    pager(place, reply.total),
  );
}

export const jobTable = (listed, total, sorts) =>
  table(
    ["Job", "Namespace", "Last run", "When (UTC)"],
    listed,
    (each) => [jobLink(each), each.namespace, stateChip(each), when(each.time)],
    { isPage: total > listed.length, sorts },
  );

export async function job(place) {
  const named = { find: place.get("job"), namespace: place.get("namespace") };
  const reply = await ask("job", { ...named, limit: PAGE, offset: offsetOf(place) });
  const { latest, runs, total } = reply;
  const labels = [ownerLinks(reply.owners), reply.tags.map((each) => chip(each))];
  const datasets = (listed) =>
    html(
      "ul",
      { class: "plain-list" },
      listed.map((each) => html("li", {}, placed(each))),
    );
  const history = html(
    "div",
    {},
    section(counted(total, "run"), runs, () => [durations(runs), runTable(runs)]),
    pager(place, total),
    !total && html("p", {}, "It has had no run."),
  );
  const facts = html(
    "div",
    {},
    section("Reads", reply.inputs, datasets),
    section("Writes", reply.outputs, datasets),
    sqlOf(reply),
  );
  return sheet(
    heading(reply.job, latest?.run),
    lead(reply.job.namespace, latest && under(latest.parents, jobLink), " ", labels),
    reply.description && html("p", {}, reply.description),
    errorOf(latest?.run),
    latest && children("Under its latest run", latest),
    html("div", { class: "halves" }, history, facts),
  );
}

export async function run(place) {
  const reply = await ask("run", { run_id: place.get("run") });
  const { started, time, seconds, run_id, state } = reply.run;
  const versions = (listed) =>
    table(
      ["Dataset", "Rows", "Version (UTC)", "Written by"],
      listed,
      ({ version, version_id, rows, paths, ...named }) => [
        [placed(named), paths.map((each) => quiet(each))],
        rows !== null && number(rows),
        [
          version ? when(version.time) : quiet("none known"),
          version_id && quiet(`version ${version_id}`),
        ],
        version && doer(version),
      ],
    );
  return sheet(
    heading(reply.run.job, reply.run, jobLink),
    lead(
      html("code", {}, run_id),
      under(reply.parents, (parent, id) => runLink(id, parent.name)),
      started && [" · started ", when(started)],
      state === "RUNNING" ? " · last heard " : " · ended ",
      when(time),
      seconds !== null && ` · took ${took(seconds)}`,
    ),
    errorOf(reply.run),
    foldedText("Stack trace", reply.stack_trace),
    factsOf(reply),
    section("Read", reply.inputs, versions),
    section("Wrote", reply.outputs, versions),
    children("Under this run", reply),
    sqlOf(reply),
    foldedText("Source code", reply.source_code),
  );
}

const heading = (named, latest, shown = ({ name }) => name) =>
  html("div", { class: "heading" }, html("h1", {}, shown(named)), latest && stateChip(latest));
const foldedText = (label, text) =>
  text && html("details", {}, html("summary", {}, label), html("pre", { class: "sql" }, text));
const errorOf = (each) =>
  each?.cause && [
    html("pre", { class: "bad" }, each.cause),
    each.error?.trim() !== each.cause && foldedText("The whole error", each.error),
  ];
const sqlOf = ({ sql }) => sql && [html("h2", {}, "SQL"), sqlBlock(sql)];
const factsOf = ({ facts }) =>
  html(
    "dl",
    {},
    Object.entries(facts).map(([label, text]) => [
      html("dt", {}, label),
      html("dd", {}, toolLink({ url: text }, text) || text),
    ]),
  );

const under = (parents, linkOf) =>
  parents.map(({ job, run_id }, place) => [
    place ? " → " : " · under ",
    job ? linkOf(job, run_id) : runLink(run_id, run_id),
  ]);

const children = (label, { children, truncated }) =>
  section(label, children, () => [
    table(["Job", "State", "Ended (UTC)", "Took"], children, (each) => [
      html(
        "div",
        { class: `level-${each.level}` },
        jobLink(each.job),
        each.cause && quiet(each.cause),
      ),
      stateChip(each),
      runLink(each.run_id, when(each.time)),
      took(each.seconds),
    ]),
    truncated && quiet(`Only the first ${children.length} are shown.`),
  ]);

const runTable = (runs) =>
  table(["Run (UTC)", "State", "Took"], runs, (each) => [
    [runLink(each.run_id, when(each.time)), each.cause && quiet(each.cause)],
    stateChip(each),
    took(each.seconds),
  ]);

function durations(runs) {
  const bars = runs
    .toReversed()
    .map((by) => ({ value: by.seconds ?? 0, by, tone: toneOf(by.state) }));
  return bars.some(({ value }) => value) && [quiet("How long each took"), barChart(bars, took)];
}
