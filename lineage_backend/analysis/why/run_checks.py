"""Runs that failed or fell silent, and tables that were dropped."""

from collections.abc import Iterator

from lineage_backend.core.times import DAY
from lineage_backend.model.statements import RUNNING
from lineage_backend.openlineage.facets import ERROR_MESSAGE
from .checks import ReferenceTimes, Symptom, UpstreamDataset, duration

_LONGEST_ERROR = 500


def bad_runs(dataset: UpstreamDataset, times: ReferenceTimes) -> Iterator[Symptom]:
    for runs in dataset.runs:
        # A failed run often names no output.
        own = [r for r in runs if dataset.name in r.statement.writes or not r.statement.writes]
        for run, facets in ((each.statement, each.facets) for each in reversed(own)):
            time, job = run.stamp.time, run.job.name if run.job else ""
            if dataset.has_outlived(time):
                break
            if run.state in ("FAIL", "ABORT"):
                error = (facets[ERROR_MESSAGE] or "").strip()[:_LONGEST_ERROR]
                ending = "failed" if run.state == "FAIL" else "was aborted"
                yield Symptom(
                    "failed_run", time, run, f"{job} {ending}{f': {error}' if error else '.'}"
                )
            elif run.state == RUNNING and time < times.silent_before:
                silence = duration(times.now - time)
                message = f"{job} has not ended, and has been silent for {silence}."
                yield Symptom("silent_run", time, run, message)
            elif not run.settled:
                # A new attempt is under way, and has mended nothing yet.
                continue
            break


def drop(dataset: UpstreamDataset, *, is_root: bool) -> Iterator[Symptom]:
    if dataset.is_passed_through or not (dataset.deleted and dataset.versions):
        return
    dropper, writes = dataset.versions[-1], [each.stamp.time for each in dataset.writes]
    time = dropper.stamp.time
    # A rename, or a job that drops what it has just read, needs the table no longer.
    read_at = [each for each in dataset.read_at if each != time]
    was_dropped_before = len(dataset.versions) - len(writes) > 1
    is_transient = bool(writes) and (was_dropped_before or len(writes) == 1)
    is_staging = is_transient and all(time - DAY < writes[-1] <= each < time for each in read_at)
    if is_root or (read_at and not is_staging):
        yield Symptom("dropped", time, dropper, "It was dropped.")
