"""The replies of `impact`, `diff` and `tagged`."""

from typing import Literal, get_args

from msgspec import Struct

from .common import DashboardReference, IsoTime, JobReference, NodeReference, RunReference
from .verdicts import Judged

AffectedKind = Literal["dataset", "column", "job", "metric", "dashboard", "feature", "user"]
ColumnState = Literal["present", "gone", "not_known"]
DiffKind = Literal["dataset", "column", "edge", "column_edge", "logic", "reader"]


class Affected(Struct, frozen=True):
    """It is not `certain` past a gap in column lineage, which `reason` names.

    `columns` are of a dataset. A `test` checks one table alone, or holds the rows that fail that.
    What is `dormant` has stopped running. A `user` has run so many `queries` that are affected.
    """

    kind: AffectedKind
    key: str | None
    namespace: str
    name: str
    column: str | None
    certain: bool
    distance: int
    owners: list[str]
    last_used: IsoTime | None
    path: list[str]
    columns: list[str] = []
    reason: str | None = None
    test: bool = False
    dormant: bool = False
    queries: int | None = None
    # Of a dashboard.
    charts: list[str] = []
    url: str | None = None

    @property
    def rank(self) -> tuple[bool, int, int, str, str]:
        kind = get_args(AffectedKind).index(self.kind)
        return not self.certain, self.distance, kind, self.key or self.name, self.namespace


class Changed(NodeReference, frozen=True):
    """A column is `gone` if the table's schema lacks it, and `not_known` if a partial one does."""

    column_state: ColumnState | None


class Impact(Judged, frozen=True):
    """`root` is the first of `roots`. `left_out` counts the rows that the filters took away."""

    root: NodeReference
    roots: list[Changed]
    affected: list[Affected]
    left_out: int
    truncated: bool
    # The owners and the users among the rows.
    tell: list[str]


class LogicDifference(Struct, frozen=True):
    """The expressions or the clauses that differ. With no `column`, they decide the rows."""

    column: str | None
    before: str
    after: str
    is_retyped: bool


class DiffEntry(Struct, frozen=True):
    """Only an edge has a `source`, only a column has types, and only logic has its SQL."""

    kind: DiffKind
    change: Literal["added", "removed", "retyped", "changed"]
    target: NodeReference
    by: RunReference
    source: NodeReference | None = None
    indirect: bool = False
    type_before: str | None = None
    type_after: str | None = None
    before: str | None = None
    after: str | None = None


class Diff(Struct, frozen=True):
    root: NodeReference
    start: IsoTime
    end: IsoTime
    changes: list[DiffEntry]
    truncated: bool


class TaggedNode(NodeReference, frozen=True):
    """`tags` are those at the start of its path, each with its value."""

    distance: int
    path: list[str]
    tags: list[str]
    reason: str | None


class Export(JobReference, frozen=True):
    """A job that reads tagged values and names no output. With a `reason`, it only may."""

    path: list[str]
    tags: list[str]
    reason: str | None


class BlindSpot(Struct, frozen=True):
    kind: Literal["dataset", "job"]
    key: str | None
    namespace: str
    name: str
    reason: str


class Tagged(Judged, frozen=True):
    """`tables` are tagged as a whole, the values stop at `masked`, and `unknown` may carry them.

    `blind_spots` has the first few of `blind_spot_count`. `dashboards` show the values.
    """

    tag: str
    tables: list[TaggedNode]
    columns: list[TaggedNode]
    masked: list[TaggedNode]
    unknown: list[TaggedNode]
    exports: list[Export]
    blind_spots: list[BlindSpot]
    blind_spot_count: int
    dashboards: list[DashboardReference]
    possible_dashboards: list[DashboardReference]
    truncated: bool
