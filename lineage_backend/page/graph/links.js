// The lines between tables, and between lit columns.

import { classes, svg } from "../dom.js";
import { tableKey } from "../place.js";
import { HEAD, PILL, PILL_STEP, ROW } from "./layout.js";
import { pairId } from "./loading.js";

export const pillMiddle = (spot, id) =>
  spot.top + PILL / 2 + PILL_STEP * [...spot.pills.keys()].indexOf(id);

export function tableLinks({ boxes, links, columnEdges }, layout, selected) {
  return links.map(({ source, target, pill, via = [] }) => {
    const [from, to] = [source, target].map((key) => layout.spots.get(key));
    // Where several jobs write a table, each link ends at its own.
    const end = pill && to.pills.size > 1 ? pillMiddle(to, pill.id) : to.y + HEAD / 2;
    const d = line(layout, source, target, from.y + HEAD / 2, end);
    const marks = classes({
      link: true,
      bridged: via.length || boxes.get(source).isFold || boxes.get(target).isFold,
      near: [source, target].includes(selected),
      dim: columnEdges.length,
    });
    const hint = via.length > 0 && svg("title", {}, `Through deleted ${via.join(", ")}`);
    return svg("path", { d: d + arrow(to.x), class: marks }, hint);
  });
}

export const formula = ({ to, expression }) => `${to.column} = ${expression}`;

export function columnLinks({ boxes, columnEdges }, layout) {
  const middle = (column) => {
    const key = tableKey(column);
    const place = boxes.get(key).rows.findIndex((row) => row.litAs === column.column);
    return layout.spots.get(key).y + HEAD + ROW * (place + 0.5);
  };
  return columnEdges.map((edge) => {
    const { from, to, indirect } = edge;
    const [source, target] = [from, to].map(tableKey);
    const d = line(layout, source, target, middle(from), middle(to));
    const tip = arrow(layout.spots.get(target).x);
    const marks = classes({ link: true, lit: true, bridged: indirect });
    const hint = edge.expression && svg("title", {}, formula(edge));
    return svg("path", { d: d + tip, class: marks }, hint);
  });
}

const arrow = (x) => `H${x - 1}m-5 -3.5l5 3.5l-5 3.5`;

/** Runs level through each band, and bends only between them. It ends left of the target's band. */
function line({ spots, routes }, source, target, start, end) {
  const [from, to] = [spots.get(source), spots.get(target)];
  const crossed = routes.get(pairId(source, target)) ?? [];
  let [x, y] = [from.band.right, start];
  let d = `M${from.x + from.width} ${y}H${x}`;
  if (to.band.left < x) {
    // A cycle: back over the top of both ends.
    const top = Math.min(from.top, to.top) - 11;
    const left = to.band.left;
    return `${d}C${x + 24} ${y} ${x + 24} ${top} ${x} ${top}H${left}C${left - 24} ${top} ${left - 24} ${end} ${left} ${end}`;
  }
  for (const { band, y: next } of [...crossed, { band: to.band, y: end }]) {
    const middle = (x + band.left) / 2;
    d += `C${middle} ${y} ${middle} ${next} ${band.left} ${next}`;
    if (band !== to.band) d += `H${band.right}`;
    [x, y] = [band.right, next];
  }
  return d;
}
