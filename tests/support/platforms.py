"""A random platform whose producers have all sorts of habits, and whose tables have faults."""

from lineage_backend.analysis.why import examining
from lineage_backend.core.times import parse_time
from tests.support.builders import (
    checking,
    dataset_event,
    derived,
    drop,
    instant,
    job_event,
    run,
    table,
)

DAY = 86_400
OF_RUNS = ["fail", "skip", "silent", "other", "abort", "retry"]
FAULTS = [*OF_RUNS, "empty", "few", "columns", "types", "drop", "test", "check"]
DBT = {"jobType": {"integration": "DBT", "jobType": "MODEL", "processingType": "BATCH"}}


def set_clock(monkeypatch, at):
    monkeypatch.setattr(examining, "now", lambda: parse_time(instant(at)))


class Pipeline:
    """One table, the job that writes it from `source`, and whatever else speaks of it."""

    def __init__(self, rng, number, source):
        self._rng, self._source, self._number, self.name = rng, source, number, f"s.t{number}"
        self._every = rng.choice([DAY, DAY, DAY, DAY // 4, 3 * DAY])
        self._schema = rng.choice([None, "typed", "typed", "dbt"])
        self._has_sql, self._is_dated = rng.random() < 0.6, rng.random() < 0.1
        # As a mapped task is, its job may be that of other tables too.
        self._job_name = rng.choice([self.name, self.name, "mapped"])
        self._named_by = rng.choice(["both", "both", "start", "end"])
        self._counted_by = rng.choice([None, "end", "end", "heartbeat"])
        self._beside = rng.choice([None, None, "definition", "sync", "view", "writer", "reader"])
        self._columns, self._type, self._defined = ["id", "total"], "int", None

    def events_of(self, day, outage):
        for at in range(day * DAY, (day + 1) * DAY, DAY // 4):
            if at % self._every == 0:
                fault = self._rng.choice(FAULTS) if self._rng.random() < 0.06 else outage
                yield from self._one_run(at + self._number * 60 + 30, fault)

    def _one_run(self, at, fault):
        if fault == "columns":
            self._columns = self._rng.choice([["id"], ["id", "total"], ["id", "total", "more"]])
        self._type = "long" if fault == "types" else self._type
        rows = {"empty": 0, "few": 5}.get(fault, 1000 + self._rng.randrange(20))
        yield from self._others(at, rows)
        if fault == "retry":
            yield from self._job(at - 10, "FAIL", 3)
        if fault != "skip":
            ending = {"fail": "FAIL", "other": "FAIL", "abort": "ABORT", "silent": None}
            yield from self._job(at, ending.get(fault, "COMPLETE"), rows, fault == "test")
        if fault == "check":
            result = self._rng.choice([{"success": False}, {"success": True}, {"status": "skip"}])
            yield checking("test", self.name, {"assertion": "unique", **result}).completed(at + 1)
        if fault == "drop":
            yield drop(self.name, at=at + 1)
        if fault == "other":
            yield run(self._job_name, writes=["s.log"]).completed(at + 1)

    def _job(self, at, ending, rows, has_failed_test=False):
        sources = {each: [f"{self._source}.{each}"] for each in self._columns}
        output = table(self.name) if self._has_sql else derived(self.name, **sources)
        if self._schema:
            output["facets"] |= self._listed(self._type if self._schema == "typed" else None)
        counted = output | {"outputFacets": {"outputStatistics": {"rowCount": rows}}}
        name = f"{self.name}_2026_03_{1 + at // DAY:02}" if self._is_dated else self._job_name
        text = f"create table {self.name} as select {', '.join(self._columns)} from {self._source}"
        facets = {"sql": {"query": text}} if self._has_sql else {}
        facets |= DBT if self._schema == "dbt" else {}
        job = run(name, [self._source], [output], facets=facets)
        unnamed = {"reads": [], "writes": []}
        yield job.started(at - 5, **(unnamed if ending and self._named_by == "end" else {}))
        if self._counted_by == "heartbeat":
            yield job.running(at - 2, writes=[counted])
        last = unnamed if self._named_by == "start" else {}
        last = {"writes": [counted]} if self._counted_by == "end" else last
        tests = {"test": {"tests": [{"name": "t", "status": "fail"}]}} if has_failed_test else {}
        if ending:
            yield job.event(ending, at, about=tests, **last)

    def _others(self, at, rows):
        """Each has its own word for a type. `sync` sends only what has changed."""
        described = table(self.name, **self._listed(self._type.upper()))
        is_new, self._defined = described != self._defined, described
        if self._beside == "definition":
            yield job_event(self._job_name, writes=[described], at=at - 20)
        elif self._beside == "sync" and is_new:
            yield dataset_event(described, at=at + 20)
        elif self._beside == "view" and is_new:
            yield job_event(f"view {self.name}", writes=[described], at=at + 20)
        elif self._beside == "writer":
            yield run(f"task {self.name}", writes=[described]).completed(at + 20)
        elif self._beside == "reader":
            read = described | {"inputFacets": {"dataQualityMetrics": {"rowCount": rows}}}
            yield run(f"profile {self.name}", [read]).completed(at + 20)

    def _listed(self, kind):
        return {"schema": {"fields": [{"name": each, "type": kind} for each in self._columns]}}
