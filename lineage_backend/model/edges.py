"""The edges of a pair: those of its latest settled statement, plus those of every later one.

Put another way, an edge stands while the last statement to name it is not before the latest
settled one. `StandingEdges` keeps just that, so a new statement needs none of the pair's history.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial, reduce
from typing import Generic, NamedTuple, TypeVar

from msgspec import Struct

from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.facets import ColumnEdge
from .order import Order, Stamp, Stamped
from .statements import Pair, Revision, Statement

Edge = TypeVar("Edge", bound=Hashable)


class StandingEdges(Struct, Generic[Edge], frozen=True, array_like=True):
    """`layers` holds each edge once, under the last statement to name it; newest first."""

    settled: Stamp | None = None
    layers: tuple[Stamped[frozenset[Edge]], ...] = ()

    @property
    def last_seen(self) -> int | None:
        return self.layers[0].stamp.time if self.layers else None


class Retirement(NamedTuple):
    """What ends a pair's statements: a DROP that the output came back from, the job's deletion."""

    output_dropped: Stamp | None = None
    job_deleted: int | None = None

    def covers(self, stamp: Stamp) -> bool:
        if self.output_dropped and stamp[:2] <= self.output_dropped[:2]:
            return True
        return self.job_deleted is not None and stamp.time <= self.job_deleted


class PairSummary(Struct, frozen=True, array_like=True):
    """Retired edges are kept, since a retirement can be taken back."""

    pair: Pair
    sources: StandingEdges[DatasetName] = StandingEdges()
    columns: StandingEdges[ColumnEdge] = StandingEdges()
    retirement: Retirement = Retirement()

    def source_times(self) -> dict[DatasetName, int]:
        return self._times(self.sources)

    def column_edge_times(self) -> dict[ColumnEdge, int]:
        """A column edge shows only while its source table is a source of the pair."""
        sources = self.source_times()
        return {e: time for e, time in self._times(self.columns).items() if e.source in sources}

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


class _Stated(Struct, Generic[Edge], frozen=True):
    stamp: Stamp
    settled: bool
    edges: frozenset[Edge]


def revised(
    summary: PairSummary,
    revisions: Sequence[Revision],
    retirement: Retirement,
    order: Order,
    history: Callable[[bool], Iterable[Statement]],
) -> PairSummary:
    """Apply revised statements to a pair.

    A revision can take something back: a completed run turns out to have failed. Only then is
    `history(with_columns)` asked for the pair's other statements, from its latest settled one on.
    """
    pair = summary.pair

    def sources(statement: Statement | None) -> _Stated[DatasetName] | None:
        if statement is None or pair not in statement.lineage:
            return None
        return _Stated(statement.stamp, statement.settled, statement.lineage[pair].sources)

    def columns(statement: Statement | None) -> _Stated[ColumnEdge] | None:
        if statement is None or not (lineage := statement.lineage.get(pair)) or not lineage.columns:
            return None
        return _Stated(statement.stamp, statement.settled, lineage.columns)

    return PairSummary(
        pair,
        _revised_edges(summary.sources, sources, revisions, order, lambda: history(False)),
        _revised_edges(summary.columns, columns, revisions, order, lambda: history(True)),
        retirement,
    )


def folded(summary: PairSummary, statements: Iterable[Statement], order: Order) -> PairSummary:
    """Add statements that are new to the pair."""
    news = [Revision(None, statement) for statement in statements]
    return revised(summary, news, summary.retirement, order, lambda _: ())


def _revised_edges(
    standing: StandingEdges[Edge],
    edges_of: Callable[[Statement | None], _Stated[Edge] | None],
    revisions: Sequence[Revision],
    order: Order,
    history: Callable[[], Iterable[Statement]],
) -> StandingEdges[Edge]:
    def fold(
        start: StandingEdges[Edge], new: Iterable[_Stated[Edge] | None]
    ) -> StandingEdges[Edge]:
        return reduce(partial(_add, order), filter(None, new), start)

    changes = [(edges_of(old), edges_of(new)) for old, new in revisions]
    standing = fold(standing, (new for _, new in changes))
    if all(old is None or _is_covered(old, new, standing, order) for old, new in changes):
        return standing
    return fold(StandingEdges(), [*map(edges_of, history()), *(new for _, new in changes)])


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
