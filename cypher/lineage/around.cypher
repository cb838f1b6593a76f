CYPHER replan=skip
// $asked: {starts, columns, upstream, downstream, limit, include_indirect, events_only, shown}.
// Takes, on each side that is asked for, at most `limit` nodes within %hops% hops of `starts`, and
// returns their steps, the datasets, columns and pairs that those name, the table that has claimed
// `shown`, whether anything is loaded or edited, the live generation, and the edits of `hidden_edges`.
// Unless `events_only`, a column is spelled as databuilder has it. With `unless_behind`, it finds
// nothing if an event is pending.
// DISTINCT on the end node lets the planner walk breadth first instead of listing every path.
WITH CASE WHEN $asked.unless_behind AND COUNT { (:Pending) } > 0 THEN [] ELSE $asked.starts END AS ids
WITH $asked.include_indirect OR NOT $asked.columns AS all_kinds, NOT $asked.events_only AS all_origins,
  COLLECT { UNWIND ids AS id MATCH (start:Dataset|Column {id: id}) RETURN start } AS starts
WITH starts, COLLECT {
  UNWIND CASE WHEN $asked.upstream THEN starts END AS start
  CALL (start, all_kinds, all_origins) {
    MATCH (start)<-[edges:FEEDS*0..%hops%]-(near)
    WHERE all(edge IN edges
      WHERE (all_kinds OR NOT edge.indirect) AND (all_origins OR edge.pair <> 'databuilder'))
    RETURN DISTINCT near
    LIMIT $asked.limit
  }
  RETURN [near.id, [
    (near)<-[edge:FEEDS]-(far)
    WHERE (all_kinds OR NOT edge.indirect) AND (all_origins OR edge.pair <> 'databuilder')
    | [far, edge.pair, edge.seen, CASE WHEN $asked.columns THEN [edge.indirect, edge.sql] END]
  ]]
} AS above, COLLECT {
  UNWIND CASE WHEN $asked.downstream THEN starts END AS start
  CALL (start, all_kinds, all_origins) {
    MATCH (start)-[edges:FEEDS*0..%hops%]->(near)
    WHERE all(edge IN edges
      WHERE (all_kinds OR NOT edge.indirect) AND (all_origins OR edge.pair <> 'databuilder'))
    RETURN DISTINCT near
    LIMIT $asked.limit
  }
  RETURN [near.id, [
    (near)-[edge:FEEDS]->(far)
    WHERE (all_kinds OR NOT edge.indirect) AND (all_origins OR edge.pair <> 'databuilder')
    | [far, edge.pair, edge.seen, CASE WHEN $asked.columns THEN [edge.indirect, edge.sql] END]
  ]]
} AS below
CALL (starts, above, below) {
  UNWIND above + below AS near
  UNWIND near[1] AS step
  RETURN collect(DISTINCT step[0]) AS ends, collect(DISTINCT step[1]) AS pairs
}
WITH above, below, COLLECT {
  UNWIND CASE WHEN NOT $asked.columns THEN starts + ends END AS dataset
  RETURN [dataset.id, dataset.key, dataset.namespace, dataset.name, dataset.dropped]
} + COLLECT {
  UNWIND CASE WHEN $asked.columns THEN starts + ends END AS column
  MATCH (column)<-[:HAS_COLUMN]-(dataset)
  RETURN [column.id, dataset.key, dataset.namespace, dataset.name, dataset.dropped, dataset.id,
    coalesce(CASE WHEN NOT $asked.events_only THEN column.loaded_name END, column.name)]
} AS nodes, COLLECT {
  UNWIND pairs AS id
  MATCH (pair:Pair {id: id})
  OPTIONAL MATCH (job:Job {id: pair.job})
  RETURN [id, CASE WHEN $asked.columns THEN pair.columns_seen ELSE pair.sources_seen END,
    CASE WHEN $asked.columns THEN pair.queries_seen ELSE pair.sql_sources END,
    job.namespace, job.name, job.state, job.time]
} AS statuses
WITH nodes, statuses, [side IN [above, below] | [near IN side |
  [near[0], [step IN near[1] | [step[0].id, step[1], step[2], step[3]]]]
]] AS steps
OPTIONAL MATCH (location:Location {id: $asked.shown})
OPTIONAL MATCH (store:LineageStore {id: 'store'})
RETURN steps, nodes, statuses, location.dataset, COUNT { (:Loaded) } + COUNT { (:Edit) } > 0,
  [store.live, store.live_rules], COLLECT {
    MATCH (edit:Edit) USING INDEX SEEK edit:Edit(resource) WHERE edit.resource = $asked.hidden_edges
    RETURN edit.name
  }
