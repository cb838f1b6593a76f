"""What is known of a dataset's recent past, and the symptoms that are found in it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from hashlib import blake2b
from operator import attrgetter
from typing import NamedTuple

from more_itertools import map_reduce

from lineage_backend.core.times import DAY, MINUTE, SECOND
from lineage_backend.lineage.graph import GraphNode
from lineage_backend.model.checks import CheckName, Standing
from lineage_backend.model.schedules import Schedule
from lineage_backend.model.statements import Statement
from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.facets import DROP
from lineage_backend_client.replies.health import FindingKind, State
from ..observations import Observation

_UNITS = (("day", DAY), ("hour", 60 * MINUTE), ("minute", MINUTE), ("second", SECOND))
_LISTED = 5
# One fault can turn from one of these kinds into the other.
_SAME_FAULT = {"silent_run": "failed_run", "stale": "late"}


class Symptom(NamedTuple):
    """It began at `time`, and `statement` is the latest to show it.

    `subject` tells symptoms of one kind apart: a check's kind, or a change's words. A schema change
    has the `columns` that it removed or retyped, each with whether it is gone.
    """

    kind: FindingKind
    time: int
    statement: Statement | None
    message: str
    state: State = "broken"
    subject: str = ""
    columns: tuple[tuple[str, bool], ...] = ()


class ReferenceTimes(NamedTuple):
    """`now` is the wall clock, `latest` the last event's time; changes count after `since`."""

    now: int
    latest: int
    since: int
    silent_before: int


@dataclass
class RecentPast:
    """Of one dataset. `runs` has the last few of each job that writes it, oldest first.

    Of one that screening finds calm, `seen` and `runs` have only what a symptom must name.
    """

    node: GraphNode
    # Each with the time of its last write that was no stream's.
    inputs: dict[GraphNode, int | None] = field(default_factory=dict)
    # When each edge out of it was last confirmed.
    read_at: list[int] = field(default_factory=list)
    # Enough of the latest to show its schedule.
    write_times: list[int] = field(default_factory=list)
    # A stream has none, nor a table whose jobs have all been deleted.
    schedule: Schedule | None = None
    # How many of its jobs report row counts that vary widely.
    erratic: int = 0
    is_view: bool = False
    is_passed_through: bool = False
    has_writers: bool = False
    has_runs: bool = False
    # Those that fail, or are still to be run.
    checks: list[tuple[CheckName, Standing]] = field(default_factory=list)
    seen: list[Observation] = field(default_factory=list)
    runs: list[list[Statement]] = field(default_factory=list)

    @property
    def name(self) -> DatasetName:
        return self.node.dataset

    @property
    def versions(self) -> list[Statement]:
        name = self.name
        return [each.statement for each in self.seen if name in each.statement.versions]

    @property
    def writes(self) -> list[Statement]:
        name = self.name
        return [each for each in self.versions if each.versions[name] != DROP]


@dataclass
class DatasetSymptom:
    """A symptom of a dataset, or with None of a job or of the platform.

    `downstream` has the keys of the tables that it may affect.
    """

    symptom: Symptom
    dataset: RecentPast | None
    downstream: Collection[str] = ()
    effects: list["DatasetSymptom"] = field(default_factory=list)
    # The effects that are the same outage, and whose owners are this one's too.
    peers: list["DatasetSymptom"] = field(default_factory=list)

    @property
    def key(self) -> str:
        return self.dataset.node.key if self.dataset else ""

    @property
    def with_effects(self) -> list["DatasetSymptom"]:
        return [self, *self.effects]

    @property
    def affected(self) -> set[str]:
        """The keys of its own table, and of those below it."""
        return {*self.downstream, *(each.key for each in self.with_effects if each.dataset)}

    @property
    def identity(self) -> tuple[str, ...]:
        """It stays the same for as long as the fault does."""
        kind, run = _SAME_FAULT.get(self.symptom.kind, self.symptom.kind), self.symptom.statement
        job = run.shared_job if run and kind == "failed_run" else None
        place = self.dataset.name if self.dataset else None
        return kind, *(place or ()), *(job or ()), self.symptom.subject

    @property
    def id(self) -> str:
        return blake2b(repr(self.identity).encode(), digest_size=6).hexdigest()

    def take_in(self, other: "DatasetSymptom") -> None:
        self.downstream = {*self.downstream, *other.downstream, *filter(None, [other.key])} - {
            self.key
        }
        self.effects += other.with_effects
        self.peers += [other, *other.peers]
        other.effects, other.peers = [], []


def by_shared_job(runs: Iterable[Statement]) -> list[list[Statement]]:
    """A job's success mends a failure that it had under another name."""
    by_job = map_reduce(runs, attrgetter("shared_job"))
    return [sorted(own, key=attrgetter("stamp")) for own in by_job.values()]


def duration(time: int) -> str:
    name, size = next((unit for unit in _UNITS if time >= 2 * unit[1]), _UNITS[-1])
    return f"{(count := round(time / size)):,} {name}{'' if count == 1 else 's'}"


def some(texts: list[str]) -> str:
    more = [f"and {len(texts) - _LISTED} more"] if texts[_LISTED:] else []
    return ", ".join(texts[:_LISTED] + more)
