"""What a dataset's summary keeps of recent events, so that `status` can pass over the healthy."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar
from zlib import crc32

from msgspec import Struct

from lineage_backend.openlineage.events import Event, EventDataset, EventType
from lineage_backend.openlineage.facets import SCHEMA
from .checks import FAULTS_LAST
from .order import greater
from .row_counts import MOST_CHANCE, is_erratic, odd_counts

_COUNTS_KEPT = 12
# These counts may not be exactly those that `why` compares, so they are judged less strictly.
_LENIENCE = 30


class Count(NamedTuple):
    """`run` and `job` are short digests."""

    time: int
    run: int
    job: int
    rows: float


class SeenSchema(NamedTuple):
    time: int
    digest: int


class WarningSigns(Struct, frozen=True, array_like=True):
    """`written` and `read` have the last two different schemas. All are the latest first.

    `failed_at` is of a run that was to write it.
    """

    failed_at: int | None = None
    counts: tuple[Count, ...] = ()
    written: tuple[SeenSchema, ...] = ()
    read: tuple[SeenSchema, ...] = ()

    def plus(self, other: "WarningSigns") -> "WarningSigns":
        return WarningSigns(
            greater(self.failed_at, other.failed_at),
            _latest(self.counts, other.counts, _COUNTS_KEPT),
            _latest(self.written, other.written, 2),
            _latest(self.read, other.read, 2),
        )

    @property
    def is_erratic(self) -> bool:
        return any(map(is_erratic, self._counts_by_job()))

    def has_failed_lately(self, written_at: int | None) -> bool:
        return self.failed_at is not None and self.failed_at >= (written_at or 0) - 2 * FAULTS_LAST

    def is_suspect(self, writes: Sequence[int]) -> bool:
        """It may be wrong to say yes. With one writer, it must not be wrong to say no.

        `writes` are the times of the last versions, the latest last.
        """
        written_at = writes[-1] if writes else 0
        changes = (each[1].time for each in (self.written, self.read) if each[1:])
        if any(time >= written_at - 2 * FAULTS_LAST for time in changes):
            return True
        if self.has_failed_lately(written_at):
            # The count of a run that did not succeed could hide an odd one.
            counted = (each.time for each in self.counts if writes and each.time >= writes[0])
            if not writes or (self.failed_at or 0) >= written_at or set(counted) - set(writes):
                return True
        by_job = list(self._counts_by_job())
        if len(by_job) > 1:
            return any(
                not counts[-1] or len(set(counts)) != 1 or not counts[1:] for counts in by_job
            )
        return any(not c[-1] or odd_counts(c, 0, _LENIENCE * MOST_CHANCE) for c in by_job)

    def _counts_by_job(self) -> Iterable[list[float]]:
        found = defaultdict(list)
        for count in reversed(self.counts):
            found[count.job].append(count.rows)
        return found.values()


NO_SIGNS = WarningSigns()
_Seen = TypeVar("_Seen", Count, SeenSchema)


def signs_in(event: Event, given: EventDataset, *, is_output: bool) -> WarningSigns:
    has_run_failed = is_output and event.type in (EventType.FAIL, EventType.ABORT)
    counts: tuple[Count, ...] = ()
    if given.rows is not None:
        run, job = event.run_id or event.id, event.job.name.name if event.job else ""
        counts = (Count(event.time, crc32(run.encode()), crc32(job.encode()), float(given.rows)),)
    schemas = (SeenSchema(event.time, given.facet_digests[SCHEMA.name]),) if given.schema else ()
    return WarningSigns(
        failed_at=event.time if has_run_failed else None,
        counts=counts,
        written=schemas if is_output else (),
        read=() if is_output else schemas,
    )


def _latest(a: tuple[_Seen, ...], b: tuple[_Seen, ...], most: int) -> tuple[_Seen, ...]:
    """Keep one of each run or schema, which is the second field."""
    if not (a and b):
        return a or b
    each_once: dict[Hashable, _Seen] = {each[1]: each for each in sorted(a + b)}
    return tuple(sorted(each_once.values(), reverse=True)[:most])
