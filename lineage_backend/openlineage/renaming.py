"""Applies key rules to an event, so that names with the same key are one dataset."""

from msgspec.structs import replace

from lineage_backend.naming.key_rules import KeyRules
from lineage_backend.naming.names import is_location
from .events import Event, EventDataset
from .facets import ColumnLineage, DeclaredLineage


def under_rules(event: Event, rules: KeyRules) -> Event:
    if not rules.rules:
        return event
    job = event.job and replace(
        event.job,
        lineage=tuple((rules.meant_by(o), _declared(each, rules)) for o, each in event.job.lineage),
    )
    return replace(
        event,
        job=job,
        inputs=tuple(_dataset(given, rules) for given in event.inputs),
        outputs=tuple(_dataset(given, rules) for given in event.outputs),
    )


def _dataset(given: EventDataset, rules: KeyRules) -> EventDataset:
    dataset, change = rules.meant_by(given.dataset), given.change
    if change and change.previous:
        change = change._replace(previous=rules.meant_by(change.previous))
    claims = () if is_location(dataset) else map(rules.meant_by, given.claims)
    return replace(
        given,
        dataset=dataset,
        claims=tuple(filter(is_location, claims)),
        other_names=(given.other_names | {given.dataset}) - {dataset},
        column_lineage=_columns(given.column_lineage, rules),
        lineage=given.lineage and _declared(given.lineage, rules),
        change=change,
    )


def _declared(lineage: DeclaredLineage, rules: KeyRules) -> DeclaredLineage:
    sources = frozenset(map(rules.meant_by, lineage.sources))
    return DeclaredLineage(sources, _columns(lineage.fields, rules))


def _columns(lineage: ColumnLineage | None, rules: KeyRules) -> ColumnLineage | None:
    if lineage is None or all(rules.meant_by(source) == source for source in lineage.sources):
        return lineage
    edges = (edge._replace(source=rules.meant_by(edge.source)) for edge in lineage.edges)
    return replace(lineage, edges=tuple(edges))
