"""Reads the rules' summaries by name. A name that is not stored is absent from the result."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from lineage_backend.model.datasets import DatasetSummary
from lineage_backend.model.edges import PairSummary
from lineage_backend.model.jobs import JobSummary
from lineage_backend.model.runs import Claims, ResolvedRun, claimed_next
from lineage_backend.model.statements import Pair
from lineage_backend.model.terms import Term, TermSummary
from lineage_backend.naming.names import DatasetName, JobName
from ..connection import packing
from ..connection.generations import View

_Name = TypeVar("_Name")
_Summary = TypeVar("_Summary")
_SMALL = 4000
_BYTES_PER_ROW = 6


class Summaries(NamedTuple):
    pairs: dict[Pair, PairSummary]
    datasets: dict[DatasetName, DatasetSummary]
    jobs: dict[JobName, JobSummary]
    terms: dict[Term, TermSummary]


def read_runs(view: View, statement_ids: Iterable[str]) -> dict[str, ResolvedRun]:
    return read_runs_of(view, statement_ids, [])[0]


def read_summaries(
    view: View,
    *,
    pairs: Iterable[Pair] = (),
    datasets: Iterable[DatasetName] = (),
    jobs: Iterable[JobName] = (),
    terms: Iterable[Term] = (),
) -> Summaries:
    pair_ids = {view.ids.pair(pair): pair for pair in pairs}
    dataset_ids = {view.ids.dataset(dataset): dataset for dataset in datasets}
    job_ids = {view.ids.job(job): job for job in jobs}
    term_ids = {view.ids.term(term): term for term in terms}
    wanted = {
        "pairs": [*pair_ids],
        "datasets": [*dataset_ids],
        "jobs": [*job_ids],
        "terms": [*term_ids],
    }
    if not any(wanted.values()):
        return Summaries({}, {}, {}, {})
    view.guard.touch([*dataset_ids, *job_ids, *term_ids])
    [[pair_rows, dataset_rows, job_rows, term_rows]] = view.run(
        "ingest/get_summaries", wanted=wanted
    )
    spend_on(view, (packed for _, packed in pair_rows))
    return Summaries(
        _by_name(pair_ids, pair_rows, packing.PAIR.unpack),
        _by_name(dataset_ids, dataset_rows, packing.DATASET.unpack),
        _by_name(job_ids, job_rows, packing.JOB.unpack),
        _by_name(term_ids, term_rows, _term_summary),
    )


def read_claims(view: View, locations: Iterable[DatasetName]) -> Claims:
    """Return their claims, and any claim in turn on the tables that own them."""
    claims, asked, wanted = Claims(), set[DatasetName](), set(locations)
    while wanted:
        claims |= (found := _read_claims(view, wanted))
        asked |= wanted
        wanted = set(filter(None, (claimed_next(each.value) for each in found.values()))) - asked
    return claims


def _read_claims(view: View, locations: Iterable[DatasetName]) -> Claims:
    wanted = {view.ids.dataset(location): location for location in locations}
    view.guard.touch(wanted)
    rows = view.run("ingest/get_claims", ids=list(wanted)) if wanted else []
    return _by_name(wanted, rows, packing.CLAIM.unpack)


def read_pairs_of(
    view: View, outputs: Iterable[DatasetName], jobs: Iterable[JobName]
) -> list[PairSummary]:
    wanted = {
        "outputs": list(map(view.ids.dataset, outputs)),
        "jobs": list(map(view.ids.job, jobs)),
    }
    rows = view.run("ingest/get_pairs", **wanted) if any(wanted.values()) else []
    spend_on(view, (packed for (packed,) in rows))
    found = [packing.PAIR.unpack(packed) for (packed,) in rows]
    # A pair is guarded by its output and its job.
    jobs_named = {view.ids.job(each.job) for each in found if each.job}
    view.guard.touch(jobs_named | {view.ids.dataset(each.pair.output) for each in found})
    return found


def read_runs_of(
    view: View, statement_ids: Iterable[str], event_ids: Iterable[str]
) -> tuple[dict[str, ResolvedRun], int]:
    """As `read_packed_runs`, with the summaries unpacked."""
    packed, stored = read_packed_runs(view, statement_ids, event_ids)
    return {statement: packing.RUN.unpack(each) for statement, each in packed.items()}, stored


def read_packed_runs(
    view: View, statement_ids: Iterable[str], event_ids: Iterable[str] = ()
) -> tuple[dict[str, bytes], int]:
    """Return those statements by id, and how many of those events are stored."""
    statements = set(statement_ids)
    wanted = {"events": list(event_ids), "statements": list(statements)}
    view.guard.touch(statements)
    [[stored, rows]] = view.run("ingest/get_runs", wanted=wanted)
    spend_on(view, (packed for _, packed in rows))
    return dict(rows), stored


def spend_on(view: View, packed: Iterable[bytes]) -> None:
    """Only large summaries count: they are slow to unpack and compare, even if nothing changes."""
    view.guard.spend(sum(len(each) for each in packed if len(each) > _SMALL) // _BYTES_PER_ROW)


def _term_summary(stored: list[Any]) -> TermSummary:
    created, uri_time, uri = stored
    return TermSummary(created, (uri_time, uri) if uri else None)


def _by_name(
    names: dict[str, _Name], rows: list[list[Any]], unpack: Callable[[Any], _Summary]
) -> dict[_Name, _Summary]:
    return {names[node_id]: unpack(stored) for node_id, stored in rows}
