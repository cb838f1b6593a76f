"""Pages of terms, datasets and jobs. Each comes from an index, in the index's order."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from lineage_backend.amundsen.resources import Resource
from lineage_backend.core.pages import UNSORTED, Listing, Page, Sorting
from lineage_backend.model.datasets import DatasetSummary
from lineage_backend.model.jobs import JobSummary
from lineage_backend.model.terms import Kind, Term
from lineage_backend.naming.names import MANUAL, DatasetName, JobName
from lineage_backend_client.dashboards import OF_DASHBOARDS
from ..connection import packing
from ..connection.generations import View
from .lookup import JobStatus


class StoredTerm(NamedTuple):
    """A term. Only a source has a `uri`, and only a namespace has members."""

    name: str
    created: int
    uri_time: int | None
    uri: str | None
    datasets: int
    jobs: int


def terms(view: View, kind: Kind, page: Page) -> list[StoredTerm]:
    rows = view.run("catalog/list_terms", listing=view.ids.terms(kind), **page._asdict())
    return [StoredTerm(*row) for row in rows]


def terms_named(view: View, kind: Kind, names: Iterable[str]) -> list[StoredTerm]:
    ids = [view.ids.term(Term(kind, name)) for name in dict.fromkeys(names)]
    return [StoredTerm(*row) for row in view.run("catalog/get_terms", ids=ids)]


def datasets(view: View, namespace: str, page: Page) -> list[DatasetSummary]:
    rows = view.run(
        "catalog/list_datasets", listing=view.ids.namespace(namespace), **page._asdict()
    )
    return [packing.DATASET.unpack(summary) for (summary,) in rows if summary]


def jobs(view: View, namespace: StoredTerm | None, page: Page) -> tuple[list[JobSummary], int]:
    """Return a page of the jobs that are not deleted, and how many there are."""
    if namespace:
        listing = view.ids.namespace(namespace.name)
        rows = view.run("catalog/list_jobs", listing=listing, **page._asdict())
        total = namespace.jobs
    else:
        rows = view.run("catalog/list_all_jobs", listing=view.ids.prefix, **page._asdict())
        [[total]] = view.run("catalog/count_all_jobs", listing=view.ids.terms("namespace"))
    return [packing.JOB.unpack(summary) for (summary,) in rows], total


def jobs_in_states(
    view: View, namespace: StoredTerm | None, states: list[str], page: Page
) -> tuple[list[JobSummary], int]:
    [[total, summaries]] = view.run(
        "catalog/list_jobs_in_states",
        prefix=view.ids.prefix,
        listing=view.ids.namespace(namespace.name) if namespace else None,
        states=states,
        **page._asdict(),
    )
    return [packing.JOB.unpack(summary) for summary in summaries], total


class JobFilter(NamedTuple):
    """`text` has parts of the name, with spaces between."""

    text: str = ""
    namespace: str | None = None
    state: str | None = None
    owner: str | None = None


def find_jobs(
    view: View, wanted: JobFilter, page: Page, sorting: Sorting = UNSORTED
) -> Listing[JobStatus]:
    text = wanted.text.strip().lower()
    given = wanted._replace(text=text)._asdict() | page._asdict() | sorting._asdict()
    given |= {"words": text.split(), "manual": MANUAL, "of_charts": OF_DASHBOARDS}
    [[total, rows]] = view.run("catalog/find_jobs", prefix=view.ids.prefix, **given)
    return Listing([JobStatus(*row) for row in rows], total)


def job_owners(view: View, text: str) -> list[str]:
    [[owners]] = view.run("catalog/find_job_owners", prefix=view.ids.prefix, text=text.lower())
    return list(owners)


def end_jobs(view: View, dataset_ids: Iterable[str]) -> list[tuple[JobStatus, bool, list[str]]]:
    """Return the jobs that only read or only write, with which they do and the datasets' ids."""
    rows = view.collected("catalog/list_end_jobs", ids=list(dataset_ids))
    return [(JobStatus(*job), reads, ids) for *job, reads, ids in sorted(rows, key=lambda r: r[:2])]


def members(view: View, namespace: str, limit: int) -> tuple[list[DatasetName], list[JobName]]:
    """Return the datasets and the jobs of a namespace that are not deleted."""
    [[tables, jobs]] = view.run(
        "catalog/list_members", listing=view.ids.namespace(namespace), limit=limit
    )
    return [DatasetName(namespace, n) for n in tables], [JobName(namespace, n) for n in jobs]


def run_counts(view: View, since: int) -> list[tuple[int, str, int]]:
    """Return the start of a quarter of an hour, a state, and how many runs had both."""
    rows = view.collected("catalog/count_runs", prefix=view.ids.prefix, since=since)
    return [(time, state, count) for time, state, count in rows]


def users_of(view: View, used: Iterable[DatasetName]) -> list[JobSummary]:
    rows = view.collected("catalog/list_users", ids=list(map(view.ids.dataset, used)))
    return [packing.JOB.unpack(summary) for (summary,) in rows]


def writers_with_new_sql(view: View, written: Iterable[DatasetName]) -> dict[JobName, int]:
    """Return when each last sent the text that came before its latest."""
    rows = view.collected("catalog/list_rewritten", ids=list(map(view.ids.dataset, written)))
    return {JobName(namespace, name): time for namespace, name, time in rows}


def exposed(view: View, dashboard_keys: Iterable[str]) -> list[tuple[str, str, DatasetSummary]]:
    """Return each dashboard's key with the key and the summary of each dataset that feeds it."""
    keys = {view.ids.about(Resource("Dashboard", key)): key for key in dashboard_keys}
    rows = view.run("catalog/list_exposed", ids=list(keys)) if keys else []
    return [(keys[each], key, packing.DATASET.unpack(summary)) for each, key, summary in rows]


def jobs_of_source(view: View, namespace: str, source: str) -> list[JobSummary]:
    rows = view.run("sql/list_loaded_jobs", source=view.ids.source(namespace, source))
    return sorted((packing.JOB.unpack(summary) for (summary,) in rows), key=lambda job: job.name)


def reads_by_user(view: View, dataset_ids: list[str]) -> dict[str, dict[str, int]]:
    found = defaultdict[str, dict[str, int]](dict)
    rows = view.collected("catalog/count_uses", ids=dataset_ids)
    for dataset, user, times in rows:
        found[dataset][user] = times
    return found


class LoggedUse(NamedTuple):
    is_dropped: bool
    first: int
    last: int


def logged_use(view: View) -> dict[DatasetName, LoggedUse]:
    """Return the datasets that queries from a log have read."""
    rows = view.collected("catalog/list_logged_use", prefix=view.ids.prefix)
    return {DatasetName(*row[:2]): LoggedUse(*row[2:]) for row in rows if row[1]}


class DatasetState(NamedTuple):
    """One that is not `is_stated` has only been read, and its name may be a guess."""

    is_dropped: bool
    is_stated: bool


def dataset_states(view: View, namespace: str) -> dict[DatasetName, DatasetState]:
    rows = view.collected("catalog/list_states", listing=view.ids.namespace(namespace))
    return {DatasetName(namespace, name): DatasetState(*state) for name, *state in rows}
