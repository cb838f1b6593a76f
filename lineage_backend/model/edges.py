"""The edges of a pair: those of its latest settled statement, plus those of every later one.

A partial run, and a sibling that is not the first, count here as not settled. Put another way, an
edge stands while the last statement to name it is not before the latest settled one.
`StandingEdges` keeps just that, so a new statement needs none of the pair's history.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial, reduce
from typing import Generic, NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from lineage_backend.core.times import END_OF_TIME
from lineage_backend.naming.names import MANUAL, DatasetName, JobName
from lineage_backend.openlineage.facets import ColumnEdge
from .order import Order, Stamp, Stamped
from .run_sql import PairQuery
from .statements import Edges, Pair, Revision, Statement

Edge = TypeVar("Edge", bound=Hashable)


class StandingEdges(Struct, Generic[Edge], frozen=True, array_like=True):
    """`layers` holds each edge once, under the last statement to name it; newest first."""

    settled: Stamp | None = None
    layers: tuple[Stamped[frozenset[Edge]], ...] = ()

    @property
    def last_seen(self) -> int | None:
        return self.layers[0].stamp.time if self.layers else None


class Retirement(NamedTuple):
    """What ends a pair's statements.

    That is a DROP that the output came back from, the job's deletion, or a view's new definition.
    For a query from a log, it is also a later one that has replaced all the output's rows.
    """

    output_dropped: Stamp | None = None
    job_deleted: int | None = None
    output_redefined: int | None = None
    output_replaced: int | None = None

    def covers(self, stamp: Stamp) -> bool:
        if self.output_dropped and stamp[:2] <= self.output_dropped[:2]:
            return True
        if self.output_redefined is not None and stamp.time < self.output_redefined:
            return True
        if self.output_replaced is not None and stamp.time < self.output_replaced:
            return True
        return self.job_deleted is not None and stamp.time <= self.job_deleted


class PairSummary(Struct, frozen=True, array_like=True):
    """Retired edges are kept, since a retirement can be taken back."""

    pair: Pair
    sources: StandingEdges[DatasetName] = StandingEdges()
    columns: StandingEdges[ColumnEdge] = StandingEdges()
    retirement: Retirement = Retirement()
    # The job that last stated an edge or a query, if the pair's job is only a name that it shares.
    latest_job: JobName | None = None
    # A query stands for as long as a source that its statement named would.
    queries: StandingEdges[PairQuery] = StandingEdges()

    @property
    def job(self) -> JobName | None:
        return self.latest_job or self.pair.job

    @property
    def sources_only_in_sql(self) -> set[DatasetName]:
        return {name for query in self._times(self.queries) for name in query.unlisted}

    @property
    def outlasts_drops(self) -> bool:
        """No run would state a person's edge again, or a routine's."""
        if self.pair.job and self.pair.job.namespace == MANUAL:
            return True
        return any(each.outlasts_drops for layer in self.queries.layers[:1] for each in layer.value)

    def retired_by(self, retirement: Retirement) -> "PairSummary":
        own = Retirement(job_deleted=retirement.job_deleted) if self.outlasts_drops else retirement
        if not any(each.is_logged for layer in self.queries.layers[:1] for each in layer.value):
            own = own._replace(output_replaced=None)
        return replace(self, retirement=own)

    def source_times(self) -> dict[DatasetName, int]:
        return self._times(self.sources)

    def column_edge_times(self) -> dict[ColumnEdge, int]:
        """A column edge shows only while its source table is a source of the pair."""
        sources = self.source_times()
        return {e: time for e, time in self._times(self.columns).items() if e.source in sources}

    def query_times(self) -> dict[PairQuery, int | None]:
        """Those of the latest statement have None, so that a rerun changes nothing."""
        latest = self.queries.last_seen
        return {q: None if t == latest else t for q, t in self._times(self.queries).items()}

    def standing(self) -> object:
        """Return a value that stays the same if only the time of the latest statement changes."""
        return [
            [
                (None if layer.stamp.time == standing.last_seen else layer.stamp.time, layer.value)
                for layer in standing.layers
                if not self.retirement.covers(layer.stamp)
            ]
            for standing in (self.sources, self.columns)
        ]

    def _times(self, standing: StandingEdges[Edge]) -> dict[Edge, int]:
        layers = (layer for layer in standing.layers if not self.retirement.covers(layer.stamp))
        return {edge: layer.stamp.time for layer in layers for edge in layer.value}


class HistoryQuery(NamedTuple):
    """Asks for a pair's statements up to `until`, from the last one that replaced its edges on.

    None of those before `since` is needed.
    """

    with_columns: bool
    since: int = -END_OF_TIME
    until: int = END_OF_TIME


class _Stated(Struct, Generic[Edge], frozen=True):
    stamp: Stamp
    settled: bool
    edges: frozenset[Edge]


def revised(
    summary: PairSummary,
    revisions: Sequence[Revision],
    order: Order,
    history: Callable[[HistoryQuery], Iterable[Statement]],
) -> PairSummary:
    """Apply revised statements to a pair.

    A revision can take something back: a completed run turns out to have failed. Only then is
    `history` asked for the pair's other statements.
    """
    pair, seen = summary.pair, [new for _, new in revisions]
    of_tables, of_columns = Edges(pair, False), Edges(pair, True)

    def sources(statement: Statement | None) -> _Stated[DatasetName] | None:
        if statement is None or not (lineage := statement.lineage.get(pair)):
            return None
        return _Stated(statement.stamp, statement.replaces(of_tables), lineage.sources)

    def columns(statement: Statement | None) -> _Stated[ColumnEdge] | None:
        if statement is None or not (lineage := statement.lineage.get(pair)) or not lineage.columns:
            return None
        return _Stated(statement.stamp, statement.replaces(of_columns), lineage.columns)

    def queries(statement: Statement | None) -> _Stated[PairQuery] | None:
        if statement is None or not (lineage := statement.lineage.get(pair)):
            return None
        return _Stated(statement.stamp, statement.replaces(of_tables), lineage.queries)

    def others(with_columns: bool, since: int, until: int) -> list[Statement]:
        seen.extend(found := list(history(HistoryQuery(with_columns, since, until))))
        return found

    tables = _revised_edges(summary.sources, sources, revisions, order, partial(others, False))
    of_sql = _revised_edges(summary.queries, queries, revisions, order, partial(others, False))
    job = pair.job
    # A query that reads no table, such as a date spine, states no edge.
    stamps = [each.stamp for each in tables.layers[:1]] + [each.stamp for each in of_sql.layers[:1]]
    if latest := order.last(stamps):
        job = next((s.job for s in seen if s.stamp == latest), summary.job)
    return PairSummary(
        pair,
        tables,
        _revised_edges(summary.columns, columns, revisions, order, partial(others, True)),
        summary.retirement,
        None if job == pair.job else job,
        of_sql,
    )


def folded(summary: PairSummary, statements: Iterable[Statement], order: Order) -> PairSummary:
    """Add statements that are new to the pair."""
    news = [Revision(None, statement) for statement in statements]
    return revised(summary, news, order, lambda _: ())


def _revised_edges(
    standing: StandingEdges[Edge],
    edges_of: Callable[[Statement | None], _Stated[Edge] | None],
    revisions: Sequence[Revision],
    order: Order,
    history: Callable[[int, int], Iterable[Statement]],
) -> StandingEdges[Edge]:
    def fold(
        start: StandingEdges[Edge], new: Iterable[_Stated[Edge] | None]
    ) -> StandingEdges[Edge]:
        return reduce(partial(_add, order), filter(None, new), start)

    changes = [(edges_of(old), edges_of(new)) for old, new in revisions]
    news = [new for _, new in changes if new]
    standing = fold(standing, news)
    open_changes = [(o, n) for o, n in changes if o and not _is_covered(o, n, standing, order)]
    if not open_changes:
        return standing
    since = max((new.stamp.time for new in news if new.settled), default=-END_OF_TIME)
    until = END_OF_TIME
    if standing.settled and all(new == replace(old, settled=False) for old, new in open_changes):
        # What stands still holds, and only what that statement had removed must be read again.
        news += [_Stated(layer.stamp, False, layer.value) for layer in standing.layers]
        until = standing.settled.time
    return fold(StandingEdges(), [*map(edges_of, history(since, until)), *news])


def _add(order: Order, edges: StandingEdges[Edge], stated: _Stated[Edge]) -> StandingEdges[Edge]:
    if edges.settled and order.before(stated.stamp, edges.settled):
        return edges
    newer = [layer for layer in edges.layers if order.before(stated.stamp, layer.stamp)]
    older = () if stated.settled else edges.layers[len(newer) :]
    layers = [
        *newer,
        Stamped(stated.stamp, stated.edges.difference(*(layer.value for layer in newer))),
        *(Stamped(layer.stamp, layer.value - stated.edges) for layer in older),
    ]
    settled = stated.stamp if stated.settled else edges.settled
    return StandingEdges(settled, tuple(layer for layer in layers if layer.value))


def _is_covered(
    old: _Stated[Edge], new: _Stated[Edge] | None, standing: StandingEdges[Edge], order: Order
) -> bool:
    """Tell whether the edges are what they would be without `old`."""
    if standing.settled and order.before(old.stamp, standing.settled):
        return True
    if new is None or order.before(new.stamp, old.stamp):
        return False
    return new.settled or (not old.settled and new.edges >= old.edges)
