"""What a dataset's summary keeps of recent events, so that `status` can pass over the healthy."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple
from zlib import crc32

from more_itertools import map_reduce
from msgspec import Struct

from lineage_backend.core.times import END_OF_TIME
from lineage_backend.openlineage.events import Event, EventDataset
from .checks import FAULTS_LAST
from .order import greater, latest_of_each
from .row_counts import MOST_CHANCE, is_erratic, odd_counts

_COUNTS_KEPT = 12
# Namespaces that share a group only cause a look in vain.
_GROUPS = 16
_OF_DATASET_EVENTS = -_GROUPS - 1
# These counts may not be exactly those that `why` compares, so they are judged less strictly.
_LENIENCE = 30


class Count(NamedTuple):
    """`run` and `job` are short digests."""

    time: int
    run: int
    job: int
    rows: float


class SeenSchema(NamedTuple):
    """Tools spell one schema differently, so each is compared only within its `group`.

    That stands for the job's namespace. It is negative for a definition, which is no run.
    """

    time: int
    digest: int
    group: int = 0
    columns: int = 0


class WarningSigns(Struct, frozen=True, array_like=True):
    """`written` and `read` have each group's last two schemas. All are the latest first.

    `failed_at` is of a run that was to write it.
    """

    failed_at: int | None = None
    counts: tuple[Count, ...] = ()
    written: tuple[SeenSchema, ...] = ()
    read: tuple[SeenSchema, ...] = ()

    def plus(self, other: "WarningSigns") -> "WarningSigns":
        counts = self.counts + other.counts
        return WarningSigns(
            greater(self.failed_at, other.failed_at),
            latest_of_each(counts, attrgetter("run"), _COUNTS_KEPT) if other.counts else counts,
            _latest_schemas(self.written, other.written),
            _latest_schemas(self.read, other.read),
        )

    @property
    def is_erratic(self) -> bool:
        return any(map(is_erratic, self._counts_by_job()))

    def has_written_schema(self, since: int) -> bool:
        """What readers say counts only while no writer gives a schema."""
        return bool(self.written) and self.written[0].time > since

    def schema_changes(self, since: int) -> list[tuple[SeenSchema, SeenSchema]]:
        """Return each as the old and the new. The runs that are compared begin at `since`."""
        read = () if self.has_written_schema(since) else self.read
        groups = (*_by_group(self.written), *_by_group(read))
        return [(own[1], own[0]) for own in groups if own[1:]]

    def has_failed_lately(self, written_at: int | None) -> bool:
        return self.failed_at is not None and self.failed_at >= (written_at or 0) - 2 * FAULTS_LAST

    def is_suspect(self, writes: Sequence[int], columns: int) -> bool:
        """It may be wrong to say yes. With one writer, it must not be wrong to say no.

        `writes` are the times of the last versions, the latest last. `columns` are all it has had.
        """
        first, written_at = (writes[0], writes[-1]) if writes else (-END_OF_TIME, 0)
        since = min(first, written_at - 2 * FAULTS_LAST)
        for old, new in self.schema_changes(first):
            # A definition may be sent only when it changes, so the old one can be of any age.
            changed_by = new.time if new.group == _OF_DATASET_EVENTS else old.time
            if changed_by >= since or (new.group < 0 and new.columns < columns):
                return True
        if self.has_failed_lately(written_at):
            # The count of a run that did not succeed could hide an odd one.
            counted = (each.time for each in self.counts if each.time >= first)
            if not writes or (self.failed_at or 0) >= written_at or set(counted) - set(writes):
                return True
        by_job = list(self._counts_by_job())
        if len(by_job) > 1:
            return any(
                not counts[-1] or len(set(counts)) != 1 or not counts[1:] for counts in by_job
            )
        return any(not c[-1] or odd_counts(c, 0, _LENIENCE * MOST_CHANCE) for c in by_job)

    def _counts_by_job(self) -> Iterable[list[float]]:
        return map_reduce(reversed(self.counts), attrgetter("job"), attrgetter("rows")).values()


NO_SIGNS = WarningSigns()


def signs_in(event: Event, given: EventDataset, *, is_output: bool, is_whole: bool) -> WarningSigns:
    """Its schema counts only if that `is_whole`."""
    counts: tuple[Count, ...] = ()
    if given.rows is not None:
        run, job = event.run_id or event.id, event.job.name.name if event.job else ""
        counts = (Count(event.time, crc32(run.encode()), crc32(job.encode()), float(given.rows)),)
    schemas: tuple[SeenSchema, ...] = ()
    if given.schema and is_whole:
        schema = given.schema
        schemas = (SeenSchema(event.time, schema.digest, _group(event), len(schema.columns)),)
    return WarningSigns(None, counts, schemas if is_output else (), () if is_output else schemas)


def _group(event: Event) -> int:
    if not event.job:
        return _OF_DATASET_EVENTS
    group = 1 + crc32(event.job.name.namespace.encode()) % _GROUPS
    return group if event.run else -group


def _latest_schemas(a: tuple[SeenSchema, ...], b: tuple[SeenSchema, ...]) -> tuple[SeenSchema, ...]:
    if not (a and b):
        return a or b
    if len(a) == len(b) == 1 and a[0][1:] == b[0][1:]:
        return max(a, b)
    kept = (
        each for own in _by_group(a + b) for each in latest_of_each(own, attrgetter("digest"), 2)
    )
    return tuple(sorted(kept, reverse=True))


def _by_group(schemas: Iterable[SeenSchema]) -> Iterable[list[SeenSchema]]:
    return map_reduce(schemas, attrgetter("group")).values()
