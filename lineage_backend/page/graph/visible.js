// Chooses what is drawn: boxes for tables and for folded fans, and the links between them.

import { counted } from "../parts.js";
import { tableKey } from "../place.js";
import { SIDES, jobId, pairId } from "./loading.js";

const WIDEST_FAN = 10;
const KEPT_OF_A_FAN = 6;
const UNFOLDED_AT_ONCE = 50;
const MOST_ROWS = 40;
const WORST_FIRST = ["FAIL", "ABORT", "RUNNING", "COMPLETE"];

export function visible(graph, place, depth) {
  const beyond = neighbours(graph.edges);
  const { keys, folds } = reached(graph, beyond, place, depth);
  const hidden = (key, side) => {
    const known = beyond(key, side);
    const tables = known.filter((far) => !graph.tables.get(far).job).length;
    const unloaded = Math.max(0, (graph.counts[key]?.[side] ?? 0) - tables);
    return unloaded + known.filter((far) => !keys.has(far)).length;
  };
  const failed = graph.edges.filter(({ jobs }) => jobs.some(({ state }) => state === "FAIL"));
  const boxes = new Map();
  for (const key of keys) {
    const more = Object.fromEntries(SIDES.map((side) => [side, hidden(key, side)]));
    const hidesFailure = {
      upstream: failed.some(({ source, target }) => target === key && !keys.has(source)),
      downstream: failed.some(({ source, target }) => source === key && !keys.has(target)),
    };
    const own = graph.tables.get(key);
    const state = own.jobs && worst(own.jobs);
    boxes.set(key, { ...own, key, state, more, hidesFailure, ...columnsOf(graph, key) });
  }
  const links = graph.edges.filter(({ source, target }) => keys.has(source) && keys.has(target));
  for (const link of links) link.pill = !link.isOfEndJob && pillOf(link);
  const jobsOn = new Map(
    graph.edges.map(({ source, target, jobs }) => [pairId(source, target), jobs]),
  );
  for (const { id, key, side } of folds) {
    const { more } = boxes.get(key);
    if (!more[side]) continue;
    const members = beyond(key, side)
      .filter((far) => !keys.has(far))
      .map((far) => {
        const jobs = jobsOn.get(side === "upstream" ? pairId(far, key) : pairId(key, far));
        return { ...graph.tables.get(far), key: far, state: worst(jobs) };
      });
    const failures = members.filter(({ state }) => state === "FAIL").length;
    const name = `${more[side]} more${failures ? `, ${failures} failed` : ""}`;
    boxes.set(id, { key: id, isFold: true, name, members, failures, rows: [], more: {} });
    links.push(side === "upstream" ? { source: id, target: key } : { source: key, target: id });
    more[side] = 0;
  }
  const columnEdges = graph.columnEdges.filter(
    ({ from, to }) => keys.has(tableKey(from)) && keys.has(tableKey(to)),
  );
  return { root: graph.root, boxes, links, columnEdges };
}

/** Neighbours with a failed job come first, so that no fold hides them before the healthy. */
function neighbours(edges) {
  const sorted = edges.toSorted((a, b) => severity(a.jobs) - severity(b.jobs));
  const into = Map.groupBy(sorted, (edge) => edge.target);
  const from = Map.groupBy(sorted, (edge) => edge.source);
  return (key, side) =>
    side === "upstream"
      ? (into.get(key) ?? []).map((edge) => edge.source)
      : (from.get(key) ?? []).map((edge) => edge.target);
}

function reached({ root, chosen, litColumns, tables }, beyond, place, depth) {
  const [keys, folds, walked] = [new Set(), new Map(), new Map()];
  const lit = chosen && litColumns.has(chosen.key) ? [chosen.key] : [];
  const pending = SIDES.flatMap((side) => [
    ...lit.map((key) => [key, side, Infinity, true]),
    [root, side, depth],
  ]);
  const show = (key) => {
    if (keys.has(key)) return;
    keys.add(key);
    for (const side of SIDES) if (place.getAll(side).includes(key)) pending.push([key, side, 1]);
  };
  const picked = place.getAll("show").filter((key) => tables.has(key));
  [root, ...lit, ...picked].forEach(show);
  for (const [key, side, hops, isLit] of pending) {
    const id = `${side} ${key}`;
    if (hops <= (walked.get(`${id} ${isLit}`) ?? 0)) continue;
    walked.set(`${id} ${isLit}`, hops);
    const next = beyond(key, side).filter((far) => !isLit || litColumns.has(far));
    const fresh = next.filter((far) => !keys.has(far));
    const granted = UNFOLDED_AT_ONCE * place.getAll("unfold").filter((each) => each === id).length;
    const isWide = fresh.length > WIDEST_FAN + granted;
    if (!folds.has(id)) fresh.slice(0, isWide ? KEPT_OF_A_FAN + granted : Infinity).forEach(show);
    if (isWide) folds.set(id, { id, key, side });
    for (const far of next) if (keys.has(far)) pending.push([far, side, hops - 1, isLit]);
  }
  return { keys, folds: folds.values() };
}

/** A closed table still shows the columns that are lit. */
function columnsOf({ schemas, litColumns, chosen }, key) {
  const lit = new Map((litColumns.get(key) ?? []).map(({ column }) => [fold(column), column]));
  const schema = schemas.get(key) ?? [];
  const known = new Set(schema.map(({ name }) => fold(name)));
  const others = [...lit.values()].filter((name) => !known.has(fold(name)));
  const all = [...schema, ...others.map((name) => ({ name }))].map((column) => ({
    ...column,
    litAs: lit.get(fold(column.name)),
    isChosen: chosen?.key === key && fold(chosen.column) === fold(column.name),
  }));
  const rows = all.filter((row, place) => row.litAs || place < MOST_ROWS);
  const isOpen = schemas.has(key);
  if (rows.length < all.length)
    rows.push({ note: `${all.length - rows.length} more in the panel` });
  if (isOpen && !rows.length) rows.push({ note: "No columns known" });
  return { rows, isOpen, isDim: litColumns.size > 0 && !lit.size };
}

const fold = (name) => name.toLowerCase();

function severity(jobs) {
  const place = WORST_FIRST.findIndex((state) => jobs.some((job) => job.state === state));
  return place < 0 ? WORST_FIRST.length : place;
}

const worst = (jobs) => WORST_FIRST[severity(jobs)];

/** Jobs that are folded under one parent count as one. */
function pillOf({ jobs, origins }) {
  const state = worst(jobs);
  const [job] = [...jobs.filter((each) => each.state === state), ...jobs];
  const name = job?.name ?? origins.find((origin) => ["manual", "databuilder"].includes(origin));
  const ids = [...new Set(jobs.map(jobId))];
  const isChart = job?.namespace.includes("_dashboard://");
  const label = isChart
    ? counted(ids.length, "chart")
    : ids.length > 1
      ? `${name} +${ids.length - 1}`
      : name;
  return name && { id: JSON.stringify([ids, label, state]), label, state, job, jobs };
}
