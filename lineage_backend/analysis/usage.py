"""Who reads a table and how, from the queries of logs."""

from collections.abc import Iterable
from typing import TypeVar

from lineage_backend.catalog.datasets import dataset_with_key
from lineage_backend.catalog.jobs import brief_jobs
from lineage_backend.catalog.lookup import DatasetReference, find_root
from lineage_backend.core.times import format_time
from lineage_backend.model.order import merged_by_key
from lineage_backend.model.uses import UNNAMED_USER, UseCount, counts_by_user
from lineage_backend.naming.names import column_identity
from lineage_backend.openlineage.facets import SQL
from lineage_backend.sql.dialects import dialect_of
from lineage_backend.sql.shapes import without_literals
from lineage_backend.store.connection.generations import View
from lineage_backend.store.graph.summaries import read_summaries
from lineage_backend.store.history.past import Past
from lineage_backend_client.replies.usage import Counted, Usage
from .impact.column_reads import column_reads
from .impact.readers import Readers
from .references import dataset_reference

_Key = TypeVar("_Key")
_SHOWN = 10
_MOST_USERS = 100
_LONGEST_QUERY = 2000


def usage_by_people(view: View, reference: DatasetReference) -> Usage:
    table, past = dataset_with_key(view, find_root(view, reference).dataset.key), Past(view)
    latest = {each.job: each for each in Readers(past, [table.name]).of[table.name] if each.job}
    jobs = read_summaries(view, jobs=latest).jobs
    by_user = {name: counts_by_user(job.uses) for name, job in jobs.items() if job.uses}
    totals = _added_up((job, each) for job in by_user for each in by_user[job].values())
    readings = [(latest[job], table.name) for job in totals]
    reads = dict(zip(totals, column_reads(past, readings), strict=True))
    spelled = {column_identity(each.name): each.name for each in table.columns}
    columns = _counted(
        (spelled.get(c, c), totals[job]) for job in totals for c in reads[job].columns
    )
    idle = sorted(set(spelled.values()) - {each.name for each in columns}) if totals else []
    users = ((user or UNNAMED_USER, n) for each in by_user.values() for user, n in each.items())
    joins = ((o.name, totals[job]) for job in totals for o in latest[job].reads - {table.name})
    commonest = sorted(totals, key=lambda job: (-totals[job].times, job))[:_SHOWN]
    dialect = dialect_of(None, None, [table.name.namespace])
    texts = (
        (without_literals(job.facets[SQL] or "", dialect)[:_LONGEST_QUERY], totals[name])
        for name, job in brief_jobs(view, commonest, only=[SQL]).items()
    )
    return Usage(
        dataset=dataset_reference(table.key, table.name),
        total=sum(each.times for each in totals.values()),
        unclear=sum(totals[job].times for job in totals if not reads[job].is_whole),
        users=_counted(users)[:_MOST_USERS],
        columns=[*columns, *(Counted(name, 0, None) for name in idle)],
        queries=_counted(texts),
        joins=_counted(joins)[:_SHOWN],
    )


def _added_up(counts: Iterable[tuple[_Key, UseCount]]) -> dict[_Key, UseCount]:
    return merged_by_key(counts, UseCount.plus)


def _counted(counts: Iterable[tuple[str, UseCount]]) -> list[Counted]:
    ranked = sorted(_added_up(counts).items(), key=lambda each: (-each[1].times, each[0]))
    return [Counted(name, times, format_time(last)) for name, (times, last) in ranked]
