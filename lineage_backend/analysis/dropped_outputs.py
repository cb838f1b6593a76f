"""Jobs whose output was dropped or rebuilt after their last run, and which may well run again.

That ends their edges, or leaves those leading nowhere. It does not stop the job.
"""

from collections.abc import Collection, Iterable, Iterator, Set
from typing import NamedTuple

from more_itertools import map_reduce

from lineage_backend.core.times import END_OF_TIME, format_time
from lineage_backend.model.datasets import is_passed_through
from lineage_backend.model.schedules import is_to_go_on
from lineage_backend.model.statements import Pair
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.store.graph.hidden_edges import hidden_edges
from lineage_backend.store.history import health
from lineage_backend.store.history.health import RUNS_COMPARED
from lineage_backend.store.history.past import Past
from .references import dataset_reference
from .turns import PossibleUse
from .verdict import doubt
from .why.examining import reference_times


class InterruptedUse(NamedTuple):
    """If it `has_edge`, the graph leads from the `table` as far as the output, which is dropped."""

    times: list[int]
    pair: Pair
    job: JobName
    table: DatasetName
    has_edge: bool


def interrupted_uses(past: Past, tables: Set[DatasetName]) -> Iterator[InterruptedUse]:
    for summary, times in health.interrupted_pairs(past.view, tables):
        output, standing = summary.pair.output, summary.source_times()
        sources = (table for layer in summary.sources.layers for table in layer.value & tables)
        for table in hidden_edges(past.view).shown(sources, output) - {output}:
            if summary.job and times:
                yield InterruptedUse(times, summary.pair, summary.job, table, table in standing)


def due_again(past: Past, found: Iterable[InterruptedUse]) -> Iterator[PossibleUse]:
    """A job may give its output a new name in each run, so all its uses of a table count."""
    by_job = map_reduce(found, lambda each: (each.table, each.pair.job))
    latest = reference_times(past.view, END_OF_TIME).latest if by_job else 0
    for _, uses in sorted(by_job.items()):
        times = sorted(time for each in uses for time in each.times)
        if is_to_go_on(times[-RUNS_COMPARED:], latest):
            _, pair, job, table, _ = max(uses, key=lambda each: (each.times[-1], each.pair))
            reason = (
                f"{job.name}: it read {table.name} on {format_time(times[-1])}, and may run again "
                f"although {pair.output.name} has since been dropped or rebuilt"
            )
            reference = dataset_reference(past.view.ids.rules.key(table), table)
            yield PossibleUse(job, table, doubt("dropped_output", reason, reference, job))


def only_dropped_for_now(past: Past, dropped: Collection[DatasetName]) -> set[DatasetName]:
    """Return the temporary tables, and the staging tables that keep being made and dropped."""
    known = past.summaries(dropped)
    staged = {name: each.lifecycle.recent for name, each in known.items() if each.lifecycle.retired}
    latest = reference_times(past.view, END_OF_TIME).latest if staged else 0
    return {
        name
        for name, each in known.items()
        if is_to_go_on(staged.get(name, ()), latest)
        or (each.metadata and is_passed_through(each.metadata, each.lifecycle))
    }
