// Places the boxes in bands from left to right. A band has room for job pills, then for tables.

import { pairId } from "./loading.js";
import { FONTS, inLines, widthOf } from "./text.js";

export const [HEAD, ROW, PILL, PILL_STEP, STUB] = [46, 22, 20, 38, 14];
const [MARGIN, GAP, BADGE] = [40, 28, 26];
const [ONE_LINE, WIDEST_PILL] = [80, 170];
const policy = globalThis.trustedTypes?.createPolicy("layout", { createScriptURL: (url) => url });
let last = {};

export async function laidOut({ boxes, links }) {
  const spots = new Map([...boxes].map(([key, box]) => [key, sized(box)]));
  for (const { target, pill } of links) {
    if (pill) spots.get(target).pills.set(pill.id, sizedPill(pill));
  }
  const all = [...spots.values()];
  const numbers = new Map([...spots.keys()].map((key, place) => [key, place]));
  const joining = links.filter(({ source, target }) => source !== target);
  const heights = all.map(({ height, pills }) => Math.max(height, pills.size * PILL_STEP + 8));
  const ends = joining.map(({ source, target }) => [numbers.get(source), numbers.get(target)]);
  const { centres, routes } = await arranged({ heights, links: ends });
  const bands = bandsOf(Map.groupBy(all, (_, place) => Math.round(centres[place].x)));
  all.forEach((spot, place) => {
    const band = bands.get(Math.round(centres[place].x));
    const y = MARGIN + centres[place].y - heights[place] / 2;
    Object.assign(spot, { band, x: band.tablesAt, y, width: band.tableWidth });
  });
  const crossings = (points) =>
    points.map(({ x, y }) => ({ band: bands.get(Math.round(x)), y: MARGIN + y }));
  const bottom = (most, { y }) => Math.max(most, y);
  return {
    spots,
    routes: new Map(joining.map((l, i) => [pairId(l.source, l.target), crossings(routes[i])])),
    width: [...bands.values()].at(-1).right + MARGIN,
    height: Math.max(
      MARGIN + Math.max(...all.map(({ y }, place) => y + heights[place])),
      2 * MARGIN + routes.flat().reduce(bottom, 0),
    ),
  };
}

function sized({ name, namespace = "", rows, more, job }) {
  const widths = [
    job ? Math.min(widthOf(name, FONTS.small) + 32, WIDEST_PILL) : widthOf(name, FONTS.name) + 42,
    Math.min(widthOf(namespace, FONTS.small) + 22, 170),
    ...rows.map((row) => widthOf(`${row.name ?? row.note}   ${row.type ?? ""}`, FONTS.row) + 24),
  ];
  const height = HEAD + (rows.length && rows.length * ROW + 6);
  return { width: Math.min(Math.max(110, ...widths), 280), height, more, pills: new Map() };
}

/** Width is what a graph runs out of first, so a long name takes two lines. */
function sizedPill(pill) {
  const lines = inLines(pill.label, FONTS.small, ONE_LINE);
  const widest = Math.max(...lines.map((line) => widthOf(line, FONTS.small)));
  return { ...pill, lines, width: Math.min(widest + 30, WIDEST_PILL) };
}

function bandsOf(ranks) {
  const bands = new Map();
  let left = MARGIN;
  for (const [rank, spots] of [...ranks].sort(([a], [b]) => a - b)) {
    const pills = spots.flatMap((spot) => [...spot.pills.values()]);
    const pillWidth = Math.max(0, ...pills.map(({ width }) => width));
    const room = (side) => (spots.some(({ more }) => more[side]) ? BADGE : 0);
    const tablesAt = left + pillWidth + STUB + room("upstream");
    const tableWidth = Math.max(...spots.map(({ width }) => width));
    const right = tablesAt + tableWidth + room("downstream");
    bands.set(rank, { left, pillWidth, tablesAt, tableWidth, right });
    // Links between tall bands are steep, and need more room to be told apart.
    left = right + GAP + Math.min(3 * spots.length, 160);
  }
  return bands;
}

function arranged(task) {
  const id = JSON.stringify(task);
  if (id !== last.id) {
    last.worker?.terminate();
    const url = new URL("worker.js", import.meta.url).href;
    const worker = new Worker(policy?.createScriptURL(url) ?? url, { type: "module" });
    const result = new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = ({ message }) => {
        last = {};
        reject(new Error(`The graph could not be laid out: ${message ?? "no answer"}.`));
      };
    });
    worker.postMessage(task);
    last = { id, worker, result };
  }
  return last.result;
}
