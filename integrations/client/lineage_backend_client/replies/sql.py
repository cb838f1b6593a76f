"""The coverage of column lineage, and what changed SQL would break."""

from typing import Any, Literal

from msgspec import Struct

from .changes import Affected, LogicDifference
from .common import FullName, IsoTime, JobReference, NodeReference
from .verdicts import Judged

# A change has the first of these that fits.
ChangeKind = Literal["breaking", "new", "type", "rows", "values", "removals", "additions", "none"]
RemovalKind = Literal["removed", "no_longer_written"]


class SqlRemoval(Struct, frozen=True):
    """A column, or a whole table, that the SQL of `by` takes away."""

    target: NodeReference
    change: RemovalKind
    by: str
    affected: list[Affected]


class Unread(Struct, frozen=True):
    name: str
    reason: str


class SqlChange(Struct, frozen=True):
    """One rewritten table. `reaches` has what gets other values or rows, or would not be built."""

    table: NodeReference
    file: str
    kind: ChangeKind
    added: list[str]
    removed: list[str]
    differences: list[LogicDifference]
    # What can change in it, also through other changes above it.
    values: list[str]
    rows: bool
    reaches: list[Affected]
    link: str | None


class Failure(Struct, frozen=True):
    """A job, a test or a setting that would no longer run. It builds the `table`, or checks it."""

    name: str
    file: str | None
    table: NodeReference
    reason: str


class TaggedCopy(Struct, frozen=True):
    """A table that has none of the tag's values would get those of `source`."""

    tag: str
    source: NodeReference
    target: NodeReference


class SqlCheck(Judged, frozen=True):
    """`compared` counts the written tables that the graph has, and `new` names the others.

    `select` has the dbt nodes to build. The verdict is on what would break.
    """

    removed: list[SqlRemoval]
    not_understood: list[Unread]
    compared: int
    new: list[str]
    truncated: bool
    changes: list[SqlChange]
    failures: list[Failure]
    tagged: list[TaggedCopy]
    select: list[str]
    tell: list[str]


class UnreadStatement(Struct, frozen=True):
    """`line` is of the job's SQL, and is absent if none of that is understood."""

    line: int | None
    reason: str


class JobGap(Struct, frozen=True):
    """The SQL of one that is `incomplete` is understood, if it has any."""

    job: JobReference
    kind: Literal["not_understood", "incomplete"]
    reason: str
    statements: list[UnreadStatement] = []


class Coverage(Struct, frozen=True):
    """`jobs` are those with edges, or with SQL that was not understood. `share` is of them."""

    jobs: int
    complete: int
    share: float | None
    with_sql: int
    not_understood: int
    gaps: list[JobGap]
    truncated: bool


class LoadedJob(Struct, frozen=True):
    """`retired_at` is when `load` last found that its SQL had left the file at `path`."""

    name: str
    path: str
    updated_at: IsoTime
    deleted: bool
    retired_at: IsoTime | None


class LoadedJobs(Struct, frozen=True):
    jobs: list[LoadedJob]


class DbtJob(Struct, frozen=True):
    """A job of a dbt project. `run_id` is that of its run in the invocation asked about."""

    namespace: str
    name: str
    kind: str
    outputs: list[FullName]
    runs: int
    updated_at: IsoTime
    run_id: str | None


class DbtLoad(Struct, frozen=True):
    """What `load` has saved of a manifest, for one of the places where the project is built."""

    job: JobReference
    updated_at: IsoTime
    saved: Any


class DbtProject(Struct, frozen=True):
    jobs: list[DbtJob]
    loads: list[DbtLoad]
