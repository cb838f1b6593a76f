"""The events of one distinct query: its last runs if it writes, and who has run it on which day."""

import json
import uuid
from collections.abc import Iterator
from typing import NamedTuple

from lineage_backend.openlineage.facets import USES, Use
from lineage_backend.sql.shapes import names_data_in_strings, without_literals
from ..sql_events import Json, SqlOrigin, event_text, facet, sql_facets
from .rows import RecordedEdge
from .steps import step_of

_RUN_IDS = uuid.UUID("7b1d6a0e-2c53-4f0a-9a47-3e8f5c6d1b90")


class CountedQuery(NamedTuple):
    """`job` is the name that the log gives it, if any. The latest of `uses` comes last."""

    name: str
    job: str
    text: str
    origin: SqlOrigin
    defaults: Json
    destination: str
    recorded: list[RecordedEdge]
    only_reads: bool
    uses: list[Use]
    run_times: list[int]


def events_of(query: CountedQuery, dialect: str) -> Iterator[str]:
    text, latest = query.text, query.uses[-1][0]
    # A statement that names its own target needs no other.
    is_filled = query.destination and (not text or step_of(text, dialect).kind == "read")
    tables = _tables(query.origin.namespace, query.destination if is_filled else "", query.recorded)
    if query.only_reads and not names_data_in_strings(text):
        text = without_literals(text, dialect)
    facets = sql_facets(text, query.origin, **query.defaults) if text else {}
    named = {"namespace": query.origin.job_namespace or "sql", "name": query.job or query.name}
    for time in query.run_times or [latest]:
        uses = facet(uses=query.uses * (time == latest), onlyReads=query.only_reads or None)
        parts = {"job": named | {"facets": facets | {USES.name: uses}}, **tables}
        if query.run_times:
            run = {"runId": str(uuid.uuid5(_RUN_IDS, json.dumps([time, named, query.name])))}
            parts |= {"eventType": "COMPLETE", "run": run}
        yield event_text("RunEvent" if query.run_times else "JobEvent", time, **parts)


def _tables(namespace: str, destination: str, recorded: list[RecordedEdge]) -> Json:
    """Return the inputs and the outputs that the engine itself has named."""
    fields: dict[str, Json] = {destination: {}} if destination else {}
    for source, source_column, target, column in (each for each in recorded if each[2]):
        into = fields.setdefault(target, {}).setdefault(column, {"inputFields": []})
        into["inputFields"].append({"namespace": namespace, "name": source, "field": source_column})
    inputs = [{"namespace": namespace, "name": name} for name in sorted({e[0] for e in recorded})]
    outputs = [
        {
            "namespace": namespace,
            "name": name,
            "facets": {"columnLineage": facet(fields=own) if own else None},
        }
        for name, own in fields.items()
    ]
    return {"inputs": inputs, "outputs": outputs} if inputs or outputs else {}
