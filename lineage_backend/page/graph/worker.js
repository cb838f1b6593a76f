// dagre gives each box its rank and its height on the page, off the thread that draws.

import { Graph, layout } from "../dagre/dagre.esm.js";

// Past this, dagre's best ranking takes longer than it is worth.
const MANY_LINKS = 300;
// Past this height, straight links would put a table's neighbours out of sight.
const TALL = 900;
const [BOX_GAP, LINK_GAP] = [22, 6];

onmessage = ({ data: { heights, links } }) => {
  const ranker = links.length > MANY_LINKS ? "tight-tree" : "network-simplex";
  const graph = new Graph().setGraph({
    rankdir: "LR",
    nodesep: BOX_GAP,
    edgesep: LINK_GAP,
    ranker,
  });
  heights.forEach((height, box) => graph.setNode(`${box}`, { width: 10, height }));
  // dagre puts later links higher up.
  for (const [source, target] of links.toReversed()) graph.setEdge(`${source}`, `${target}`, {});
  layout(graph);
  const centres = heights
    .map((_, box) => graph.node(`${box}`))
    .map(({ x, y, height }) => ({ x, y, height }));
  const ranks = new Set(centres.map(rankOf));
  const routes = links.map(([source, target]) =>
    graph
      .edge(`${source}`, `${target}`)
      .points.slice(1, -1)
      .filter((point) => ranks.has(rankOf(point))),
  );
  if (graph.graph().height > TALL) pack([...centres, ...routes.flat()]);
  postMessage({ centres, routes });
};

const rankOf = ({ x }) => Math.round(x);

/** Keeps the order within each rank, and closes its gaps about one middle line. */
function pack(points) {
  const room = ({ height }) => (height ? height + BOX_GAP : LINK_GAP);
  const ranks = [...Map.groupBy(points, rankOf).values()];
  const totals = ranks.map((rank) => rank.reduce((sum, point) => sum + room(point), 0));
  ranks.forEach((rank, place) => {
    let top = (Math.max(...totals) - totals[place]) / 2;
    for (const point of rank.sort((a, b) => a.y - b.y)) {
      point.y = top + room(point) / 2;
      top += room(point);
    }
  });
}
