// Places the boxes in bands from left to right. A table's jobs stand on top of it.

import { pairId } from "./loading.js";
import { FONTS, inParts, widthOf } from "./text.js";

export const [HEAD, ROW, PILL, PILL_STEP] = [46, 22, 20, 22];
const [MARGIN, GAP, BADGE] = [16, 24, 26];
const WIDEST_PILL = 150;
const policy = globalThis.trustedTypes?.createPolicy("layout", { createScriptURL: (url) => url });
let last = {};

export async function laidOut({ boxes, links }) {
  const spots = new Map([...boxes].map(([key, box]) => [key, sized(box)]));
  for (const { target, pill } of links) {
    const spot = spots.get(target);
    if (!pill) continue;
    spot.pills.set(pill.id, pill);
    spot.width = Math.max(spot.width, pillWidth(pill.label));
  }
  const all = [...spots.values()];
  const numbers = new Map([...spots.keys()].map((key, place) => [key, place]));
  const joining = links.filter(({ source, target }) => source !== target);
  const heights = all.map(({ height, pills }) => height + pills.size * PILL_STEP);
  const ends = joining.map(({ source, target }) => [numbers.get(source), numbers.get(target)]);
  const { centres, routes } = await arranged({ heights, links: ends });
  const bands = bandsOf(Map.groupBy(all, (_, place) => Math.round(centres[place].x)));
  all.forEach((spot, place) => {
    const band = bands.get(Math.round(centres[place].x));
    const top = MARGIN + centres[place].y - heights[place] / 2;
    const y = top + spot.pills.size * PILL_STEP;
    Object.assign(spot, { band, x: band.tablesAt, y, top, width: band.tableWidth });
  });
  const crossings = (points) =>
    points.map(({ x, y }) => ({ band: bands.get(Math.round(x)), y: MARGIN + y }));
  const bottom = (most, { y }) => Math.max(most, y);
  return {
    spots,
    routes: new Map(joining.map((l, i) => [pairId(l.source, l.target), crossings(routes[i])])),
    width: [...bands.values()].at(-1).right + MARGIN,
    height: Math.max(
      MARGIN + Math.max(...all.map(({ y, height }) => y + height)),
      2 * MARGIN + routes.flat().reduce(bottom, 0),
    ),
  };
}

const pillWidth = (label) => Math.min(widthOf(label, FONTS.small) + 30, WIDEST_PILL);

function sized({ name, rows, more, job }) {
  const [folder, last] = inParts(name);
  const widths = [
    job ? pillWidth(name) : Math.min(widthOf(last, FONTS.name) + 42, 220),
    Math.min(widthOf(folder, FONTS.small) + 22, WIDEST_PILL),
    ...rows.map((row) => widthOf(`${row.name ?? row.note}  ${row.type ?? ""}`, FONTS.row) + 24),
  ];
  const height = HEAD + (rows.length && rows.length * ROW + 6);
  return { width: Math.min(Math.max(110, ...widths), 240), height, more, pills: new Map() };
}

function bandsOf(ranks) {
  const bands = new Map();
  let left = MARGIN;
  for (const [rank, spots] of [...ranks].sort(([a], [b]) => a - b)) {
    const room = (side) => (spots.some(({ more }) => more[side]) ? BADGE : 0);
    const tablesAt = left + 8 + room("upstream");
    const tableWidth = Math.max(...spots.map(({ width }) => width));
    const right = tablesAt + tableWidth + room("downstream");
    bands.set(rank, { left, tablesAt, tableWidth, right });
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
