"""Reads the events of a `check`, and keeps the jobs whose SQL is not what the graph has."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec import Struct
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
from lineage_backend.store.history.past import Past
from .contracts import contract_changes
from .effects import FileEffects, TableEffects
from .routines import ChangedRoutines, Reader


class Proposal(Struct, frozen=True):
    """A job with new SQL, or one that calls a changed routine."""

    job: JobName
    shared_job: JobName
    sql: RunSql
    text: str
    about: Proposed
    dialect: str = ""
    dropped: list[tuple[DatasetName, str | None]] = []
    # Its tables, with their names completed by the options alone.
    as_given: set[DatasetName] = set()
    effects: dict[DatasetName, TableEffects] = {}
    # What it takes away that the graph does not hold, and the routines that it calls in vain.
    unjudged: list[str] = []
    lost_calls: list[str] = []


class Request(NamedTuple):
    """`about` has all the jobs, by each table that they list as an output and else by their name.

    `columns` are those that tables are said to have by now.
    """

    changed: list[Proposal]
    unchanged: int
    deleted: set[JobName]
    about: dict[DatasetName | JobName, Proposed]
    columns: dict[DatasetName, tuple[str, ...]]

    @property
    def outdated_jobs(self) -> set[JobName]:
        """Return those whose stored SQL would no longer be what runs."""
        return {each.job for each in self.changed} | self.deleted


def request_of(past: Past, given: list[Event]) -> Request:
    view = past.view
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
    deleted = {each.job.name for each in events if each.job and each.job.deleted}
    drafts = list(_drafts(view, [e for e in given if e.id in changed], texts, stored, about))
    found = _with_routines(past, drafts, deleted)
    return Request(
        changed=sorted(found, key=lambda each: each.job),
        unchanged=len(with_sql) - len(changed),
        deleted=deleted,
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


def _with_routines(
    past: Past, drafts: list[tuple[Proposal, Reader]], deleted: set[JobName]
) -> Iterator[Proposal]:
    """Each job sees the routines of the others, and so do the stored jobs that call those."""
    routines = ChangedRoutines(past, (each.sql for each, _ in drafts))
    for each, reader in drafts:
        if routines.may_bear_on(each.sql):
            sql, lost = routines.relinked(reader, each.sql)
            each = replace(each, sql=sql, lost_calls=lost)
        yield each
    callers = routines.callers({each.job for each, _ in drafts} | deleted)
    jobs = brief_jobs(past.view, callers, only=[SQL])
    for name, job in jobs.items():
        statement, (sql, lost), used = callers[name]
        why = f"it uses {', '.join(used)}, which is changed or dropped"
        # Its own DDL has already run.
        sql = replace(sql, alterations={}, declared={})
        text, about = job.facets[SQL] or "", Proposed(changes_rows=why)
        yield Proposal(name, statement.shared_job or name, sql, text, about, lost_calls=lost)


def _drafts(
    view: View,
    events: list[Event],
    texts: dict[str, str],
    stored: dict[str, str | None],
    about: dict[DatasetName | JobName, Proposed],
) -> Iterator[tuple[Proposal, Reader]]:
    """A name may leave out what the graph can fill in, and a lone SELECT is the file's model."""
    batch = Batch(events, view.ids.rules, event_order(view.runner, {e.id: e.text for e in events}))
    last = {
        stamp: max(own, key=lambda e: bool(e.job and e.job.query))
        for stamp, own in batch.events_of_run.items()
    }
    queries = [
        (run, last[stamp], run.job.value, _as_run(run.query.value))
        for stamp, run in batch.runs.items()
        if run.query and run.query.value and run.job.value
    ]
    parsed = [PARSED.decode(query.parsed) for *_, query in queries]
    effects = {e.id: _effects(e, texts[e.id], stored.get(e.id)) for _, e, _, _ in queries}
    created = {word for each in effects.values() for word in each.created}
    names = {table.word for each in parsed for table in each.all_tables}
    names.update(word for each in effects.values() for word in each.words)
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
        file = effects[event.id]
        named = _names_among(
            view, alike.union(*(by_last_part[namespace, w] for w in file.words)), query
        )
        dropped = [*_dropped(sql, named), *((each, None) for each in file.dropped(view, named))]
        proposal = Proposal(
            job=job,
            shared_job=run.shared_job or job,
            sql=found,
            text=texts[event.id],
            about=more,
            dialect=_dialect(event),
            dropped=dropped,
            as_given=as_given,
            effects=file.on_tables(view, named),
            unjudged=list(file.unjudged(created)),
        )
        yield proposal, reader


def _as_run(query: RunQuery) -> RunQuery:
    """The question is what happens if it runs, so its DROP counts even among several files."""
    defaults = query.defaults and query.defaults._replace(may_not_have_run=False)
    return query._replace(defaults=defaults)


def _effects(event: Event, text: str, earlier: str | None) -> FileEffects:
    """A node of dbt's is only a query."""
    is_query = event.job and event.job.dbt_kind
    return FileEffects("" if is_query else text, None if is_query else earlier, _dialect(event))


def _dialect(event: Event) -> str:
    return event.job.query.dialect if event.job and event.job.query else ""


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
