"""Reads the events of a `check`, and keeps the jobs whose SQL is not what the graph has."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from lineage_backend.catalog.jobs import brief_jobs
from lineage_backend.model.definitions import Definitions
from lineage_backend.model.run_sql import RunQuery, RunSql
from lineage_backend.model.sql_links import Setting
from lineage_backend.model.sql_names import EventTables, SqlNames
from lineage_backend.model.sql_reading import run_sql
from lineage_backend.model.statements import Pair
from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.openlineage.events import Event
from lineage_backend.openlineage.facets import PROPOSAL, SQL, Facets, Proposed
from lineage_backend.openlineage.parse import shown_value
from lineage_backend.openlineage.renaming import under_rules
from lineage_backend.projection.batch import Batch
from lineage_backend.sql.plan import PARSED, ParsedSql
from lineage_backend.store.catalog import lookup
from lineage_backend.store.connection.generations import View
from lineage_backend.store.events.event_log import event_order
from lineage_backend.store.graph.definitions import with_definitions
from lineage_backend.store.graph.summaries import read_summaries
from .contracts import contract_changes


class Proposal(NamedTuple):
    job: JobName
    shared_job: JobName
    sql: RunSql
    dropped: list[tuple[DatasetName, str | None]]
    # Its tables, with their names completed by the options alone.
    as_given: set[DatasetName]
    text: str
    dialect: str
    about: Proposed


class Request(NamedTuple):
    """`about` has all the jobs, by each table that they list as an output and else by their name.

    `columns` are those that tables are said to have by now.
    """

    changed: list[Proposal]
    unchanged: int
    deleted: set[JobName]
    about: dict[DatasetName | JobName, Proposed]
    columns: dict[DatasetName, tuple[str, ...]]


def request_of(view: View, given: list[Event]) -> Request:
    events = [under_rules(each, view.ids.rules) for each in given]
    about: dict[DatasetName | JobName, Proposed] = {}
    texts = dict[str, str]()
    for event in (each for each in events if each.job):
        assert event.job
        facets = Facets(shown_value(event.text)["job"].get("facets") or {})
        texts[event.id] = facets[SQL] or ""
        about |= {each.dataset: facets[PROPOSAL] for each in event.outputs}
        about |= {} if event.outputs else {event.job.name: facets[PROPOSAL]}
    with_sql = [each for each in events if each.job and each.job.query]
    about |= _with_contract_changes(view, with_sql, about)
    stored = _stored_texts(view, with_sql)
    changed = {
        each.id
        for each in with_sql
        for more in [_about(each, about)]
        if stored.get(each.id) != texts[each.id] or more.changes_rows or more.contract_changes
    }
    found = _proposals(view, [each for each in given if each.id in changed], texts, about)
    return Request(
        changed=sorted(found, key=lambda each: each.job),
        unchanged=len(with_sql) - len(changed),
        deleted={each.job.name for each in events if each.job and each.job.deleted},
        about=about,
        columns={
            o.dataset: o.schema.top_level
            for e in events
            if not e.job
            for o in e.outputs
            if o.schema
        },
    )


def _about(event: Event, about: dict[DatasetName | JobName, Proposed]) -> Proposed:
    names = [*(each.dataset for each in event.outputs), *([event.job.name] if event.job else ())]
    return next((about[each] for each in names if each in about), Proposed())


def _with_contract_changes(
    view: View, events: list[Event], about: dict[DatasetName | JobName, Proposed]
) -> dict[DatasetName | JobName, Proposed]:
    unknown = {
        output.dataset: (about[output.dataset], event.job.query.dialect)
        for event in events
        for output in event.outputs
        if event.job and event.job.query and about[output.dataset].lacks_earlier_contract
    }
    found = contract_changes(view, unknown)
    return {table: replace(about[table], contract_changes=each) for table, each in found.items()}


def _stored_texts(view: View, events: list[Event]) -> dict[str, str | None]:
    """A model may have last run under another of its names, which its pair tells."""
    named = {each.id: each.job for each in events if each.job}
    pairs = {
        each.id: Pair(
            view.ids.rules.shared_job(job.name, job.is_dbt_model), each.outputs[0].dataset
        )
        for each in events
        if each.outputs and (job := each.job)
    }
    known = read_summaries(view, pairs=pairs.values()).pairs
    names = {event: known[pair].job if pair in known else None for event, pair in pairs.items()}
    names = {event: job.name for event, job in named.items()} | names
    jobs = brief_jobs(view, set(filter(None, names.values())), only=[SQL])
    return {
        event: jobs[name].facets[SQL]
        for event, name in names.items()
        if name in jobs and not jobs[name].summary.deleted
    }


def _proposals(
    view: View,
    events: list[Event],
    texts: dict[str, str],
    about: dict[DatasetName | JobName, Proposed],
) -> Iterator[Proposal]:
    """A name may leave out what the graph can fill in, and a lone SELECT is the file's model."""
    batch = Batch(events, view.ids.rules, event_order(view.runner, {e.id: e.text for e in events}))
    last = {
        stamp: max(own, key=lambda e: bool(e.job and e.job.query))
        for stamp, own in batch.events_of_run.items()
    }
    queries = [
        (run, last[stamp], run.job.value, run.query.value)
        for stamp, run in batch.runs.items()
        if run.query and run.query.value and run.job.value
    ]
    parsed = [PARSED.decode(query.parsed) for *_, query in queries]
    names = {table.parts[-1].strip('"') for each in parsed for table in each.all_tables}
    stems = {job: PurePosixPath(job.name).stem.lower() for _, _, job, _ in queries}
    by_last_part = defaultdict(list)
    for node in lookup.by_last_part(view, [*names, *stems.values()]).datasets if queries else ():
        by_last_part[node.namespace, node.name.lower().rpartition(".")[2]].append(node.full_name)
    for (run, event, job, query), sql in zip(queries, parsed, strict=True):
        namespace = view.ids.rules.namespace(query.defaults.namespace) if query.defaults else ""
        own = (table.parts[-1].strip('"').lower() for table in sql.all_tables)
        is_complete = bool(event.job and event.job.dbt_kind)
        alike = frozenset(
            n for each in own for n in by_last_part[namespace, each] if not is_complete
        )
        outputs, more = frozenset(run.content.outputs) or alike, _about(event, about)
        if not (run.content.outputs or sql.calls) and all(o.table is None for o in sql.outputs):
            outputs = frozenset(() if more.only_reads else by_last_part[namespace, stems[job]])
        reader = partial(_read, view, query, run.content.inputs | alike, outputs)
        [found] = with_definitions(view, [reader], lambda sql: sql)
        plain = _names_among(view, frozenset(), query)
        as_given = {each.dataset for table in sql.tables if (each := plain.written(table))}
        dropped = [*_dropped(sql, _names_among(view, alike, query))]
        dialect = event.job.query.dialect if event.job and event.job.query else ""
        yield Proposal(
            job, run.shared_job or job, found, dropped, as_given, texts[event.id], dialect, more
        )


def _read(
    view: View,
    query: RunQuery,
    inputs: frozenset[DatasetName],
    outputs: frozenset[DatasetName],
    known: Definitions,
) -> RunSql:
    return run_sql([query], inputs, outputs, {}, view.ids.rules, Setting(known))


def _names_among(view: View, datasets: frozenset[DatasetName], query: RunQuery) -> SqlNames:
    tables = EventTables(datasets, {})
    return SqlNames(tables, tables, query.defaults, False, view.ids.rules)


def _dropped(parsed: ParsedSql, names: SqlNames) -> Iterator[tuple[DatasetName, str | None]]:
    for number, column in parsed.dropped:
        if found := names.written(parsed.tables[number]):
            yield found.dataset, column
