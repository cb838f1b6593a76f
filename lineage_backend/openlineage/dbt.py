"""What dbt's events mean: the tables that dbt names but never builds, and a model's labels."""

import re

from msgspec.structs import replace

from lineage_backend.naming.names import dataset_name
from .events import Event, EventDataset, EventJob, EventRun, EventType, only_named
from .facets import Labels

EPHEMERAL = "ephemeral"
_INLINED = "__dbt__cte__"
_AUDIT_SCHEMA = "dbt_test__audit"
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
    rf"\bcreate\s[\w\s]{{0,60}}?\b(?:table|view)\s++\S{{0,600}}?{_AUDIT_SCHEMA}", re.IGNORECASE
)


def tables_behind_ephemeral_models(query: str) -> tuple[str, ...] | None:
    """List the tables of a query into which dbt has put ephemeral models. None for any other."""
    if _INLINED not in query:
        return None
    found = (a or b for a, b in _TABLE_OR_NOISE.findall(query))
    return tuple(sorted({_QUOTES.sub("", name) for name in found if name}))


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
    inlined = [given.dataset for given in inputs if given.materialized == EPHEMERAL]
    if inlined and job.tables_in_sql is not None:
        namespace, dots = inlined[0].namespace, inlined[0].name.count(".")
        read = (dataset_name(namespace, t) for t in job.tables_in_sql if t.count(".") == dots)
        inputs = tuple(replace(i, is_source=i.materialized != EPHEMERAL) for i in inputs)
        inputs += tuple(map(only_named, read))
    return replace(event, inputs=inputs, outputs=outputs, audit_tables=frozenset(audit))


def note_for_parent(event: Event) -> Event | None:
    """Only the SQL that a test ran, which is a run of its own, shows that it stores failures."""
    job, run = event.job, event.run
    if not (job and job.stores_failures and run and run.parent_id and run.parent_job):
        return None
    if job.dbt_kind != "SQL" or not all(run.parent_job):
        return None
    test = EventJob(run.parent_job, None, None, False, False, (), (), stores_failures=True)
    parent = EventRun(run.parent_id, None, ())
    return Event(event.id, "", event.time, EventType.OTHER, parent, test, (), (), ())


def _is_audit_table(output: EventDataset) -> bool:
    return output.materialized == "test" or _AUDIT_SCHEMA in output.dataset.name.lower()
