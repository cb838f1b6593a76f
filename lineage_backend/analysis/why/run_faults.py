"""Runs that failed or fell silent, and tables that were dropped."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from lineage_backend.core.times import DAY
from lineage_backend.model.checks import FAULTS_LAST
from lineage_backend.model.statements import BAD_ENDINGS, RUNNING, Statement
from lineage_backend.store.history.health import RUNS_COMPARED
from .symptoms import RecentPast, ReferenceTimes, Symptom, duration


def bad_runs(dataset: RecentPast, times: ReferenceTimes) -> Iterator[Symptom]:
    """A job's fault is also mended once another job has taken its table over."""
    name, writes = dataset.name, dataset.writes
    counts = Counter(each.shared_job for each in writes)
    firsts = {each.shared_job: each.stamp.time for each in reversed(writes)}
    newcomer = max((t for job, t in firsts.items() if counts[job] < RUNS_COMPARED), default=None)
    for runs in dataset.runs:
        # A failed run often names no output.
        if found := bad_run([r for r in runs if name in r.writes or not r.writes], times):
            assert found.statement
            time = found.statement.stamp.time
            # Of two jobs that begin on the same night, neither replaces the other.
            wait = 0 if found.kind == "silent_run" else DAY // 2
            is_replaced = newcomer is not None and newcomer > time + wait
            if not (is_replaced or (writes and writes[-1].stamp.time > time + FAULTS_LAST)):
                yield found


def bad_run(runs: list[Statement], times: ReferenceTimes) -> Symptom | None:
    """`runs` are one job's. A new attempt that is under way has mended nothing yet."""

    def is_silent(run: Statement) -> bool:
        return run.state == RUNNING and run.stamp.time < times.silent_before

    def is_bad(run: Statement) -> bool:
        return run.state in BAD_ENDINGS or is_silent(run)

    streak = list(takewhile(is_bad, (run for run in reversed(runs) if run.settled or is_bad(run))))
    if not streak:
        return None
    run, job = streak[0], streak[0].job.name if streak[0].job else ""
    if is_silent(run):
        silence = duration(times.now - run.stamp.time)
        message = f"{job} has not ended, and has been silent for {silence}."
        return Symptom("silent_run", streak[-1].stamp.time, run, message)
    ending = "failed" if run.state == "FAIL" else "was aborted"
    again = f", the last of {len(streak)} bad runs in a row" if streak[1:] else ""
    return Symptom("failed_run", streak[-1].stamp.time, run, f"{job} {ending}{again}.")


def with_error(symptom: Symptom, error: str | None) -> Symptom:
    said = f"{symptom.message.removesuffix('.')}: {error}"
    return symptom._replace(message=said) if error else symptom


def drop(dataset: RecentPast, *, is_root: bool) -> Iterator[Symptom]:
    if dataset.is_passed_through or not (dataset.node.deleted and dataset.versions):
        return
    dropper, writes = dataset.versions[-1], dataset.write_times
    time = dropper.stamp.time
    # A rename, or a job that drops what it has just read, needs the table no longer.
    read_at = [each for each in dataset.read_at if each != time]
    was_dropped_before = len(dataset.versions) - len(dataset.writes) > 1
    is_transient = bool(writes) and (was_dropped_before or len(writes) == 1)
    is_staging = is_transient and all(time - DAY < writes[-1] <= each < time for each in read_at)
    if is_root or (read_at and not is_staging):
        yield Symptom("dropped", time, dropper, "It was dropped.")
