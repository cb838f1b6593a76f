"""The shapes that real installations grow. Each is made for a size, in a namespace of its own."""

import uuid
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from urllib.parse import urlencode

from benchmarks.client import graph_path
from benchmarks.warehouse import Json
from lineage_backend.naming.keys import table_key
from lineage_backend.naming.names import DatasetName

_EVERY_NODE = 1_000_000
# The second is for an event or an answer whose size is the shape's.
_FLAT, _GROWS = 1.5, 15
_STREAMING = {"jobType": {"processingType": "STREAMING"}}


class Probe(NamedTuple):
    """Events for the nth try, or a path to ask for. At ten times the size it may cost `most`."""

    work: str
    send: Callable[[int], list[Json]] | str
    most: float = _FLAT


class Shape(NamedTuple):
    history: Iterable[Json]
    probes: list[Probe]


class Site:
    def __init__(self, namespace: str) -> None:
        self._namespace = namespace

    def table(self, name: str, **facets: object) -> Json:
        return {"namespace": self._namespace, "name": name, "facets": facets}

    def derived(self, name: str, source: str, columns: list[str]) -> Json:
        origin = {"namespace": self._namespace, "name": source}
        fields = {column: {"inputFields": [origin | {"field": column}]} for column in columns}
        schema = {"fields": [{"name": column, "type": "bigint"} for column in columns]}
        return self.table(name, schema=schema, columnLineage={"fields": fields})

    def event(
        self,
        job: str,
        run: int,
        kind: str,
        second: int,
        reads: Iterable[str] = (),
        writes: Iterable[str | Json] = (),
        **facets: object,
    ) -> Json:
        run_id = uuid.uuid5(uuid.NAMESPACE_URL, f"{self._namespace}/{job}/{run}")
        return {
            "eventType": kind,
            "eventTime": (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=second)).isoformat(),
            "run": {"runId": str(run_id)},
            "job": {"namespace": self._namespace, "name": job, "facets": facets},
            "inputs": [self.table(name) for name in reads],
            "outputs": [self.table(each) if isinstance(each, str) else each for each in writes],
        }

    def lineage(self, name: str, depth: int = 1, **more: object) -> str:
        return graph_path(self._namespace, name, depth, limit=_EVERY_NODE, **more)

    def tagged_source(self) -> Json:
        """The event that makes `in`, whose column `x` has a tag of this site's own."""
        tags = {"tags": [{"key": self._tag, "value": "true", "field": "x"}]}
        table = self.table("in", schema={"fields": [{"name": "x"}]}, tags=tags)
        return self.event("source", 0, "COMPLETE", 0, (), [table])

    def questions(self) -> list[Probe]:
        """Every read of the way from `in` to `out`."""
        source, target = (table_key(DatasetName(self._namespace, name)) for name in ("in", "out"))
        asked: dict[str, tuple[str, dict[str, object]]] = {
            "`why`": ("why", {"key": target}),
            "`impact`": ("impact", {"key": source}),
            "`impact` of a column": ("impact", {"key": source, "column": "x"}),
            "`tagged`": ("tagged", {"tag": self._tag}),
            "`diff`": ("diff", {"key": target, "from": "2025-12-31"}),
            "`path`": ("path", {"from": source, "to": target}),
            "`checks`": ("checks", {"key": target}),
            "the page's overview": ("overview", {"key": target}),
        }
        return [
            Probe(work, f"/api/v1/graph/{route}?{urlencode(query)}", 10)
            for work, (route, query) in asked.items()
        ]

    @property
    def _tag(self) -> str:
        return f"pii of {self._namespace}"


def _repeated(site: Site, size: int, work: str, nth: Callable[[int], list[Json]]) -> Shape:
    history = (event for n in range(size) for event in nth(n))
    probes = [Probe(work, lambda n: nth(size + n)), Probe("lineage", site.lineage("out"))]
    return Shape(history, probes)


def heartbeats(site: Site, size: int) -> Shape:
    def nth(n: int) -> list[Json]:
        return [site.event("stream", 0, "RUNNING", n, ["in"], ["out"], **_STREAMING)]

    return _repeated(site, size, "a heartbeat", nth)


def _runs(site: Site, size: int, ending: str, work: str) -> Shape:
    def nth(n: int) -> list[Json]:
        kinds = enumerate(("START", ending), start=2 * n)
        return [site.event("load", n, kind, second, ["in"], ["out"]) for second, kind in kinds]

    return _repeated(site, size, work, nth)


def failures(site: Site, size: int) -> Shape:
    return _runs(site, size, "FAIL", "a failed run")


def runs(site: Site, size: int) -> Shape:
    return _runs(site, size, "COMPLETE", "a run")


def partitions(site: Site, size: int) -> Shape:
    def nth(n: int) -> list[Json]:
        day = (datetime(1970, 1, 1, tzinfo=UTC) + timedelta(days=n)).date()
        folder = {"namespace": "s3://lake", "name": f"orders{size}/dt={day}"}
        return [site.event("load", n, "COMPLETE", n, ["out"], [folder])]

    return _repeated(site, size, "one more", nth)


def siblings(site: Site, size: int) -> Shape:
    def nth(n: int) -> list[Json]:
        event = site.event("append", n, "COMPLETE", n, [f"in{n % 3}"], ["out"])
        event["run"]["facets"] = {"parent": site.event("application", 0, "START", 0)}
        return [event]

    return _repeated(site, size, "one more", nth)


def readers(site: Site, size: int) -> Shape:
    def nth(n: int) -> list[Json]:
        return [site.event(f"copy{n}", 0, "COMPLETE", n, ["hub"], [f"copy{n}"])]

    probes = [
        Probe("lineage of the table", site.lineage("hub"), _GROWS),
        Probe("lineage of one reader", site.lineage("copy0", 5)),
        Probe("a new reader", lambda n: nth(size + n)),
    ]
    return Shape((event for n in range(size) for event in nth(n)), probes)


def inputs(site: Site, size: int) -> Shape:
    names = [f"in{n}" for n in range(size)]

    def whole(run: int, kind: str) -> list[Json]:
        return [site.event("gather", run, kind, run, names, ["out"])]

    probes = [
        Probe("lineage", site.lineage("out"), _GROWS),
        Probe("a heartbeat that names none", lambda n: [site.event("gather", 0, "RUNNING", n + 1)]),
        Probe("another such run", lambda n: whole(n + 1, "COMPLETE"), _GROWS),
    ]
    return Shape(whole(0, "START"), probes)


def columns(site: Site, size: int) -> Shape:
    names = [f"column_{n}" for n in range(size)]

    def wide(n: int) -> list[Json]:
        return [site.event("load", n, "COMPLETE", n, ["in"], [site.derived("out", "in", names)])]

    def narrow(n: int) -> list[Json]:
        written = site.derived("small", "out", names[:1])
        return [site.event("pick", n, "COMPLETE", n, ["out"], [written])]

    probes = [
        Probe("table lineage", site.lineage("out")),
        Probe("column lineage", site.lineage("out", column=names[1])),
        Probe("a run that reads one column", narrow),
        Probe("a rerun", lambda n: wide(n + 1), _GROWS),
    ]
    return Shape(wide(0), probes)


def temporary_tables(site: Site, size: int) -> Shape:
    def nth(n: int) -> list[Json]:
        dropped = site.table(f"tmp{n}", lifecycleStateChange={"lifecycleStateChange": "DROP"})
        return [
            site.event(
                "stage", n, "COMPLETE", 3 * n, ["in"], [site.derived(f"tmp{n}", "in", ["x"])]
            ),
            # A job of its own, or each night's edge would take the place of the last.
            site.event(
                f"merge{n}",
                n,
                "COMPLETE",
                3 * n + 1,
                [f"tmp{n}"],
                [site.derived("out", f"tmp{n}", ["x"])],
            ),
            site.event("clean", n, "COMPLETE", 3 * n + 2, (), [dropped]),
        ]

    probes = [
        Probe("lineage across them", site.lineage("out"), _GROWS),
        *site.questions(),
        Probe("one more, filled and dropped", lambda n: nth(size + n)),
    ]
    return Shape([site.tagged_source(), *(e for n in range(size) for e in nth(n))], probes)


def writers(site: Site, size: int) -> Shape:
    def nth(n: int) -> Json:
        return site.event(f"add{n}", 0, "COMPLETE", n, ["in"], [site.derived("out", "in", ["x"])])

    probes = [
        Probe("lineage", site.lineage("out"), 10),
        *site.questions(),
        Probe("one more", lambda n: [nth(size + n)]),
    ]
    return Shape([site.tagged_source(), *map(nth, range(size))], probes)


def diamonds(site: Site, size: int) -> Shape:
    def layer(n: int, run: int = 0) -> Json:
        above, below = ([f"{side}{each % size}" for side in "lr"] for each in (n, n + 1))
        return site.event(f"step{n}", run, "COMPLETE", run, above, below)

    probes = [
        Probe("lineage at depth 0", site.lineage("l0", 0), _GROWS),
        Probe("a rerun", lambda n: [layer(0, n + 1)]),
    ]
    return Shape(map(layer, range(size)), probes)


# With the smaller of the two sizes.
Builders = dict[str, tuple[Callable[[Site, int], Shape], int]]
SHAPES: Builders = {
    "heartbeats of a streaming run": (heartbeats, 5000),
    "failures of a job in a row": (failures, 500),
    "runs of a job": (runs, 5000),
    "runs under one parent": (siblings, 1000),
    "daily partitions of a table": (partitions, 10_000),
    "jobs that read one table": (readers, 1000),
    "inputs of one run": (inputs, 200),
    "columns with lineage": (columns, 200),
    "layers of diamonds, in a cycle": (diamonds, 30),
}
LONG_HISTORIES: Builders = {
    "jobs that write one table": (writers, 300),
    "dropped tables between two": (temporary_tables, 300),
}
