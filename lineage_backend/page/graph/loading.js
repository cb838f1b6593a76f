// Fetches what the URL asks for, and one hop more, so that a table can say how many lie beyond it.

import { ask } from "../api.js";
import { tableKey } from "../place.js";

export const SIDES = ["upstream", "downstream"];
const MOST_TABLES = 3000;
const MOST_COLUMNS = 500;

export async function loaded(place, root, depth) {
  const as_of = place.get("as_of");
  const walk = (asked) =>
    ask("lineage", {
      as_of,
      include_deleted: place.has("deleted"),
      limit: MOST_TABLES,
      count_neighbours: true,
      ...asked,
    });
  const chosen = place.has("column")
    ? { key: place.get("of") ?? root, column: place.get("column") }
    : null;
  const column = chosen && {
    ...chosen,
    include_indirect: place.has("indirect"),
    include_filters: true,
    depth: 0,
    limit: MOST_COLUMNS,
  };
  // Parents are known only of today.
  const ofJobs = { include_jobs: true, include_parents: !as_of && place.has("parents") };
  const hops = SIDES.flatMap((direction) =>
    place.getAll(direction).map((key) => ({ key, direction, depth: 2 })),
  );
  const [walks, lit, opened] = await Promise.all([
    Promise.all(
      [{ key: root, depth: depth && depth + 1 }, ...hops].map((each) =>
        walk({ ...each, ...ofJobs }),
      ),
    ),
    column ? walk(column) : { nodes: [], edges: [] },
    Promise.all(place.getAll("open").map((key) => ask("overview", { key, as_of }))),
  ]);
  return {
    root,
    chosen,
    ...tablesIn([...walks, lit]),
    counts: Object.assign({}, ...[...walks, lit].map((reply) => reply.neighbours)),
    litColumns: Map.groupBy(lit.nodes, tableKey),
    columnEdges: withNodes(lit),
    schemas: new Map(opened.map(({ dataset, columns }) => [dataset.key, columns])),
    truncated: [...walks, lit].some((reply) => reply.truncated),
  };
}

export const pairId = (source, target) => JSON.stringify([source, target]);
export const jobId = ({ namespace, name }) => pairId(namespace, name);

function withNodes({ nodes, edges }) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  return edges.map((edge) => ({ ...edge, from: byId.get(edge.source), to: byId.get(edge.target) }));
}

/**
 * An edge between columns also joins their tables, and the first reply to name one wins.
 * A job that only reads or only writes takes a table's place.
 */
function tablesIn(replies) {
  const [tables, edges] = [new Map(), new Map()];
  const roots = new Map(
    replies.flatMap(({ parents = [] }) => parents.map((job) => [jobId(job), job.root])),
  );
  const folded = (job) => ({ ...job, ...roots.get(jobId(job)) });
  for (const reply of replies) {
    for (const node of reply.nodes) {
      if (!tables.has(tableKey(node))) tables.set(tableKey(node), node);
    }
    for (const edge of withNodes(reply)) {
      const [source, target] = [edge.from, edge.to].map(tableKey);
      const id = pairId(source, target);
      if (!edges.has(id)) edges.set(id, { ...edge, source, target, jobs: edge.jobs.map(folded) });
    }
    for (const job of (reply.end_jobs ?? []).map(folded)) {
      const key = `${job.reads} ${jobId(job)}`;
      const jobs = [...(tables.get(key)?.jobs ?? []), job];
      tables.set(key, { name: job.name, job, jobs });
      for (const table of job.keys) {
        const [source, target] = job.reads ? [table, key] : [key, table];
        edges.set(pairId(source, target), { source, target, jobs, isOfEndJob: true });
      }
    }
  }
  return { tables, edges: [...edges.values()] };
}
