"""Reads the current edges, and what a reply shows about their nodes and jobs."""

from collections.abc import Iterable, Sequence
from typing import Any, Final, Literal, NamedTuple

from msgspec import Struct

from lineage_backend.naming.names import JobName
from .cypher_files import cypher_with_hops
from .database import Bulk
from .generations import Generation, View
from .lookup import JobStatus

Side = Literal["upstream", "downstream"]
SIDES: tuple[Side, Side] = ("upstream", "downstream")

# Each length of path is planned apart, so long ones share a plan; `limit` bounds their cost.
_LONGEST_PLANNED = 16
_ANY_LENGTH = 2**30
# Stands for a pair on the edges that databuilder loaded.
DATABUILDER: Final = "databuilder"


class PairEdge(Struct, frozen=True, gc=False):
    """One pair's edge. `seen` is None if the pair's latest statement names it."""

    pair: str
    seen: int | None
    indirect: bool | None
    retired: bool = False


# The edges from each node to each of its neighbours, on one side.
Adjacency = dict[str, dict[str, list[PairEdge]]]


class NodeName(Struct, frozen=True, gc=False):
    """Only a column has the last two; `dataset` is an id."""

    id: str
    table_key: str
    namespace: str
    name: str
    dropped: int | None
    dataset: str | None = None
    column: str | None = None


class EdgeFilter(NamedTuple):
    """What a walk sees. Datasets dropped by `hidden_until` are hidden, but for the one `shown`."""

    limit: int
    include_indirect: bool
    columns: bool
    hidden_until: int | None = None
    shown: str = ""
    events_only: bool = False
    since: int | None = None

    def is_recent(self, seen: int | None) -> bool:
        return self.since is None or (seen is not None and seen >= self.since)

    def hides(self, dataset: str, dropped: int) -> bool:
        is_gone = self.hidden_until is not None and dropped <= self.hidden_until
        return is_gone and dataset != self.shown


class PairStatus(Struct, frozen=True, gc=False):
    seen: int | None
    job: JobStatus | None


class Behind(Exception):
    """The question must first wait for the backlog."""


class Subgraph:
    """What has been read of the graph so far. Most walks need one round trip for all of it."""

    def __init__(self, view: View, edge_filter: EdgeFilter, unless_behind: bool = False) -> None:
        """With `unless_behind`, the first fetch finds nothing if any event is pending."""
        self._unless_behind = unless_behind
        self._view, self.edge_filter, self._columns = view, edge_filter, edge_filter.columns
        self.edges: dict[Side, Adjacency] = {side: {} for side in SIDES}
        self.names: dict[str, NodeName] = {}
        self.hidden: set[str] = set()
        self.statuses = {DATABUILDER: PairStatus(None, None)}
        # Whether `shown` is a location that a table has claimed.
        self.is_claimed = False
        self.has_loads_or_edits = True
        self.live: Generation | None = None

    def fetch(self, sides: Sequence[Side], starts: list[str], hops: int) -> None:
        """Read the edges out of `starts`; of one start, also those within `hops` (0: any)."""
        if len(starts) > 1:
            # Neo4j would walk from each start anew.
            hops = 1
        further = hops - 1 if 0 < hops <= _LONGEST_PLANNED else _ANY_LENGTH
        asked = Bulk(self.edge_filter._asdict(), starts=starts, unless_behind=self._unless_behind)
        self._unless_behind = False
        asked.update((side, side in sides) for side in SIDES)
        [[edges, nodes, pairs, owner, self.has_loads_or_edits, live]] = self._view.runner.run(
            cypher_with_hops("lineage/around", further), asked=asked
        )
        self.is_claimed, self.live = owner is not None, Generation(*live)
        self._add_names(nodes)
        for pair, seen, namespace, name, state, time in pairs:
            job = JobStatus(namespace, name, state, time) if namespace else None
            self.statuses[pair] = PairStatus(seen, job)
        for side, found in zip(SIDES, edges, strict=True):
            if side in sides:
                self._add_edges(self.edges[side], starts, found)

    def _add_names(self, rows: list[list[Any]]) -> None:
        for row in rows:
            name = NodeName(*row)
            # What a commit is adding or removing right now can read as nulls.
            if name.table_key and name.namespace is not None and (name.column or not self._columns):
                self._add_name(name)

    def _add_name(self, name: NodeName) -> None:
        self.names[name.id] = name
        if name.dropped is not None and self.edge_filter.hides(
            name.dataset or name.id, name.dropped
        ):
            self.hidden.add(name.id)

    def _is_recent(self, pair: str, seen: int | None) -> bool:
        status = self.statuses.get(pair)
        return self.edge_filter.is_recent(status.seen if seen is None and status else seen)

    def _add_edges(self, known: Adjacency, starts: list[str], rows: list[list[Any]]) -> None:
        names, any_age = self.names, self.edge_filter.since is None
        for node, listed in rows:
            out: dict[str, list[PairEdge]] = {}
            for other, pair, seen, indirect in listed:
                if pair and other in names and (any_age or self._is_recent(pair, seen)):
                    out.setdefault(other, []).append(PairEdge(pair, seen, indirect))
            known.setdefault(node, out)
        for start in starts:
            known.setdefault(start, {})


class EdgeWithoutColumns(NamedTuple):
    """A table edge with no column lineage. Its ends are keys."""

    source: str
    target: str
    job: JobName | None


def edges_without_columns(view: View, table_keys: Iterable[str]) -> list[EdgeWithoutColumns]:
    rows = view.run("lineage/list_edges_without_columns", ids=list(map(view.ids.key, table_keys)))
    return [
        EdgeWithoutColumns(source, target, JobName(*job) if job[0] else None)
        for source, target, *job in rows
    ]
