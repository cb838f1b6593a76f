"""Random histories over very few names and instants, so that ties and reversals are common."""

import json
import random
from datetime import datetime, timedelta

from tests.support.builders import (
    NAMESPACE,
    SNAPSHOTS,
    STREAMING,
    changed,
    dataset_event,
    entity,
    field,
    job_event,
    path,
    run,
    schema,
    stored_at,
    table,
)

TABLES = ["a", "b", "c", "d"]
COLUMNS = ["id", "ID", "amount"]
FOLDERS = ["one", "two"]
CHANGES = ["DROP", "DROP", "RENAME", "CREATE", "OVERWRITE"]
KINDS = ["START", "RUNNING", "RUNNING", "OTHER", "COMPLETE", "COMPLETE", "ABORT", "FAIL"]
JOB_TYPES = [{}] * 6 + [STREAMING, SNAPSHOTS, {"jobType": {"processingType": "BATCH"}}]


class _Author:
    def __init__(self, rng: random.Random):
        self.rng = rng
        self.instants = rng.choice([3, 10, 1000])
        self.jobs = rng.choice([["load"] * 5 + ["fix"]] * 3 + [["load_20260301", "load_20260302"]])
        self.parents = rng.choice([[None], [None, "p", "q"], ["p", "p", "q"]])

    def some(self, values, most):
        return self.rng.sample(values, self.rng.randint(0, most))

    def sources(self, most):
        return [
            field(f"{name}.{self.rng.choice(COLUMNS)}", *self.some(["DIRECT", "INDIRECT"], 2))
            for name in self.some(TABLES, most)
        ]

    def declaration(self):
        stated = {"inputs": [entity(name) for name in self.some(TABLES, 2)]}
        if self.rng.random() < 0.4:
            stated["fields"] = {c: {"inputs": self.sources(2)} for c in self.some(COLUMNS, 2)}
        return stated

    def input(self, name):
        return table(name)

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
        job = self.rng.choice(self.jobs)
        reads = [self.input(name) for name in self.some(TABLES, 2)]
        writes = [self.output(name) for name in self.some(TABLES[2:], 2)]
        if self.rng.random() < 0.12:
            return job_event(job, reads, writes, at=at, facets=facets)
        running = run(job, reads, writes, facets=facets, run_id=f"run-{self.rng.randrange(6)}")
        about = {"extractionError": {"failedTasks": 1}} if self.rng.random() < 0.04 else {}
        if parent := self.rng.choice(self.parents):
            about["parent"] = run("dag", run_id=f"run-{parent}").link
        return running.event(self.rng.choice(KINDS), at, about)


class _LifecycleAuthor(_Author):
    """Adds drops, renames, and tables that go by one of two locations."""

    def some_name(self, name):
        return self.rng.choice([table(name)] * 3 + [path(self.rng.choice(FOLDERS))])

    def named(self, name, facets):
        folder = self.rng.choice(FOLDERS)
        ways = [
            path(folder, **facets),
            path(folder, name, **facets),
            stored_at(name, folder, **facets),
        ]
        return self.rng.choice(ways + [table(name, **facets)] * 5)

    def sources(self, most):
        return [source | self.some_name(source["name"]) for source in super().sources(most)]

    def input(self, name):
        return self.named(name, changed(name, "DROP")["facets"] if self.rng.random() < 0.05 else {})

    def output(self, name):
        facets = super().output(name)["facets"]
        if self.rng.random() < 0.4:
            previous = self.some_name(self.rng.choice(TABLES))
            change = {
                "lifecycleStateChange": self.rng.choice(CHANGES),
                "previousIdentifier": previous,
            }
            facets["lifecycleStateChange"] = change
        return self.named(name, facets)


def history(rng, lifecycle=False):
    author = (_LifecycleAuthor if lifecycle else _Author)(rng)
    return [author.event() for _ in range(rng.randint(2, 25))]


def redelivered(events, rng):
    """The same set of events in another order, some of them twice."""
    sent = events + rng.sample(events, len(events) // 3)
    rng.shuffle(sent)
    return sent


def apart(events, number):
    """The same history in namespaces and runs of its own."""
    text = json.dumps(events)
    for start in ("postgres://db", "PostgreSQL://DB", "s3://lake", '"jobs', '"run-'):
        text = text.replace(start, f"{start}{number}x")
    return json.loads(text)


def again(events, days):
    """The same history some days later, in new runs."""
    later = json.loads(json.dumps(events).replace('"run-', f'"run-{days}-'))
    for event in later:
        time = datetime.fromisoformat(event["eventTime"]) + timedelta(days=days)
        event["eventTime"] = time.isoformat()
    return later
