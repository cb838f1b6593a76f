"""How sure an answer is."""

from typing import Literal

from msgspec import Struct

from .common import JobReference, NodeReference

Verdict = Literal["yes", "no", "cannot_tell"]
DoubtKind = Literal[
    "unread_sql",
    "set_aside",
    "column_lineage",
    "earlier_rows",
    "unknown_state",
    "not_compared",
    "unfinished_graph",
    "truncated",
    "stale_source",
    "may_not_run",
    "some_runs",
    "dropped_output",
    "other_name",
    "not_judged",
]


class Doubt(Struct, frozen=True):
    """Something that the service has not seen, and in `remedy` what would settle it."""

    kind: DoubtKind
    reason: str
    remedy: str
    dataset: NodeReference | None = None
    job: JobReference | None = None


class Judged(Struct, frozen=True, kw_only=True):
    """It is `yes` if something is found for certain, and `no` only if there is no doubt."""

    verdict: Verdict = "cannot_tell"
    doubts: list[Doubt] = []
