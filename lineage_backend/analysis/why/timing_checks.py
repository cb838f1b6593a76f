"""Tables that are older than their inputs, or were not updated as usual."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from lineage_backend.model.statements import RUNNING
from .checks import LEAST_HISTORY, ReferenceTimes, Symptom, UpstreamDataset, duration

_LATE = 1.5
_SLACK = 1.1


def staleness(dataset: UpstreamDataset, times: ReferenceTimes) -> Iterator[Symptom]:
    """A table may lag behind its inputs while its job runs, and until its usual turn."""
    write_times = [each.stamp.time for each in dataset.writes]
    is_running = any(runs[-1].statement.state == RUNNING for runs in dataset.runs if runs)
    if (
        not write_times
        or is_running
        or times.now <= write_times[-1] + _SLACK * (_longest_gap(write_times) or 0)
    ):
        return
    missed = [
        (write.stamp, source.name.name, write)
        for source in dataset.inputs
        for write in source.writes
        if write.stamp.time > write_times[-1] and not write.streaming
    ]
    if missed:
        stamp, name, write = min(missed, key=lambda each: each[:2])
        lead = duration(stamp.time - write_times[-1])
        yield Symptom(
            "stale", stamp.time, write, f"It is older than its input {name}, written {lead} later."
        )


def lateness(dataset: UpstreamDataset, times: ReferenceTimes) -> Iterator[Symptom]:
    writes = dataset.writes
    if not writes or writes[-1].streaming:
        return
    *earlier, last = (each.stamp.time for each in writes)
    if (gap := _longest_gap([*earlier, last])) and times.latest - last > _LATE * gap:
        message = f"It has had no update for {duration(times.latest - last)}; {_usual(gap)}"
        yield Symptom("late", last + gap, writes[-1], message)
    elif gap and max(dataset.read_at, default=last) > last + gap:
        message = f"It missed its update, usual within {duration(gap)}, and was read without it."
        yield Symptom("late", last + gap, writes[-1], message)
    elif (gap := _longest_gap(earlier)) and last > max(earlier[-1] + _LATE * gap, times.since):
        message = f"Its update came after {duration(last - earlier[-1])}; {_usual(gap)}"
        yield Symptom("late", earlier[-1] + gap, writes[-1], message)


def _usual(gap: int) -> str:
    return f"at most {duration(gap)} is usual."


def _longest_gap(write_times: Sequence[int]) -> int | None:
    """The longest, and not the median, so that a job that rests at weekends is not late."""
    gaps = [later - earlier for earlier, later in pairwise(write_times)]
    return max(gaps) or None if len(write_times) >= LEAST_HISTORY else None
