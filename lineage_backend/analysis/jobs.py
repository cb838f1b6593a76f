"""A job and a run, as the page and the commands show them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import cast

from msgspec.structs import asdict

from lineage_backend.catalog.jobs import brief_jobs, detailed_jobs, find_job
from lineage_backend.catalog.lookup import job_called
from lineage_backend.catalog.runs import Run, RunDataset, brief_runs, find_roots, run_with_id
from lineage_backend.core.pages import UNSORTED, Page, Sorting
from lineage_backend.core.times import format_optional_time
from lineage_backend.lineage.graph import Graph
from lineage_backend.model.statements import RUNNING, Statement
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.openlineage.facets import (
    DATASET_VERSION,
    DOCUMENTATION,
    ERRORS,
    RUN_FACTS,
    SOURCE_CODE,
    SQL,
    cause_of,
    error_of,
    facts_of,
    row_count_of,
    trace_of,
)
from lineage_backend.openlineage.facets.parent import PARENT, PARENT_RUN
from lineage_backend.store.catalog import listings
from lineage_backend.store.connection.generations import View
from lineage_backend.store.history import statements
from lineage_backend.store.history.past import Past, Period
from lineage_backend_client.replies.common import JobReference, NodeReference, RunState
from lineage_backend_client.replies.graph import EndJob, JobParent
from lineage_backend_client.replies.jobs import (
    ChildRun,
    JobDetails,
    JobList,
    JobRow,
    ParentRun,
    RunDetails,
    RunRow,
    UsedVersion,
)
from .references import dataset_reference, run_reference
from .why.examining import runs_of_jobs

_MOST_CHILDREN = 500
# A DAG's tasks, their Spark applications, and those' actions.
_MOST_LEVELS = 3


def jobs_matching(
    view: View, wanted: listings.JobFilter, page: Page, sorting: Sorting = UNSORTED
) -> JobList:
    found, total = listings.find_jobs(view, wanted, page, sorting)
    before = view.retention.silent_before()
    rows = [
        JobRow(
            *job[:2],
            job.state,
            format_optional_time(job.time),
            job.state == RUNNING and (job.time or 0) < before,
        )
        for job in found
    ]
    return JobList(rows, total)


def job_details(view: View, text: str, namespace: str | None, page: Page) -> JobDetails:
    summary = find_job(view, *job_called(view, text.strip(), namespace))
    [job], [runs] = (
        detailed_jobs(view, [summary], runs=1),
        statements.runs_of(view, [summary.name], page),
    )
    return JobDetails(
        job=JobReference(*summary.name),
        description=job.facets[DOCUMENTATION],
        owners=list(job.labels.owners),
        tags=job.tags,
        sql=job.facets[SQL],
        inputs=[_reference(view, name) for name in job.datasets.inputs],
        outputs=[_reference(view, name) for name in job.datasets.outputs],
        runs=_rows(view, runs),
        total=summary.runs,
        latest=_details(view, job.latest_runs[0]) if job.latest_runs else None,
    )


def run_details(view: View, run_id: str) -> RunDetails:
    return _details(view, run_with_id(view, run_id.strip()))


def end_jobs(view: View, graph: Graph, as_of: int | None) -> list[EndJob]:
    if as_of is not None:
        return list(_end_jobs_then(Past(view), graph, as_of))
    keys = {view.ids.key(node.key): node.key for node in graph.nodes if node.column is None}
    return [
        EndJob(job.namespace, job.name, job.state, reads, sorted(keys[each] for each in ids))
        for job, reads, ids in listings.end_jobs(view, keys)
    ]


def _end_jobs_then(past: Past, graph: Graph, time: int) -> Iterator[EndJob]:
    keys = {node.dataset: node.key for node in graph.nodes if node.column is None}
    users = {job for each in past.users(keys).values() for job in (*each.readers, *each.writers)}
    listed = brief_jobs(past.view, users, only=[])
    jobs = [job for job in listed if not listed[job].summary.only_reads]
    for job, runs in runs_of_jobs(past, jobs, Period(time)).items():
        reads, writes = (
            {t for run in runs for t in getattr(run, side)} for side in ("reads", "writes")
        )
        if bool(reads) != bool(writes) and (own := keys.keys() & (reads | writes)):
            state = cast(RunState, runs[-1].state)
            yield EndJob(*job, state, bool(reads), sorted(keys[each] for each in own))


def parents_of(view: View, jobs: Iterable[JobName]) -> list[JobParent]:
    names = sorted(set(jobs))
    latest = [run for runs in statements.runs_of(view, names, Page(1)) for run in runs]
    find_roots(view, runs := brief_runs(view, latest, [PARENT, PARENT_RUN]))
    return [
        JobParent(*job, JobReference(*root))
        for run in runs
        if (job := run.statement.job)
        and run.root
        and run.parent
        and (root := run.root.job or run.parent.job)
    ]


def _details(view: View, run: Run) -> RunDetails:
    statement = run.statement
    below = list(islice(_descendants(view, statement, 1), _MOST_CHILDREN + 1))
    [own, *children] = _rows(view, [statement, *(child for _, child in below[:_MOST_CHILDREN])])
    stamps = (each.made_by for each in (*run.inputs, *run.outputs) if each.made_by)
    makers = {
        s.stamp: s for s in statements.with_ids(view, map(view.ids.statement, stamps)).values()
    }

    def used(each: RunDataset) -> UsedVersion:
        maker = makers.get(each.made_by) if each.made_by else None
        return UsedVersion(
            **asdict(_reference(view, each.dataset)),
            version=run_reference(maker) if maker else None,
            rows=row_count_of(each.facets),
            paths=[part.name for part in each.parts],
            version_id=each.facets[DATASET_VERSION],
        )

    parents = {each.id: each.job for each in (run.root, run.parent) if each}
    [told] = brief_runs(
        view, [statement], [SQL, *ERRORS, SOURCE_CODE, *RUN_FACTS], with_job_facets=True
    )
    return RunDetails(
        run=own,
        sql=told.facets[SQL],
        stack_trace=trace_of(told.facets),
        source_code=told.facets[SOURCE_CODE],
        facts=facts_of(told.facets),
        inputs=list(map(used, run.inputs)),
        outputs=list(map(used, run.outputs)),
        parents=[ParentRun(i, JobReference(*job) if job else None) for i, job in parents.items()],
        children=[
            ChildRun(**asdict(row), level=level)
            for row, (level, _) in zip(children, below, strict=False)
        ],
        truncated=len(below) > _MOST_CHILDREN,
    )


def _descendants(view: View, run: Statement, level: int) -> Iterator[tuple[int, Statement]]:
    [children] = statements.children_of(view, [run.stamp.run_id], Page(_MOST_CHILDREN + 1)).values()
    for child in children:
        yield level, child
        if level < _MOST_LEVELS:
            yield from _descendants(view, child, level + 1)


def _rows(view: View, listed: Sequence[Statement]) -> list[RunRow]:
    silent_before = view.retention.silent_before()
    return [
        RunRow(
            **asdict(run_reference(run.statement)),
            started=format_optional_time(run.summary.started),
            seconds=None if run.duration_ms is None else run.duration_ms / 1000,
            silent=run.statement.state == RUNNING and run.statement.stamp.time < silent_before,
            error=error_of(run.facets),
            cause=cause_of(run.facets),
        )
        for run in brief_runs(view, listed, ERRORS)
    ]


def _reference(view: View, name: DatasetName) -> NodeReference:
    return dataset_reference(view.ids.rules.key(name), name)
