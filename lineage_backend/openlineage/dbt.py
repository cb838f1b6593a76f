"""What dbt's events mean: the tables that dbt names but never builds, and a model's labels."""

import re

from msgspec.structs import replace

from lineage_backend.naming.names import dataset_name
from lineage_backend.sql.shapes import plain_text
from .events import Event, EventDataset, EventJob, EventRun, EventType, InlinedModels, only_named
from .facets import Labels

EPHEMERAL = "ephemeral"
_INLINED = re.compile(r"__dbt__cte__(\w+)")
AUDIT_SCHEMA = "dbt_test__audit"
_PART = r"""(?:"[^"]{1,300}+"|`[^`]{1,300}+`|\[[^\]]{1,300}+\]|[\w$]{1,300}+)"""
# dbt writes out each table that a model refers to in full, so no parser is needed to find them.
_TABLE_OR_NOISE = re.compile(
    r"--[^\n]*+|/\*.*?(?:\*/|\Z)|'[^']*+'"
    r"|\b(?:extract|trim|substring)\s*+\([^()]{0,100}?\bfrom\b|\bdistinct\s++from\b"
    rf"|\b(?:from|join)\s++({_PART}(?:\.{_PART}){{1,2}})"
    r'|,\s*+("[^"]{1,300}+"\."[^"]{1,300}+"\."[^"]{1,300}+")(?!\.)',
    re.DOTALL | re.IGNORECASE,
)
_QUOTES = re.compile(r'["`\[\]]')
_FILLS_AUDIT_TABLE = re.compile(
    rf"\bcreate\s[\w\s]{{0,60}}?\b(?:table|view)\s++\S{{0,600}}?{AUDIT_SCHEMA}", re.IGNORECASE
)
_BUILDS = [re.compile(rf"\b(?:{words})\b", re.IGNORECASE) for words in ("select", "create|into")]


def inlined_models(query: str) -> InlinedModels | None:
    """None unless dbt has put ephemeral models into the query."""
    if not (models := _INLINED.findall(query)):
        return None
    tables = (_QUOTES.sub("", a or b) for a, b in _TABLE_OR_NOISE.findall(query) if a or b)
    return InlinedModels(tuple(sorted({m.lower() for m in models})), tuple(sorted(set(tables))))


def as_snapshot(query: str, own_columns: tuple[str, ...]) -> str:
    """A snapshot's table has the columns of its SELECT, and then some that dbt adds."""
    if not query.strip() or _BUILDS[1].search(plain_text(query, "")):
        return query
    added = "".join(f", null as {name}" for name in own_columns)
    return f"select *{added} from ({query.strip().rstrip(';')}\n) as snapshotted"


def stores_failures(query: str) -> bool:
    return bool(query) and _FILLS_AUDIT_TABLE.search(query) is not None


def with_labels(event: Event) -> Event:
    """A model's run describes its table. Only a success lists exposures, and it lists them all."""
    job, run = event.job, event.run
    if not (job and run and job.is_dbt_model):
        return event
    labels = (run.labels or Labels()).plus(list(job.tags), list(job.owners))

    def exposed(given: EventDataset) -> EventDataset:
        is_unused = event.type is EventType.COMPLETE and given.exposures is None
        return replace(given, exposures=()) if is_unused else given

    def labelled(given: EventDataset) -> EventDataset:
        return replace(given, labels=labels.plus([], list(given.model_owners)))

    return replace(
        event,
        run=replace(run, labels=labels),
        inputs=tuple(map(exposed, event.inputs)),
        outputs=tuple(labelled(exposed(given)) for given in event.outputs),
    )


def without_unbuilt(event: Event) -> Event:
    """Set audit tables aside, and put the tables that ephemeral models read in their place."""
    job = event.job
    if not (job and job.dbt_kind):
        return event
    audit = {o.dataset for o in event.outputs if job.dbt_kind == "TEST" and _is_audit_table(o)}
    inputs, outputs = event.inputs, tuple(o for o in event.outputs if o.dataset not in audit)
    if job.inlined:
        inputs = _behind_ephemeral_models(inputs, job.inlined)
    return replace(event, inputs=inputs, outputs=outputs, audit_tables=frozenset(audit))


def _behind_ephemeral_models(
    inputs: tuple[EventDataset, ...], inlined: InlinedModels
) -> tuple[EventDataset, ...]:
    """Older versions of dbt-ol do not say how a model is materialized, but its SQL shows it."""
    models, tables = set(inlined.models), {table.lower() for table in inlined.tables}

    def marked(given: EventDataset) -> EventDataset:
        name = given.dataset.name.lower()
        if given.materialized == EPHEMERAL or (
            name.rpartition(".")[2] in models and name not in tables
        ):
            return replace(given, materialized=EPHEMERAL, is_source=False)
        return given

    inputs = tuple(map(marked, inputs))
    if not (model := next((given.dataset for given in inputs if not given.is_source), None)):
        return inputs
    read = (table for table in inlined.tables if table.count(".") == model.name.count("."))
    return (*inputs, *(only_named(dataset_name(model.namespace, table)) for table in read))


def note_for_parent(event: Event) -> Event | None:
    """With structured logs, each statement of a model or a test is a run of its own.

    Only those show what a model is built from, and that a test stores its failures.
    """
    job, run = event.job, event.run
    if not (job and job.is_dbt_statement and run and run.parent_id and run.parent_job):
        return None
    builds = job.query and (job.query.fault or all(w.search(job.query.text) for w in _BUILDS))
    if not ((builds or job.stores_failures) and all(run.parent_job)):
        return None
    node = EventJob(run.parent_job, None, None, False, False, (), (), dbt_kind=job.dbt_kind)
    node = replace(node, stores_failures=job.stores_failures, query=job.query if builds else None)
    parent = EventRun(run.parent_id, None, ())
    return Event(event.id, "", event.time, EventType.OTHER, parent, node, (), (), ())


def _is_audit_table(output: EventDataset) -> bool:
    return output.materialized == "test" or AUDIT_SCHEMA in output.dataset.name.lower()
