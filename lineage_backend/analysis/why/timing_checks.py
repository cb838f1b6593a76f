"""Tables that are older than their inputs, or were not updated as usual."""

from collections.abc import Iterator

from lineage_backend.analysis.why.checks import ReferenceTimes, Symptom, UpstreamDataset, duration
from lineage_backend.analysis.why.thresholds import longest_gap
from lineage_backend.model.statements import RUNNING

_LATE = 1.5
_SLACK = 1.1


def staleness(suspect: UpstreamDataset, clocks: ReferenceTimes) -> Iterator[Symptom]:
    """A table may lag behind its inputs while its job runs, and until its usual turn."""
    times = [each.stamp.time for each in suspect.writes]
    is_running = any(runs[-1][0].state == RUNNING for runs in suspect.runs if runs)
    if not times or is_running or clocks.now <= times[-1] + _SLACK * (longest_gap(times) or 0):
        return
    missed = [
        (write.stamp, source.name.name, write)
        for source in suspect.inputs
        for write in source.writes
        if write.stamp.time > times[-1] and not write.streaming
    ]
    if missed:
        stamp, name, write = min(missed, key=lambda each: each[:2])
        lead = duration(stamp.time - times[-1])
        yield Symptom(
            "stale", stamp.time, write, f"It is older than its input {name}, written {lead} later."
        )


def lateness(suspect: UpstreamDataset, clocks: ReferenceTimes) -> Iterator[Symptom]:
    writes = suspect.writes
    times = [each.stamp.time for each in writes]
    if not writes or writes[-1].streaming:
        return
    last, gap = times[-1], longest_gap(times)
    if gap and clocks.latest - last > _LATE * gap:
        said = f"It has had no update for {duration(clocks.latest - last)}"
        yield Symptom("late", last + gap, writes[-1], f"{said}; at most {duration(gap)} is usual.")
    elif gap and max(suspect.read_at, default=last) > last + gap:
        said = f"It missed its update, usual within {duration(gap)}, and was read without it."
        yield Symptom("late", last + gap, writes[-1], said)
    elif (gap := longest_gap(times[:-1])) and last > max(times[-2] + _LATE * gap, clocks.since):
        said = f"Its update came after {duration(last - times[-2])}"
        yield Symptom(
            "late", times[-2] + gap, writes[-1], f"{said}; at most {duration(gap)} is usual."
        )
