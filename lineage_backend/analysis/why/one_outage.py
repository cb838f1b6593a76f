"""Joins failed runs that are one outage: a run and those above it, or runs with one error."""

import re
from collections.abc import Iterable, Iterator

from lineage_backend.catalog.runs import brief_runs
from lineage_backend.core.pages import Page
from lineage_backend.core.times import HOUR
from lineage_backend.core.walk import Path, walk
from lineage_backend.model.statements import Statement
from lineage_backend.openlineage.facets import ERRORS, cause_of
from lineage_backend.store.connection.generations import View
from lineage_backend.store.history import statements
from .symptoms import DatasetSymptom

_MOST_ANCESTORS = 10
_CHILDREN, _LEVELS_BELOW = Page(100), 3
_OF_ONE_RUN = re.compile(r"0x[0-9a-f]+|[0-9a-f]{8}-[0-9a-f-]{27}|\d\d:\d\d:\d\d[.,\d]*")
# Unrelated failures say these alike.
_SAYS_NOTHING = re.compile(
    r"\b(?:exit|error|return) ?(?:code|status)|non-zero|^\W*(?:\w+\W+){0,2}(?:failed|aborted)\W*$",
    re.IGNORECASE,
)


def ancestors_of(view: View, runs: Iterable[Statement]) -> dict[str, list[Statement]]:
    """Return by its id the runs above each, the nearest first."""
    climbing = {each.stamp.run_id: each for each in runs}
    found: dict[str, list[Statement]] = {run_id: [] for run_id in climbing}
    for _ in range(_MOST_ANCESTORS):
        parents = {
            run_id: view.ids.run(parent[1])
            for run_id, each in climbing.items()
            if (parent := each.run.summary.details.parent)
        }
        stored = statements.with_ids(view, set(parents.values())) if parents else {}
        climbing = {run_id: stored[each] for run_id, each in parents.items() if each in stored}
        for run_id, each in climbing.items():
            found[run_id].append(each)
    return found


def errors_from_below(view: View, listed: Iterable[DatasetSymptom]) -> dict[int, str]:
    """Return by a symptom's `id` the error of the lowest failed run under it, unless listed."""
    found = list(_failures(listed))
    runs = {run.stamp.run_id: run for _, run in found}
    shown = set(runs)

    def children_of(run_ids: list[str], _: int) -> dict[str, list[str]]:
        children = statements.children_of(view, run_ids, _CHILDREN)
        runs.update((each.stamp.run_id, each) for listed in children.values() for each in listed)
        return {p: [each.stamp.run_id for each in listed] for p, listed in children.items()}

    paths = walk(map(Path, sorted(shown)), children_of, _LEVELS_BELOW).paths.values()
    lowest = {
        p.nodes[0]: runs[p.node] for p in paths if p.previous and runs[p.node].state == "FAIL"
    }
    said = {
        top: f"Under it, {run.statement.job.name} failed: {error}"
        for top, run in zip(lowest, brief_runs(view, [*lowest.values()], ERRORS), strict=True)
        if run.statement.job and (error := cause_of(run.facets))
    }
    return {id(each): said[run.stamp.run_id] for each, run in found if run.stamp.run_id in said}


def joined(view: View, causes: list[DatasetSymptom]) -> list[DatasetSymptom]:
    return _with_one_error(view, _under_each_other(view, causes))


def _failures(found: Iterable[DatasetSymptom]) -> Iterator[tuple[DatasetSymptom, Statement]]:
    return (
        (e, run) for e in found if e.symptom.kind == "failed_run" and (run := e.symptom.statement)
    )


def _under_each_other(view: View, causes: list[DatasetSymptom]) -> list[DatasetSymptom]:
    """The lowest run has the error. One between them may have ended well, as Spark's does."""
    failed = [(cause, run) for cause in causes for _, run in _failures(cause.with_effects)]
    above = ancestors_of(view, (run for _, run in failed))
    tops = {run.stamp.run_id: cause for cause, run in _failures(causes)}
    left = {id(each): each for each in causes}
    for cause, run in sorted(failed, key=lambda each: -len(above[each[1].stamp.run_id])):
        for ancestor in above[run.stamp.run_id] if id(cause) in left else ():
            if (top := tops.get(ancestor.stamp.run_id)) and top is not cause and id(top) in left:
                cause.take_in(left.pop(id(top)))
    return list(left.values())


def _with_one_error(view: View, causes: list[DatasetSymptom]) -> list[DatasetSymptom]:
    failed = sorted(_failures(causes), key=lambda each: each[1].stamp)
    runs = brief_runs(view, [run for _, run in failed], ERRORS) if failed[1:] else []
    latest, left = dict[str, tuple[DatasetSymptom, int]](), {id(each): each for each in causes}
    for (cause, _), run in zip(failed, runs, strict=False):
        error, time = _OF_ONE_RUN.sub("", cause_of(run.facets) or ""), run.statement.stamp.time
        if error in latest and time - latest[error][1] <= HOUR:
            latest[error][0].take_in(left.pop(id(cause)))
        elif error and not _SAYS_NOTHING.search(error):
            latest[error] = cause, time
    return list(left.values())
