"""Tables that are older than their inputs, or were not updated as usual."""

from collections.abc import Iterator

from lineage_backend.analysis.why.checks import ReferenceTimes, Symptom, UpstreamDataset, duration
from lineage_backend.analysis.why.thresholds import longest_gap
from lineage_backend.model.statements import RUNNING

_LATE = 1.5
_SLACK = 1.1


def staleness(dataset: UpstreamDataset, times: ReferenceTimes) -> Iterator[Symptom]:
    """A table may lag behind its inputs while its job runs, and until its usual turn."""
    write_times = [each.stamp.time for each in dataset.writes]
    is_running = any(runs[-1].statement.state == RUNNING for runs in dataset.runs if runs)
    if (
        not write_times
        or is_running
        or times.now <= write_times[-1] + _SLACK * (longest_gap(write_times) or 0)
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
    write_times = [each.stamp.time for each in writes]
    if not writes or writes[-1].streaming:
        return
    last, gap = write_times[-1], longest_gap(write_times)
    if gap and times.latest - last > _LATE * gap:
        message = f"It has had no update for {duration(times.latest - last)}"
        yield Symptom(
            "late", last + gap, writes[-1], f"{message}; at most {duration(gap)} is usual."
        )
    elif gap and max(dataset.read_at, default=last) > last + gap:
        message = f"It missed its update, usual within {duration(gap)}, and was read without it."
        yield Symptom("late", last + gap, writes[-1], message)
    elif (gap := longest_gap(write_times[:-1])) and last > max(
        write_times[-2] + _LATE * gap, times.since
    ):
        message = f"Its update came after {duration(last - write_times[-2])}"
        yield Symptom(
            "late",
            write_times[-2] + gap,
            writes[-1],
            f"{message}; at most {duration(gap)} is usual.",
        )
