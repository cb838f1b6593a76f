"""Reads a little of every dataset and job, for the questions that are about the whole platform."""

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from lineage_backend.core.passwords import without_passwords
from lineage_backend.core.times import END_OF_TIME, now
from lineage_backend.model.datasets import DatasetSummary
from lineage_backend.model.edges import PairSummary
from lineage_backend.model.jobs import JobSummary
from lineage_backend.model.lifecycle import RECENT_VERSIONS
from lineage_backend.model.schedules import Schedule, may_be_resting, schedule_of
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.openlineage.dbt import AUDIT_SCHEMA
from lineage_backend.openlineage.facets import SYNC_JOBS
from ..connection import packing
from ..connection.generations import View
from ..events.backlog import SetAsideEvent
from ..graph.hidden_edges import hidden_edges

_Name = TypeVar("_Name")
RUNS_COMPARED = RECENT_VERSIONS
# For what runs in bursts, or only by day.
_RUNS_OF_A_BUSY_DAY = 300


class DatasetHealth(NamedTuple):
    """The flags are those of its `WarningSigns`."""

    id: str
    schedule: Schedule | None
    is_suspect: bool
    is_erratic: bool


class Outline(NamedTuple):
    """A dataset that one batch job writes, or none. `times` are those of its last versions.

    The latest is last. `runs` are the ids of its last write and of the job's last few runs since.
    """

    summary: DatasetSummary
    times: list[int]
    runs: list[str]
    # By a dataset event, or by a job that has never run.
    is_defined_elsewhere: bool


class Unseen(NamedTuple):
    """What the graph may lack. The SQL of the `unread_jobs` may have been mended since."""

    is_restoring: bool
    is_outdated: bool
    set_aside: list[SetAsideEvent]
    unread_jobs: list[JobName]
    sync_jobs: list[JobSummary]


def of_every_dataset(view: View, until: int) -> list[DatasetHealth]:
    wanted = {"prefix": view.ids.prefix, "until": until, "limit": RUNS_COMPARED}
    rows = view.collected("health/list_datasets", **wanted)
    times = _lengthened(view, "list_write_times", {row[0]: sorted(row[1]) for row in rows}, until)
    return [
        DatasetHealth(
            node, schedule_of(times[node]) if times[node] else None, bool(suspect), bool(erratic)
        )
        for node, _, suspect, erratic in rows
    ]


def outlines(view: View, keys: Iterable[str]) -> dict[str, Outline]:
    """Return by key those that have one, each with one more version than is compared."""
    ids = {view.ids.key(key): key for key in keys}
    rows = view.collected("health/list_outlines", ids=list(ids), limit=RUNS_COMPARED + 1)
    return {
        ids[node]: Outline(packing.DATASET.unpack(packed), times[::-1], *more)
        for node, packed, times, *more in rows
        if packed
    }


def last_batch_writes(view: View, keys: Iterable[str], until: int) -> dict[str, int]:
    ids = {view.ids.key(key): key for key in keys}
    wanted = {"ids": list(ids), "until": until, "limit": RUNS_COMPARED}
    return {ids[node]: time for node, time in view.collected("health/list_last_writes", **wanted)}


def restated(view: View, keys: Iterable[str]) -> list[tuple[str, list[str]]]:
    """Return the keys of those whose sources or SQL a job has changed in its last few runs.

    Each comes with the ids of statements that have the different versions.
    """
    # Some of a job's statements may be runs that failed.
    ids, limit = {view.ids.key(key): key for key in keys}, 3 * RUNS_COMPARED
    rows = view.collected("health/list_restated", ids=list(ids), limit=limit)
    return [(ids[node], statements) for node, statements in rows]


def with_earlier_writes(
    view: View, recent: dict[str, list[int]], until: int
) -> dict[str, list[int]]:
    """By key, add earlier times where the recent ones are too close together to show a schedule."""
    ids = {key: view.ids.key(key) for key in recent}
    found = _lengthened(view, "list_write_times", {ids[n]: recent[n] for n in recent}, until)
    return {name: found[node] for name, node in ids.items()}


def jobs_with_outputs(view: View, *, only_troubled: bool) -> dict[JobName, list[str]]:
    """Return the jobs that are not deleted, each with the ids of all that it has written."""
    wanted = {"prefix": view.ids.prefix, "all": not only_troubled}
    rows = view.collected("health/list_troubled_jobs", **wanted)
    return {JobName(namespace, name): outputs for namespace, name, outputs in rows if name}


def left_by_silent_runs(view: View, since: int, before: int) -> list[str]:
    """Return the ids of the datasets whose runs fell silent between those times."""
    wanted = {"prefix": view.ids.prefix, "since": since, "before": before}
    return list(view.run("health/list_silent_writes", **wanted)[0][0])


def jobs_heard_since(view: View, since: int) -> list[JobName]:
    rows = view.collected("health/list_jobs_heard_since", prefix=view.ids.prefix, since=since)
    return [JobName(namespace, name) for namespace, name in rows if name]


def schedules_of_resting_jobs(
    view: View, jobs: Iterable[JobName] | None, since: int
) -> dict[JobName, Schedule]:
    """Return those of the jobs that have not run since then. None stands for every job."""
    ids = None if jobs is None else list(map(view.ids.job, jobs))
    wanted = {"ids": ids, "prefix": view.ids.prefix, "until": since}
    rows = view.collected("health/list_resting_jobs", **wanted)
    resting = (JobName(namespace, name) for namespace, name in rows if name)
    return _schedules(view, "list_run_times", {view.ids.job(job): job for job in resting})


def interrupted_pairs(
    view: View, sources: Iterable[DatasetName]
) -> list[tuple[PairSummary, list[int]]]:
    """Return each with the times of its last statements."""
    ids = list(map(view.ids.dataset, sources))
    rows = view.collected("past/list_interrupted_pairs", ids=ids, limit=RUNS_COMPARED)
    return [(packing.PAIR.unpack(packed), times[::-1]) for packed, times in rows if packed]


def sole_writers(view: View, datasets: Iterable[DatasetName]) -> dict[DatasetName, JobName]:
    """Return the one writer of each that has one, unless it has written any other dataset."""
    ids = {view.ids.dataset(name): name for name in datasets}
    rows = view.collected("health/list_sole_writers", ids=list(ids))
    return {
        ids[node]: JobName(namespace, name)
        for node, namespace, name, outputs in rows
        if name and all(each in ids for each in outputs)
    }


def dataset_schedules(view: View, datasets: Iterable[DatasetName]) -> dict[DatasetName, Schedule]:
    return _schedules(view, "list_write_times", {view.ids.dataset(n): n for n in datasets})


def write_times(
    view: View, datasets: Iterable[DatasetName], limit: int
) -> dict[DatasetName, list[int]]:
    """Return those of their last versions, the latest last."""
    names = {view.ids.dataset(name): name for name in datasets}
    found = _times(view, "list_write_times", list(names), END_OF_TIME, limit)
    return {names[node]: times for node, times in found.items()}


def run_times(view: View, jobs: Iterable[JobName]) -> dict[JobName, list[int]]:
    """Return those of their last runs, the latest last."""
    names = {view.ids.job(job): job for job in jobs}
    found = _times(view, "list_run_times", list(names), END_OF_TIME, RUNS_COMPARED)
    return {names[node]: times for node, times in found.items()}


def unread_since(view: View, since: int) -> list[str]:
    """Return the keys of the written datasets that may have fed no other since then."""
    wanted = {"prefix": view.ids.prefix, "since": since, "audit": AUDIT_SCHEMA}
    wanted["also"] = hidden_edges(view).sources
    return sorted(key for (key,) in view.collected("health/list_unread", **wanted) if key)


def without_writers(
    view: View, leaving_out: list[str], limit: int
) -> tuple[int, list[tuple[str, DatasetName]]]:
    """Return how many datasets have no known origin, and the first few with their keys."""
    wanted = {"prefix": view.ids.prefix, "except": leaving_out, "limit": limit}
    [[count, rows]] = view.run("health/list_sources", **wanted)
    return count, [(key, DatasetName(*name)) for key, *name in rows]


def unseen(view: View, most_events: int) -> Unseen:
    wanted = {"prefix": view.ids.prefix, "source": view.ids.source(SYNC_JOBS, "")}
    [[*flags, events, jobs, syncs]] = view.run("health/get_unseen", limit=most_events, **wanted)
    aside = [SetAsideEvent(each, without_passwords(fault or "")) for each, fault in events]
    unread = [JobName(*job) for job in jobs if None not in job]
    return Unseen(flags[0], flags[1], aside, unread, list(map(packing.JOB.unpack, syncs)))


def _schedules(view: View, statement: str, names: dict[str, _Name]) -> dict[_Name, Schedule]:
    recent = _times(view, statement, list(names), END_OF_TIME, RUNS_COMPARED)
    found = _lengthened(view, statement, recent, END_OF_TIME)
    return {names[node]: schedule_of(times) for node, times in found.items()}


def _lengthened(
    view: View, statement: str, recent: dict[str, list[int]], until: int
) -> dict[str, list[int]]:
    time = min(until, now())
    unsure = [
        n
        for n, times in recent.items()
        if len(times) >= RUNS_COMPARED and may_be_resting(times, time)
    ]
    return recent | _times(view, statement, unsure, until, _RUNS_OF_A_BUSY_DAY)


def _times(
    view: View, statement: str, ids: list[str], until: int, limit: int
) -> dict[str, list[int]]:
    rows = view.collected(f"health/{statement}", ids=ids, until=until, limit=limit)
    return {node: times[::-1] for node, times in rows if times}
