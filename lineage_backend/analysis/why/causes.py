"""Folds each symptom under the one that explains it, and ranks those that are left."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import get_args

from lineage_backend.core.times import DAY
from lineage_backend.core.walk import Path, sources_first, walk
from lineage_backend.lineage.graph import Graph
from lineage_backend.store.connection.generations import View
from lineage_backend.store.events import event_log
from lineage_backend_client.replies.health import FindingKind, State
from .column_use import judged
from .one_outage import joined
from .symptoms import DatasetSymptom, ReferenceTimes, Symptom, duration
from .timing_faults import NOT_KNOWN

_KINDS, _STATES = get_args(FindingKind), get_args(State)
_WAITING = ("skipped", "stale", "late")
_OLD = 3 * DAY
BAD_RUNS = ("failed_run", "silent_run")
# Each of these can keep the jobs below it from running.
_BLOCKING = ("dropped", "schema_change", *BAD_RUNS, "failed_check", "stale", "late")


def root_causes(
    view: View,
    found: Iterable[DatasetSymptom],
    graph: Graph,
    roots: Collection[str],
    times: ReferenceTimes,
) -> list[DatasetSymptom]:
    """`graph` has the edges between them. What is broken comes first, and of that the earliest."""
    onward = defaultdict(list)
    for edge in graph.edges:
        onward[edge.source].append(edge.target)
    places = sources_first((edge.source, edge.target) for edge in graph.edges)

    def upstream_first(each: DatasetSymptom) -> tuple[object, ...]:
        place = places.get(each.key, len(places)) if each.dataset else -1
        return (
            place,
            _KINDS.index(each.symptom.kind),
            each.symptom.time,
            each.key,
            each.symptom.message,
        )

    causes: list[DatasetSymptom] = []
    above: dict[str, list[DatasetSymptom]] = defaultdict(list)
    by_run: dict[object, DatasetSymptom] = {}
    for each in sorted(_with_use(view, found, roots, times), key=upstream_first):
        run = each.symptom.statement
        same_run = (
            (run.stamp, each.symptom.message) if run and each.symptom.kind not in _WAITING else None
        )
        explaining = (cause for cause in above[each.key] if _explains(cause, each))
        if cause := by_run.get(same_run) or next(explaining, None):
            cause.effects.append(each)
        else:
            causes.append(cause := each)
        if same_run:
            by_run[same_run] = cause
        if each.dataset and (each is cause or each.key not in cause.downstream):
            below = walk([Path(each.key)], lambda *_: onward).paths.keys() - {each.key}
            for key in (each.key, *below):
                above[key].append(cause)
            is_narrow = each.symptom.kind == "schema_change"
            cause.downstream = {*cause.downstream, *(each.downstream if is_narrow else below)}
    causes = _by_silent_namespace(view, joined(view, causes), times)
    return sorted(
        causes, key=lambda each: (*urgency(each.symptom, times.latest), each.symptom.time)
    )


def urgency(symptom: Symptom, latest: int) -> tuple[int, bool]:
    """What has only waited for days comes after a new outage."""
    last_shown = symptom.statement.stamp.time if symptom.statement else latest
    return _STATES.index(symptom.state), max(symptom.time, last_shown) < latest - _OLD


def _with_use(
    view: View, found: Iterable[DatasetSymptom], roots: Collection[str], times: ReferenceTimes
) -> Iterator[DatasetSymptom]:
    for each in found:
        if each.symptom.kind != "schema_change" or not each.dataset:
            yield each
            continue
        symptom, users = judged(view, each.symptom, each.dataset.node, roots, times)
        yield from [DatasetSymptom(symptom, each.dataset, users)] if symptom else []


def _explains(above: DatasetSymptom, below: DatasetSymptom) -> bool:
    """A fault that may have a cause of its own must follow closely, or an old one would hide it."""
    cause, effect, dataset = above.symptom, below.symptom, below.dataset
    if effect.state == "recovered" or cause.state == "recovered":
        return cause.state == effect.state and cause.kind == effect.kind
    if effect.kind == "logic_change":
        return False
    if cause.state == "warning" or cause.kind == "skipped":
        return (cause.kind, cause.subject) == (effect.kind, effect.subject)
    is_skip = effect.statement is not None and effect.statement.state == "ABORT"
    if effect.kind in _WAITING or (
        effect.kind == "failed_run" and is_skip and above.key != below.key
    ):
        was_late = dataset and dataset.schedule and dataset.schedule.is_overdue(cause.time)
        is_blocked = any(each.symptom.kind in _BLOCKING for each in above.with_effects)
        return is_blocked and (cause.kind in _WAITING or effect.kind == "skipped" or not was_late)
    if cause.kind == "schema_change" and effect.kind != "schema_change":
        return effect.time >= cause.time and below.key in above.downstream
    if not cause.time <= effect.time <= cause.time + DAY:
        return False
    if effect.kind in BAD_RUNS:
        inputs = {each.key for each in dataset.inputs} if dataset else set()
        missing = ("dropped", *BAD_RUNS, "row_count")
        return any(e.key in inputs and e.symptom.kind in missing for e in above.with_effects)
    if effect.kind == "row_count":
        return cause.kind in ("dropped", *BAD_RUNS, "row_count", "late", "stale")
    is_check = effect.kind in ("failed_check", "check_warning")
    is_alike = (cause.kind, cause.subject) == (
        effect.kind,
        effect.subject,
    ) and above.key != below.key
    return is_alike or (is_check and cause.kind == "row_count")


def _by_silent_namespace(
    view: View, causes: list[DatasetSymptom], times: ReferenceTimes
) -> list[DatasetSymptom]:
    """Late tables have one cause if their jobs' namespace has been silent since they were due."""
    late: dict[str, list[DatasetSymptom]] = defaultdict(list)
    for each in (c for c in causes if c.symptom.kind in ("stale", "late") and c.dataset):
        job = each.dataset.writes[-1].job if each.dataset else None
        late[job.namespace if job else ""] += [each] * (each.symptom.state == "broken")
    for namespace, waiting in late.items():
        heard = event_log.latest_time(view.runner, times.now + 1, namespace) if waiting else None
        if heard is None or heard == times.latest or not (stopped := _due_after(waiting, heard)):
            continue
        message = (
            f"No event has come from the jobs in {namespace} for {duration(times.now - heard)}."
        )
        symptom = Symptom("no_events", heard, None, f"{message} {NOT_KNOWN}", subject=namespace)
        effects = [each for cause in stopped for each in cause.with_effects]
        below = {key for cause in stopped for key in (cause.key, *cause.downstream)}
        folded = set(map(id, stopped))
        causes = [each for each in causes if id(each) not in folded]
        causes.append(DatasetSymptom(symptom, None, below, effects))
    return causes


def _due_after(late: list[DatasetSymptom], time: int) -> list[DatasetSymptom]:
    return [
        each
        for each in late
        if each.dataset and each.dataset.schedule and each.dataset.schedule.due > time
    ]
