// The graph as SVG. All that can be clicked is a link, so the keyboard and the Back button work.

import { classes, svg } from "../dom.js";
import { platformOf, stateName, toneOf } from "../parts.js";
import { changed, here, jobOf, toggled } from "../place.js";
import { HEAD, PILL, ROW } from "./layout.js";
import { columnLinks, pillMiddle, tableLinks } from "./links.js";
import { SIDES } from "./loading.js";
import { FONTS, fittedAmong, inParts, widthOf } from "./text.js";

// State is told by more than colour.
const SIGNS = { COMPLETE: "✓", RUNNING: "▸", FAIL: "✕", ABORT: "■" };

const isDashboard = (key) => key.includes("_dashboard://");

let fitted;

export function drawing(shown, layout, selected) {
  const names = [...shown.boxes.values()].flatMap(({ name }) => [name, ...inParts(name)]);
  fitted = fittedAmong([...names, ...shown.links.flatMap(({ pill }) => pill?.label ?? [])]);
  const inOrder = [...layout.spots].sort(([, a], [, b]) => a.x - b.x || a.y - b.y);
  const boxes = inOrder.map(([key, spot]) => {
    const box = shown.boxes.get(key);
    const marks = classes({
      box: true,
      root: key === shown.root,
      selected: key === selected,
      deleted: box.deleted,
      fold: box.isFold,
      dashboard: isDashboard(key),
      dim: box.isDim,
      bad: box.failures,
    });
    const pills = [...spot.pills.values()].map((each) => pill(each, spot));
    const at = { transform: `translate(${spot.x} ${spot.y})`, class: marks, "data-key": key };
    return svg("g", at, pills, (box.isFold ? fold : box.job ? endJob : table)(box, spot));
  });
  return svg("g", {}, tableLinks(shown, layout, selected), columnLinks(shown, layout), boxes);
}

function text(content, x, y, font, width, more = {}) {
  return svg("text", { x, y, class: font, ...more }, fitted(content, FONTS[font], width));
}

const action = (href, label, id, more, ...children) =>
  svg("a", { href, "aria-label": label, "data-focus": id, ...more }, children);

function pill({ id, label, state, job, jobs }, spot) {
  const y = pillMiddle(spot, id) - spot.y;
  const hints = jobs.map((job) => `${job.namespace} / ${job.name}: ${stateName(job.state)}`);
  return svg(
    job ? "a" : "g",
    {
      class: `pill ${toneOf(state)}`,
      href: job && jobOf(job),
      "aria-label": job && `Job ${label}`,
    },
    svg("title", {}, hints.join("\n") || label),
    svg("rect", { y: y - PILL / 2, width: spot.width, height: PILL, rx: PILL / 2 }),
    text(SIGNS[state] ?? "·", 8, y + 4, "small", PILL),
    text(label, 21, y + 4, "small", spot.width - 27),
  );
}

function endJob({ key, name, job, state }, { width }) {
  return action(
    jobOf(job),
    `Job ${name}`,
    key,
    { class: `head pill ${toneOf(state)}` },
    svg("title", {}, `${job.namespace} / ${name}: ${stateName(state)}`),
    svg("rect", { y: (HEAD - PILL) / 2, width, height: PILL, rx: PILL / 2 }),
    text(SIGNS[state] ?? "·", 8, HEAD / 2 + 4, "small", PILL),
    text(name, 21, HEAD / 2 + 4, "small", width - 30),
  );
}

function fold({ key, name }, { width }) {
  return action(
    changed({ fold: key, wide: null }),
    `List ${name}`,
    key,
    { class: "head" },
    svg("rect", { class: "card", width, height: HEAD, rx: 8 }),
    text(name, width / 2, HEAD / 2 + 5, "name", width, { "text-anchor": "middle" }),
  );
}

function table(box, { width, height }) {
  const { key, name, namespace, deleted, isOpen } = box;
  const [folder, last] = inParts(name);
  const both = [folder, platformOf(namespace)].filter(Boolean).join(" · ");
  const place = folder && widthOf(both, FONTS.small) > width - 22 ? folder : both;
  return [
    svg("rect", { class: "card", width, height, rx: 8 }),
    action(
      changed({ at: key, wide: null, fold: null }),
      deleted ? `${name}, deleted` : name,
      key,
      { class: "head" },
      svg("title", {}, `${name}\n${namespace}`),
      svg("rect", { class: "hit", x: 1, y: 1, width: width - 2, height: HEAD - 2, rx: 7 }),
      text(last, 11, 20, "name", width - 42),
      text(
        deleted ? "deleted" : isDashboard(key) ? "dashboard" : place,
        11,
        36,
        "small",
        width - 22,
      ),
    ),
    action(
      toggled("open", key),
      `${isOpen ? "Hide" : "Show"} the columns of ${name}`,
      `open ${key}`,
      { class: "opener" },
      svg("title", {}, "Columns"),
      svg("rect", { class: "hit", x: width - 28, y: 3, width: 24, height: 24, rx: 6 }),
      svg("path", { d: `M${width - 20} ${isOpen ? "17l4-4 4 4" : "13l4 4 4-4"}` }),
    ),
    box.rows.map((each, place) => row(each, box, HEAD + place * ROW, width)),
    SIDES.map((side) => box.more[side] > 0 && expander(box, side, width)),
  ];
}

function row({ name, type, note, litAs, isChosen }, box, y, width) {
  if (note) return text(note, 11, y + 15, "small", width - 22);
  const rest = width - 28 - widthOf(name, FONTS.row);
  return action(
    changed({ of: box.key, column: name }),
    `${box.name} / ${name}`,
    `column ${box.key} ${name}`,
    { class: classes({ column: true, lit: litAs, chosen: isChosen }) },
    svg("rect", { class: "hit", x: 2, y, width: width - 4, height: ROW, rx: 4 }),
    text(name, 11, y + 15, "row", width - 22),
    Boolean(type) &&
      rest > 20 &&
      text(type, width - 11, y + 15, "small", rest, { "text-anchor": "end" }),
  );
}

function expander({ key, name, more, hidesFailure }, side, width) {
  const x = side === "upstream" ? -33 : width + 3;
  const label = `+${more[side] > 999 ? `${Math.floor(more[side] / 1000)}k` : more[side]}`;
  return action(
    changed({ [side]: [...here().getAll(side), key] }),
    `Show ${more[side]} more ${side} of ${name}`,
    key,
    { class: classes({ expander: true, bad: hidesFailure[side] }) },
    hidesFailure[side] && svg("title", {}, "A job that failed is one hop on."),
    svg("rect", { x, y: (HEAD - PILL) / 2, width: 30, height: PILL, rx: PILL / 2 }),
    text(label, x + 15, HEAD / 2 + 4, "small", 30, { "text-anchor": "middle" }),
  );
}
