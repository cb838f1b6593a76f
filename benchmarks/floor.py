"""The least that Neo4j must do for the workload: no HTTP, no rules, no columns.

A write stores the event and links its run to its job and tables. A read returns the edges around a
table as bare pairs.
"""

import hashlib
import json
import time
import zlib
from itertools import count

from neo4j import Session

WRITE = """
UNWIND $rows AS row
MERGE (event:Event {id: row.id}) ON CREATE SET event.body = row.body
MERGE (job:Job {id: row.job})
MERGE (run:Run {id: row.run}) SET run.state = row.state, run.time = row.time
MERGE (run)-[:OF]->(job)
CREATE (event)-[:IN]->(run)
FOREACH (name IN row.inputs | MERGE (table:Table {id: name}) MERGE (run)-[:READ]->(table))
FOREACH (name IN row.outputs | MERGE (table:Table {id: name}) MERGE (run)-[:WROTE]->(table))
"""
LINK = "MATCH (a)<-[:READ]-(:Run)-[:WROTE]->(b) WITH DISTINCT a, b CREATE (a)-[:FEEDS]->(b)"
# DISTINCT on the end node lets the planner walk breadth first instead of listing every path.
READ = """
MATCH (root:Table {id: $name})
RETURN COLLECT {
  CALL (root) { MATCH (root)<-[:FEEDS*0..%(hops)d]-(near) RETURN DISTINCT near }
  MATCH (near)<-[:FEEDS]-(far) RETURN [far.id, near.id]
}, COLLECT {
  CALL (root) { MATCH (root)-[:FEEDS*0..%(hops)d]->(near) RETURN DISTINCT near }
  MATCH (near)-[:FEEDS]->(far) RETURN [near.id, far.id]
}
"""


def _row(line: bytes, salt: str) -> dict[str, object]:
    event = json.loads(line)
    return {
        "id": salt + hashlib.blake2b(line, digest_size=16).hexdigest(),
        "body": zlib.compress(line, 1),
        "run": salt + event["run"]["runId"],
        "job": event["job"]["name"],
        "state": event["eventType"],
        "time": event["eventTime"],
        "inputs": [ref["name"] for ref in event["inputs"]],
        "outputs": [ref["name"] for ref in event["outputs"]],
    }


class Floor:
    def __init__(self, session: Session) -> None:
        self._session, self._salts = session, count()
        for label in ("Event", "Job", "Run", "Table"):
            session.run(f"CREATE CONSTRAINT FOR (n:{label}) REQUIRE n.id IS UNIQUE").consume()

    def write(self, lines: list[bytes], batch: int) -> list[float]:
        """Store the events as new ones. Return each transaction's milliseconds."""
        salt, times = f"{next(self._salts)}-", []
        for first in range(0, len(lines), batch):
            start = time.perf_counter()
            rows = [_row(line, salt) for line in lines[first : first + batch]]
            self._session.run(WRITE, rows=rows).consume()
            times.append((time.perf_counter() - start) * 1000)
        return times

    def write_rate(self, lines: list[bytes], batch: int) -> float:
        return len(lines) / sum(self.write(lines, batch)) * 1000

    def link(self) -> None:
        self._session.run(LINK).consume()

    def read(self, names: list[str], depth: int) -> list[float]:
        times = []
        for name in names:
            start = time.perf_counter()
            self._session.run(READ % {"hops": depth - 1}, name=name).values()
            times.append((time.perf_counter() - start) * 1000)
        return times
