// dagre gives each box its rank and its height on the page, off the thread that draws.

import { Graph, layout } from "../dagre/dagre.esm.js";

// Past this, dagre's best ranking takes longer than it is worth.
const MANY_LINKS = 300;

onmessage = ({ data: { heights, links } }) => {
  const ranker = links.length > MANY_LINKS ? "tight-tree" : "network-simplex";
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 22, edgesep: 8, ranker });
  heights.forEach((height, box) => graph.setNode(`${box}`, { width: 10, height }));
  for (const [source, target] of links) graph.setEdge(`${source}`, `${target}`, {});
  layout(graph);
  postMessage({
    centres: heights.map((_, box) => graph.node(`${box}`)).map(({ x, y }) => ({ x, y })),
    routes: links.map(([source, target]) => graph.edge(`${source}`, `${target}`).points),
  });
};
