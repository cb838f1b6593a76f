"""What a dataset's summary keeps of recent events, so that `status` can pass over the healthy."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple, TypeVar
from zlib import crc32

from msgspec import Struct

from lineage_backend.core.times import DAY
from lineage_backend.openlineage.events import Event, EventDataset, EventType
from lineage_backend.openlineage.facets import SCHEMA
from .order import greater
from .row_counts import MOST_CHANCE, is_erratic, odd_counts

_COUNTS_KEPT = 12
# A fault counts for this long after others have begun to write over it.
FAULTS_LAST = 7 * DAY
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

    `failed_at` is of a check, and `run_failed_at` of a run that was to write it.
    """

    failed_at: int | None = None
    counts: tuple[Count, ...] = ()
    written: tuple[SeenSchema, ...] = ()
    read: tuple[SeenSchema, ...] = ()
    run_failed_at: int | None = None

    def plus(self, other: "WarningSigns") -> "WarningSigns":
        return WarningSigns(
            greater(self.failed_at, other.failed_at),
            _latest(self.counts, other.counts, _COUNTS_KEPT),
            _latest(self.written, other.written, 2),
            _latest(self.read, other.read, 2),
            greater(self.run_failed_at, other.run_failed_at),
        )

    @property
    def is_erratic(self) -> bool:
        return any(map(is_erratic, self._counts_by_job()))

    def is_suspect(self, written_at: int | None) -> bool:
        """It may be wrong to say yes, and must not be wrong to say no."""
        since = (written_at or 0) - 2 * FAULTS_LAST
        changes = (each[1].time for each in (self.written, self.read) if each[1:])
        times = self.failed_at, self.run_failed_at, *changes
        if any(time is not None and time >= since for time in times):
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
    has_check_failed = given.has_unpassed_check or (event.run and event.run.has_unpassed_check)
    has_run_failed = is_output and event.type in (EventType.FAIL, EventType.ABORT)
    counts: tuple[Count, ...] = ()
    if given.rows is not None:
        run, job = event.run_id or event.id, event.job.name.name if event.job else ""
        counts = (Count(event.time, crc32(run.encode()), crc32(job.encode()), float(given.rows)),)
    schemas = (SeenSchema(event.time, given.facet_digests[SCHEMA.name]),) if given.schema else ()
    return WarningSigns(
        failed_at=event.time if has_check_failed else None,
        counts=counts,
        written=schemas if is_output else (),
        read=() if is_output else schemas,
        run_failed_at=event.time if has_run_failed else None,
    )


def _latest(a: tuple[_Seen, ...], b: tuple[_Seen, ...], most: int) -> tuple[_Seen, ...]:
    """Keep one of each run or schema, which is the second field."""
    if not (a and b):
        return a or b
    each_once: dict[Hashable, _Seen] = {each[1]: each for each in sorted(a + b)}
    return tuple(sorted(each_once.values(), reverse=True)[:most])
