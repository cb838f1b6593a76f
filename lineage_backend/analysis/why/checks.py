"""What the checks are given, and what they return."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from lineage_backend.catalog.runs import Run
from lineage_backend.core.times import DAY, MINUTE, SECOND
from lineage_backend.model.statements import Statement
from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.facets import DROP
from ..observations import Observation

FindingKind = Literal[
    "failed_run",
    "silent_run",
    "failed_check",
    "schema_change",
    "dropped",
    "row_count",
    "late",
    "stale",
]
# A check needs this many earlier runs to know what is usual.
LEAST_HISTORY = 3
_UNITS = (("day", DAY), ("hour", 60 * MINUTE), ("minute", MINUTE), ("second", SECOND))


class Symptom(NamedTuple):
    kind: FindingKind
    time: int
    statement: Statement
    message: str


class ReferenceTimes(NamedTuple):
    """`now` is the wall clock, `latest` the last event's time; changes count after `since`."""

    now: int
    latest: int
    since: int
    silent_before: int


@dataclass
class UpstreamDataset:
    """A dataset upstream. `runs` has the last few of each job that writes it, oldest first."""

    name: DatasetName
    seen: list[Observation]
    runs: list[list[Run]]
    deleted: bool
    is_passed_through: bool
    inputs: list["UpstreamDataset"]
    # When each edge out of it, on the way to the root, was last confirmed.
    read_at: list[int]

    @cached_property
    def versions(self) -> list[Statement]:
        return [each.statement for each in self.seen if self.name in each.statement.versions]

    @cached_property
    def writes(self) -> list[Statement]:
        return [each for each in self.versions if each.versions[self.name] != DROP]

    def has_outlived(self, time: int) -> bool:
        """A fault that others have written over for more than a day is taken as mended."""
        return bool(self.writes) and self.writes[-1].stamp.time > time + DAY


def duration(time: int) -> str:
    name, size = next((unit for unit in _UNITS if time >= 2 * unit[1]), _UNITS[-1])
    return f"{(count := round(time / size)):,} {name}{'' if count == 1 else 's'}"
