"""What is broken on the whole platform, with one row for each root cause."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import asdict

from lineage_backend.catalog.cause_notes import Notes
from lineage_backend.catalog.jobs import brief_jobs
from lineage_backend.core.pages import Page
from lineage_backend.core.times import DAY, END_OF_TIME, format_optional_time, now
from lineage_backend.lineage.graph import Graph, graph_around
from lineage_backend.model.checks import FAULTS_LAST
from lineage_backend.model.statements import RUNNING, Statement
from lineage_backend.naming.dashboards import is_dashboard
from lineage_backend.naming.names import JobName
from lineage_backend.openlineage.events import time_of_id
from lineage_backend.openlineage.facets import JOB_TYPE, dbt_kind_of
from lineage_backend.store.catalog import alerts
from lineage_backend.store.connection.generations import View
from lineage_backend.store.events.backlog import SetAsideEvent
from lineage_backend.store.graph.subgraph import SIDES, EdgeFilter
from lineage_backend.store.history import health, statements
from lineage_backend.store.history.past import Past, Period
from lineage_backend_client.replies.health import Cause, Status, Trouble, TroubledDataset
from lineage_backend_client.replies.verdicts import Doubt
from .. import set_aside
from ..dashboards import Dashboards
from ..impact import reach
from ..observations import is_test
from ..references import node_reference
from ..unseen import Unseen
from ..verdict import doubt
from ..why.causes import root_causes, urgency
from ..why.examining import recent_pasts, reference_times, runs_of_jobs, symptoms_of
from ..why.run_faults import bad_run
from ..why.symptoms import DatasetSymptom, ReferenceTimes, Symptom
from ..why.timing_faults import silence
from ..why.wording import described, judged

_EFFECTS_SHOWN = 100
_CHILDREN = Page(1000)
_TABLES = EdgeFilter(reach.DEFAULT_LIMIT, False, False)


class Platform(NamedTuple):
    """`below` has what lies downstream of the causes. With no event there is no `last_event`."""

    causes: list[DatasetSymptom]
    below: Graph
    checked: int
    last_event: int | None
    truncated: bool
    doubts: list[Doubt]


def status_of(view: View, as_of: int | None) -> Status:
    causes, below, checked, last_event, truncated, doubts = examine_platform(view, as_of)
    causes += _failing_webhooks(view) if as_of is None else ()
    rows = _rows(view, causes, below, now() if as_of is None else as_of, last_event or 0)
    time = format_optional_time(last_event)
    return Status(rows, checked, time, truncated, **judged(rows, doubts, truncated))


def _failing_webhooks(view: View) -> Iterator[DatasetSymptom]:
    for rule, since, message in alerts.failing(view.runner):
        yield DatasetSymptom(
            Symptom("failing_webhook", since, None, message, "warning", rule), None
        )


def trouble_of(view: View, keys: list[str]) -> list[TroubledDataset]:
    """Return those of the datasets that are at or below a root cause."""
    causes, wanted = examine_platform(view, None).causes, set(keys)
    reached = [(cause, hit) for cause in causes if (hit := wanted & cause.affected)]
    shown, found = troubles(view, (cause for cause, _ in reached)), defaultdict(list)
    for cause, hit in reached:
        for key in hit:
            found[key].append(shown[id(cause)])
    return [TroubledDataset(key, found[key]) for key in sorted(found)]


def examine_platform(view: View, as_of: int | None, around: Sequence[Statement] = ()) -> Platform:
    """Only datasets with a warning sign are examined.

    With `as_of` all are, which is slow, unless it is to look `around` some runs.
    """
    period, past = Period(END_OF_TIME if as_of is None else as_of), Past(view)
    times = reference_times(view, period.until)
    times = times._replace(since=times.latest - DAY)
    every = health.of_every_dataset(view, period.until)
    is_of_all = as_of is not None and not around
    jobs = health.jobs_with_outputs(view, only_troubled=not is_of_all)
    if passed := {each.job for each in around}:
        listed = health.jobs_with_outputs(view, only_troubled=False)
        jobs |= {job: outputs for job, outputs in listed.items() if job in passed}
    suspects = {node for outputs in jobs.values() for node in outputs}
    # Its job may have completed other runs since.
    since = times.latest - FAULTS_LAST
    suspects.update(health.left_by_silent_runs(view, since, times.silent_before))
    suspects.update(view.ids.dataset(name) for each in around for name in each.reads)
    suspects.update(each.id for each in every if is_of_all or _shows_a_sign(each, times))
    erratic = sum(each.is_erratic for each in every)

    found, truncated = _of_datasets(past, suspects, period, times, erratic)
    others = [*_of_jobs(past, [job for job in jobs if not jobs[job]], period, times)]
    others += filter(None, [silence((each.schedule for each in every if each.schedule), times)])
    others += _set_aside(unseen := Unseen(past), period, times)
    others += _overdue_syncs(unseen, times) if as_of is None else ()
    starts = sorted({view.ids.key(each.key) for each in found})
    below = graph_around(view, starts, ["downstream"], 0, _TABLES, period.until)
    causes = root_causes(
        view, [*found, *(DatasetSymptom(s, None) for s in others)], below, (), times
    )
    # A change that nothing uses breaks nothing.
    causes = [
        c for c in causes if (c.symptom.kind, c.symptom.state) != ("schema_change", "warning")
    ]
    last_event = times.latest if every or jobs else None
    doubts = list(unseen.doubts_of_the_store())
    doubts += [] if last_event else [doubt("unknown_state", "no event has come")]
    return Platform(causes, below, len(every), last_event, truncated or below.truncated, doubts)


def _set_aside(unseen: Unseen, period: Period, times: ReferenceTimes) -> Iterator[Symptom]:
    """There is one for each job, of its first event."""
    by_job = defaultdict[JobName | None, list[SetAsideEvent]](list)
    for event, contents in unseen.set_aside.items():
        by_job[contents.job] += [event] if time_of_id(event.id) <= period.until else []
    for job, (first, *others) in ((job, events) for job, events in by_job.items() if events):
        more = f", as are {len(others):,} more" if others else ""
        message = f"T{set_aside.described(first, job)[1:]}{more}."
        time = min(time_of_id(first.id), times.now)
        yield Symptom("set_aside", time, None, message, "unknown", repr(job and tuple(job)))


def _overdue_syncs(unseen: Unseen, times: ReferenceTimes) -> Iterator[Symptom]:
    """One that fails is a failed run of its job."""
    for source in unseen.sources:
        if source.due and (said := source.overdue(times.now)):
            yield Symptom(
                "overdue_sync", source.due, None, f"T{said[1:]}.", subject=source.job.name
            )


def troubles(view: View, found: Iterable[DatasetSymptom]) -> dict[int, Trouble]:
    """Return each by its `id`."""
    listed = list(found)
    words = described(view, listed)
    return {
        id(each): Trouble(
            **asdict(words[id(each)]),
            dataset=node_reference(each.dataset.node) if each.dataset else None,
        )
        for each in listed
    }


def _shows_a_sign(dataset: health.DatasetHealth, times: ReferenceTimes) -> bool:
    """A table can fall due after the last event. Once that is old, `no_events` says all."""
    schedule, is_live = dataset.schedule, times.now - times.latest < FAULTS_LAST
    due_by = times.now if is_live else times.latest
    return dataset.is_suspect or bool(schedule and schedule.gap and schedule.due < due_by)


def _of_datasets(
    past: Past, ids: set[str], period: Period, times: ReferenceTimes, erratic: int
) -> tuple[list[DatasetSymptom], bool]:
    """A table that was made once is older than its inputs for ever, and that is no fault."""
    near = graph_around(past.view, sorted(ids), SIDES, 1, _TABLES, period.until)
    keys = {node.key for node in near.nodes if node.upstream_level == 0}
    found = [
        DatasetSymptom(symptom, dataset)
        for dataset in recent_pasts(past, near, keys, period, times, erratic).values()
        for symptom in symptoms_of(past, dataset, times, erratic)
        if symptom.state != "recovered"
        and (symptom.kind != "stale" or (dataset.schedule and dataset.schedule.gap))
    ]
    return found, near.truncated


def _of_jobs(
    past: Past, jobs: Collection[JobName], period: Period, times: ReferenceTimes
) -> Iterator[Symptom]:
    """These write nothing. A test's fault is its table's, and a parent's is that of its child."""
    view, latest = past.view, past.of_jobs(jobs, period, 1)
    # An outage stops thousands of tests, and their last runs are enough to tell them.
    ended = {job: runs[-1] for job, runs in latest.items() if runs[-1].state not in (None, RUNNING)}
    others = [job for job in jobs if not (job in ended and _tests_a_table(ended[job]))]
    faults = {job: bad_run(runs, times) for job, runs in runs_of_jobs(past, others, period).items()}
    known = brief_jobs(view, (job for job in faults if faults[job]), only=[JOB_TYPE])
    left: dict[str, Symptom] = {}
    for job in sorted(known):
        if not ((symptom := faults[job]) and (run := symptom.statement)):
            continue
        if _tests_a_table(run) or dbt_kind_of(known[job].facets) == "SQL":
            continue
        if not (symptom.kind == "silent_run" and _has_ended_parent(view, run)):
            left[run.stamp.run_id] = symptom
    children = statements.children_of(view, left, _CHILDREN)
    for run_id, symptom in left.items():
        if all(child.state == "COMPLETE" for child in children[run_id]):
            yield symptom


def _tests_a_table(run: Statement) -> bool:
    return bool(run.reads) and is_test(run)


def _has_ended_parent(view: View, run: Statement) -> bool:
    """Spark sends no end for some of its small jobs, such as the one that lists files."""
    parent = run.run.summary.details.parent
    found = statements.with_ids(view, [view.ids.run(parent[1])]) if parent else {}
    return any(each.state != RUNNING for each in found.values())


def _rows(
    view: View, causes: list[DatasetSymptom], below: Graph, time: int, latest: int
) -> list[Cause]:
    """What is muted comes last."""
    shown = troubles(view, (e for c in causes for e in c.with_effects[: _EFFECTS_SHOWN + 1]))
    alive = {node.key for node in below.nodes if not (node.deleted or is_dashboard(node.dataset))}
    dashboards = Dashboards(view, {key for cause in causes for key in cause.affected})
    notes = Notes(view.runner) if causes else None

    def ranked(cause: DatasetSymptom) -> tuple[tuple[int, ...], Cause]:
        row = Cause(
            **asdict(shown[id(cause)]),
            downstream=len(alive.intersection(cause.downstream)),
            effect_count=len(cause.effects),
            effects=[shown[id(each)] for each in cause.effects[:_EFFECTS_SHOWN]],
            dashboards=dashboards.reached(cause.affected),
            id=cause.id,
            note=notes.on(cause.id, cause.symptom.time, time) if notes else None,
        )
        is_muted = bool(row.note and row.note.muted_until)
        return (is_muted, *urgency(cause.symptom, latest), -len(row.dashboards)), row

    return [row for _, row in sorted(map(ranked, causes), key=lambda each: each[0])]
