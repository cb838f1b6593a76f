"""What the write path reads: small summaries, and history only when something is taken back."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from lineage_backend.events.model import Event
from lineage_backend.events.names import DatasetName, JobName
from lineage_backend.rules.columns import Columns
from lineage_backend.rules.edges import PairSummary
from lineage_backend.rules.jobs import LatestRun
from lineage_backend.rules.order import Stamp
from lineage_backend.rules.runs import RunSummary
from lineage_backend.rules.statements import Pair
from lineage_backend.store import ids, packing
from lineage_backend.store.cypher_files import cypher
from lineage_backend.store.database import Runner

_Name = TypeVar("_Name")
_Summary = TypeVar("_Summary")
_ALL_TIME = -(2**62)


class Summaries(NamedTuple):
    """What is stored about some names. One that is not stored is absent."""

    pairs: dict[Pair, PairSummary]
    datasets: dict[DatasetName, Columns]
    jobs: dict[JobName, LatestRun | None]


def lock_store(transaction: Runner) -> None:
    transaction.run(cypher("ingest/lock"))


def read_runs(
    transaction: Runner, events: Sequence[Event]
) -> tuple[set[str], dict[str, RunSummary]]:
    """Return the ids of those events that are stored, and the stored summaries by run id."""
    runs = {ids.statement_id(Stamp(e.time, e.run_id)): e.run_id for e in events if e.run_id}
    [[stored, summaries]] = transaction.run(
        cypher("ingest/get_runs"), events=[event.id for event in events], statements=list(runs)
    )
    return set(stored), _by_name(runs, summaries, packing.RUN.unpack)


def read_summaries(
    transaction: Runner,
    pairs: Iterable[Pair],
    datasets: Iterable[DatasetName],
    jobs: Iterable[JobName],
) -> Summaries:
    pair_ids = {ids.pair_id(pair): pair for pair in pairs}
    dataset_ids = {ids.dataset_id(dataset): dataset for dataset in datasets}
    job_ids = {ids.job_id(job): job for job in jobs}
    [[pair_rows, dataset_rows, job_rows]] = transaction.run(
        cypher("ingest/get_summaries"),
        pairs=list(pair_ids),
        datasets=list(dataset_ids),
        jobs=list(job_ids),
    )
    return Summaries(
        _by_name(pair_ids, pair_rows, packing.PAIR.unpack),
        _by_name(dataset_ids, dataset_rows, packing.COLUMNS.unpack),
        _by_name(job_ids, job_rows, lambda run: LatestRun(*run) if run[1] else None),
    )


def read_history(
    transaction: Runner, pair: Pair, *, with_columns: bool, leaving_out: Iterable[Stamp]
) -> list[RunSummary]:
    """Return the statements about a pair from its latest settled one on."""
    wanted = {
        "pair": ids.pair_id(pair),
        "with_columns": with_columns,
        "except": [ids.statement_id(stamp) for stamp in leaving_out],
    }
    settled = transaction.run(cypher("ingest/get_latest_settled"), **wanted)
    since = settled[0][0] if settled else _ALL_TIME
    rows = transaction.run(cypher("ingest/get_history"), since=since, **wanted)
    return [packing.RUN.unpack(summary) for (summary,) in rows]


def read_latest_run(
    transaction: Runner, job: JobName, *, leaving_out: Iterable[Stamp]
) -> LatestRun | None:
    wanted = {"job": ids.job_id(job), "except": [ids.statement_id(s) for s in leaving_out]}
    rows = transaction.run(cypher("ingest/get_latest_run"), **wanted)
    return LatestRun(*rows[0]) if rows else None


def _by_name(
    names: dict[str, _Name], rows: list[list[Any]], unpack: Callable[[Any], _Summary]
) -> dict[_Name, _Summary]:
    return {names[node_id]: unpack(stored) for node_id, stored in rows}
