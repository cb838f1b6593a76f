"""Adds to the symptoms what a person needs in order to act: their errors and their owners."""

from collections.abc import Iterable, Sequence

from lineage_backend.catalog.datasets import datasets_with_keys
from lineage_backend.catalog.jobs import brief_jobs
from lineage_backend.catalog.runs import brief_runs
from lineage_backend.core.times import format_time
from lineage_backend.openlineage.facets import ERRORS, OWNERSHIP, cause_of
from lineage_backend.store.connection.generations import View
from lineage_backend_client.replies.common import RunReference
from lineage_backend_client.replies.health import Cause, Described, Finding
from lineage_backend_client.replies.verdicts import Doubt
from ..references import run_reference
from ..verdict import Judgement, doubt, judgement
from .causes import BAD_RUNS
from .one_outage import ancestors_of, errors_from_below
from .run_faults import with_error
from .symptoms import DatasetSymptom, some


def described(view: View, found: Iterable[DatasetSymptom]) -> dict[int, Described]:
    """Return each by its `id`. A run's job counts among the owners only if the run is at fault."""
    listed = [each for cause in found for each in (cause, *cause.peers)]
    failed = {
        id(each): run
        for each in listed
        if (run := each.symptom.statement) and each.symptom.kind in BAD_RUNS
    }
    runs = dict(zip(failed, brief_runs(view, [*failed.values()], ERRORS), strict=True))
    above, below = ancestors_of(view, failed.values()), errors_from_below(view, listed)
    lines = {each: [run, *above[run.stamp.run_id]] for each, run in failed.items()}
    jobs = brief_jobs(
        view, {run.job for line in lines.values() for run in line if run.job}, [OWNERSHIP]
    )
    keys = {each.key for each in listed if each.dataset}
    owners = {d.key: d.annotations.owners for d in datasets_with_keys(view, keys, only=[OWNERSHIP])}

    def owners_of(each: DatasetSymptom) -> set[str]:
        """A run with no owner has those of the nearest run above it that has some."""
        line = (jobs[run.job].labels.owners for run in lines.get(id(each), ()) if run.job in jobs)
        return {*owners.get(each.key, ()), *next(filter(None, line), ())}

    def shown(each: DatasetSymptom) -> Described:
        symptom, own = each.symptom, owners_of(each).union(*map(owners_of, each.peers))
        if run := runs.get(id(each)):
            symptom = with_error(symptom, cause_of(run.facets))
        if id(each) in below:
            symptom = symptom._replace(message=f"{symptom.message}\n{below[id(each)]}")
        if others := sorted(
            {s.job.name for e in each.peers if (s := e.symptom.statement) and s.job}
        ):
            symptom = symptom._replace(message=f"{symptom.message}\nWith it failed {some(others)}.")
        if not each.dataset:
            own.update(owner for effect in each.effects for owner in owners.get(effect.key, ()))
        time = format_time(symptom.time)
        by = run_reference(s) if (s := symptom.statement) else RunReference(time, None, None, None)
        return Described(symptom.kind, symptom.state, time, symptom.message, by, sorted(own))

    return {id(each): shown(each) for each in listed}


def judged(causes: Sequence[Finding | Cause], doubts: list[Doubt], truncated: bool) -> Judgement:
    unknown = (
        doubt("set_aside" if c.kind == "set_aside" else "unknown_state", c.message, c.dataset)
        for c in causes
        if c.state == "unknown"
    )
    return judgement(any(each.state == "broken" for each in causes), [*doubts, *unknown], truncated)
