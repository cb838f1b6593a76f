"""The replies of `why`, `status`, `checks` and `unused`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from .common import DashboardReference, IsoTime, JobReference, NodeReference, RunReference
from .verdicts import Judged

# Of two symptoms of one dataset, the earlier here may explain the later.
FindingKind = Literal[
    "set_aside",
    "overdue_sync",
    "failing_webhook",
    "no_events",
    "did_not_exist",
    "no_writer",
    "dropped",
    "schema_change",
    "logic_change",
    "failed_run",
    "silent_run",
    "row_count",
    "failed_check",
    "check_warning",
    "skipped",
    "stale",
    "late",
    "deadline_at_risk",
    "missed_deadline",
]
State = Literal["broken", "unknown", "warning", "recovered"]
Outcome = Literal["passed", "failed", "no_result"]
CheckState = Literal["passing", "failing", "no_result", "retired"]


class Described(Struct, frozen=True):
    """It began at `time`. `run` is the latest to show it, and has only a time if none does."""

    kind: FindingKind
    state: State
    time: IsoTime
    message: str
    run: RunReference
    owners: list[str]


class Effect(Described, frozen=True):
    """`path` leads from the dataset to the root. What is of no one dataset is given the root."""

    dataset: NodeReference
    distance: int
    path: list[str]


class Finding(Effect, frozen=True):
    """`effects` are the findings that this one explains."""

    effects: list[Effect]


class Explanation(Judged, frozen=True):
    """`roots` has several for a job's name. Nothing is known of who writes those `unwatched`."""

    root: NodeReference
    roots: list[NodeReference]
    findings: list[Finding]
    checked: int
    unwatched: list[NodeReference]
    since: IsoTime
    truncated: bool


class Trouble(Described, frozen=True):
    """It has no `dataset` if it is of a job that writes none, or of the platform."""

    dataset: NodeReference | None


class NewNote(Struct, frozen=True, forbid_unknown_fields=True):
    """`cause` is its `id`. With neither a note nor a time, the last note is taken back."""

    cause: Annotated[str, Meta(min_length=1, max_length=100)]
    note: Annotated[str, Meta(max_length=2000)] = ""
    muted_until: str | None = None


class CauseNote(Struct, frozen=True):
    note: str
    muted_until: IsoTime | None
    time: IsoTime
    by: str | None


class Cause(Trouble, frozen=True):
    """`downstream` counts tables. It explains `effect_count` others, and lists the first."""

    downstream: int
    effect_count: int
    effects: list[Trouble]
    dashboards: list[DashboardReference]
    id: str
    note: CauseNote | None


class Status(Judged, frozen=True):
    causes: list[Cause]
    checked: int
    last_event: IsoTime | None
    truncated: bool


class CheckRun(Struct, frozen=True):
    """`actual` is what was measured. Of dbt's tests, that is how many rows fail."""

    outcome: Outcome
    actual: str | None
    expected: str | None
    by: RunReference


class Check(Struct, frozen=True):
    """`history` comes newest first."""

    name: str
    kind: str | None
    column: str | None
    severity: Literal["error", "warn"]
    state: CheckState
    since: IsoTime
    history: list[CheckRun]


class Checks(Struct, frozen=True):
    dataset: NodeReference
    checks: list[Check]


class UnusedTable(NodeReference, frozen=True):
    """Its `jobs` write nothing that is used, so they could be switched off."""

    owners: list[str]
    last_written: IsoTime
    last_read: IsoTime | None
    jobs: list[JobReference]


class StoppedJob(JobReference, frozen=True):
    owners: list[str]
    last_run: IsoTime


class UnusedColumns(NodeReference, frozen=True):
    """The table is read, and these columns of it are not."""

    owners: list[str]
    columns: list[str]


class QueryHistory(Struct, frozen=True):
    """The queries that are known of one namespace span this period."""

    namespace: str
    start: IsoTime
    end: IsoTime


class Unused(Judged, frozen=True):
    """`too_new` counts the tables that were first seen after `since`, and so are not judged.

    Of `dashboards` their tool says that nobody has viewed them for 30 days.
    """

    since: IsoTime
    tables: list[UnusedTable]
    stopped_jobs: list[StoppedJob]
    columns: list[UnusedColumns]
    history: list[QueryHistory]
    too_new: int
    dashboards: list[DashboardReference]


class TroubledDataset(Struct, frozen=True):
    """`causes` are of the dataset itself, or lie upstream of it."""

    key: str
    causes: list[Trouble]
