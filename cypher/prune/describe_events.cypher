// $rows: [event, statement]. Returns for each applied event whether a target still waits for it, and
// how many events its statement has.
CALL () {
  MATCH (target:Target) USING INDEX SEEK target:Target(name) WHERE target.name > ''
  RETURN min(target.sent) AS sent
}
UNWIND $rows AS row
MATCH (event:Event {id: row[0]}), (statement:Statement {id: row[1]})
WHERE event.fault IS NULL
  AND NOT EXISTS { MATCH (pending:Pending {since: event.since}) WHERE event.id IN pending.events }
RETURN event.id, coalesce(event.arrival > sent, false), COUNT { (statement)<-[:PART_OF]-() }
