// Returns [id, steps] for at most $limit nodes within %hops% hops upstream of the ids in $starts.
// A step's end is hidden if it was dropped by $hidden_until, unless it is of the dataset $shown.
// DISTINCT on the end node lets the planner walk breadth first instead of listing every path.
UNWIND $starts AS id
MATCH (start:Dataset|Column {id: id})
CALL (start) {
  MATCH (start)<-[edges:FEEDS*0..%hops%]-(near)
  WHERE all(edge IN edges WHERE ($include_indirect OR NOT coalesce(edge.indirect, false))
    AND (NOT $events_only OR edge.pair <> 'databuilder'))
  RETURN DISTINCT near
  LIMIT $limit
}
RETURN collect([near.id, [
  (near)<-[edge:FEEDS]-(far) WHERE ($include_indirect OR NOT coalesce(edge.indirect, false))
    AND (NOT $events_only OR edge.pair <> 'databuilder')
  | [far.id, edge.pair, edge.seen, edge.indirect,
     coalesce(far.dropped <= $hidden_until AND coalesce(far.dataset, far.id) <> $shown, false)]
]])
