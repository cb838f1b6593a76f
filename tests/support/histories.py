"""Random histories over very few names and instants, so that ties and reversals are common."""

import random

from tests.support.builders import (
    NAMESPACE,
    SNAPSHOTS,
    STREAMING,
    dataset_event,
    entity,
    field,
    job_event,
    run,
    schema,
    table,
)

TABLES = ["a", "b", "c", "d"]
COLUMNS = ["id", "ID", "amount"]
KINDS = ["START", "RUNNING", "RUNNING", "OTHER", "COMPLETE", "COMPLETE", "ABORT", "FAIL"]
JOB_TYPES = [{}] * 6 + [STREAMING, SNAPSHOTS, {"jobType": {"processingType": "BATCH"}}]


class _Author:
    def __init__(self, rng: random.Random):
        self.rng = rng
        self.instants = rng.choice([3, 10, 1000])

    def some(self, values, most):
        return self.rng.sample(values, self.rng.randint(0, most))

    def sources(self, most):
        return [
            field(f"{name}.{self.rng.choice(COLUMNS)}", *self.some(["DIRECT", "INDIRECT"], 2))
            for name in self.some(TABLES, most)
        ]

    def declaration(self):
        said = {"inputs": [entity(name) for name in self.some(TABLES, 2)]}
        if self.rng.random() < 0.4:
            said["fields"] = {c: {"inputs": self.sources(2)} for c in self.some(COLUMNS, 2)}
        return said

    def output(self, name):
        facets = {"schema": schema(*self.some(COLUMNS, 2))}
        if self.rng.random() < 0.5:
            fields = {c: {"inputFields": self.sources(2)} for c in self.some(COLUMNS, 2)}
            facets["columnLineage"] = {"fields": fields, "dataset": self.sources(1)}
        if self.rng.random() < 0.12:
            facets["lineage"] = self.declaration()
        return table(name, self.rng.choice([NAMESPACE, "PostgreSQL://DB/"]), **facets)

    def event(self):
        at = self.rng.randrange(self.instants)
        if self.rng.random() < 0.08:
            return dataset_event(self.output(self.rng.choice(TABLES[2:])), at=at)
        facets = dict(self.rng.choice(JOB_TYPES))
        if self.rng.random() < 0.1:
            facets["lineage"] = {"entries": [entity(self.rng.choice(TABLES), **self.declaration())]}
        job = self.rng.choice(["load"] * 5 + ["fix"])
        reads = self.some(TABLES, 2)
        writes = [self.output(name) for name in self.some(TABLES[2:], 2)]
        if self.rng.random() < 0.12:
            return job_event(job, reads, writes, at=at, facets=facets)
        running = run(job, reads, writes, facets=facets, run_id=f"run-{self.rng.randrange(6)}")
        return running.event(self.rng.choice(KINDS), at)


def history(rng):
    author = _Author(rng)
    return [author.event() for _ in range(rng.randint(2, 25))]


def redelivered(events, rng):
    """The same set of events in another order, some of them twice."""
    sent = events + rng.sample(events, len(events) // 3)
    rng.shuffle(sent)
    return sent
