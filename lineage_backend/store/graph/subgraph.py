"""Reads the current edges, and what a reply shows about their nodes and jobs."""

from collections.abc import Sequence
from typing import Any, Final, Literal, NamedTuple

from msgspec import Struct

from ..catalog.lookup import JobStatus
from ..connection.cypher_files import cypher_with_hops
from ..connection.generations import Generation, View
from . import corrections
from .hidden_edges import HiddenEdges

Side = Literal["upstream", "downstream"]
SIDES: tuple[Side, Side] = ("upstream", "downstream")

# Each length of path is planned apart, so long ones share a plan; `limit` bounds their cost.
_LONGEST_PLANNED = 16
_ANY_LENGTH = 2**30
# Stands for a pair on the edges that databuilder loaded.
DATABUILDER: Final = "databuilder"


class PairEdge(Struct, frozen=True, gc=False):
    """One pair's edge. `seen` is None if the pair's latest statement names it.

    `sql` is None unless it is from SQL. It is then the expression, or empty if there is none.
    """

    pair: str
    seen: int | None
    indirect: bool | None = None
    sql: str | None = None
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
    # For a walk that asks only what is reached: a nested field follows its parent's edges, and a
    # parent those of its fields; of a query's filters, only the first to be met has edges.
    finds_reach: bool = False
    without_pairs: tuple[str, ...] = ()

    def is_recent(self, seen: int | None) -> bool:
        return self.since is None or (seen is not None and seen >= self.since)

    def hides(self, dataset: str, dropped: int) -> bool:
        is_gone = self.hidden_until is not None and dropped <= self.hidden_until
        return is_gone and dataset != self.shown


class PairStatus(Struct, frozen=True, gc=False):
    seen: int | None
    job: JobStatus | None
    # Between columns, the time of its SQL. Between tables, the ids of the sources only in that.
    sql: int | list[str] | None = None

    def seen_of(self, edge: PairEdge) -> int | None:
        if edge.seen is not None:
            return edge.seen
        return self.sql if edge.sql is not None and isinstance(self.sql, int) else self.seen


class Behind(Exception):
    """The question must first wait for the backlog."""


class Subgraph:
    """What has been read of the graph so far. Most walks need one round trip for all of it."""

    def __init__(self, view: View, edge_filter: EdgeFilter, unless_behind: bool = False) -> None:
        """With `unless_behind`, the first fetch finds nothing if any event is pending."""
        self._unless_behind, self.guard = unless_behind, view.guard
        self._view, self.edge_filter, self._columns = view, edge_filter, edge_filter.columns
        self.edges: dict[Side, Adjacency] = {side: {} for side in SIDES}
        self.names: dict[str, NodeName] = {}
        self.hidden: set[str] = set()
        self.hidden_edges = HiddenEdges(view.ids)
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
        asked = dict(self.edge_filter._asdict(), starts=starts, unless_behind=self._unless_behind)
        self._unless_behind = False
        asked.update(
            ((side, side in sides) for side in SIDES), hidden_edges=corrections.HIDDEN_EDGES
        )
        [[edges, nodes, pairs, owner, self.has_loads_or_edits, live, hidden]] = (
            self._view.runner.run(cypher_with_hops("lineage/around", further), asked=asked)
        )
        self.is_claimed, self.live = owner is not None, Generation(*live)
        self._view.hidden_edits, self.hidden_edges = hidden, HiddenEdges(self._view.ids, hidden)
        self._add_names(nodes)
        for pair, seen, sql, namespace, name, state, time in pairs:
            job = JobStatus(namespace, name, state, time) if namespace else None
            self.statuses[pair] = PairStatus(seen, job, sql)
        for side, found in zip(SIDES, edges, strict=True):
            if side in sides:
                self._add_edges(side, starts, found)

    def _shown(
        self, side: Side, node: str, out: dict[str, list[PairEdge]]
    ) -> dict[str, list[PairEdge]]:
        """Hiding an edge between two tables also hides those between their columns."""
        if not (self.hidden_edges and node in self.names):
            return out
        own, order = self.names[node].dataset or node, -1 if side == "upstream" else 1
        ends = {far: (own, self.names[far].dataset or far)[::order] for far in out}
        return {far: edges for far, edges in out.items() if not self.hidden_edges.hides(*ends[far])}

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

    def _is_wanted(self, edge: PairEdge) -> bool:
        status = self.statuses.get(edge.pair)
        is_recent = self.edge_filter.is_recent(status.seen_of(edge) if status else edge.seen)
        return is_recent and edge.pair not in self.edge_filter.without_pairs

    def _add_edges(self, side: Side, starts: list[str], rows: list[list[Any]]) -> None:
        names, known, is_upstream = self.names, self.edges[side], side == "upstream"
        wants_all = self.edge_filter.since is None and not self.edge_filter.without_pairs
        only_in_sql = {p: s.sql for p, s in self.statuses.items() if isinstance(s.sql, list)}
        for node, listed in rows:
            out: dict[str, list[PairEdge]] = {}
            for other, pair, seen, details in listed:
                if pair in only_in_sql and (other if is_upstream else node) in only_in_sql[pair]:
                    details = None, ""
                edge = PairEdge(pair, seen, *details) if details else PairEdge(pair, seen)
                if pair and other in names and (wants_all or self._is_wanted(edge)):
                    out.setdefault(other, []).append(edge)
            known.setdefault(node, self._shown(side, node, out))
        for start in starts:
            known.setdefault(start, {})
