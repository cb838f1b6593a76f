"""An event as it reads under key rules: each dataset by the one name that its key has."""

from msgspec.structs import replace

from lineage_backend.naming.key_rules import KeyRules
from lineage_backend.naming.names import is_location
from lineage_backend.openlineage.events import ColumnLineage, DeclaredLineage, Event, EventDataset


def under_rules(event: Event, rules: KeyRules) -> Event:
    if not rules.rules:
        return event
    job = event.job and replace(
        event.job,
        lineage=tuple((rules.meant_by(o), _declared(said, rules)) for o, said in event.job.lineage),
    )
    return replace(
        event,
        job=job,
        inputs=tuple(_mention(mention, rules) for mention in event.inputs),
        outputs=tuple(_mention(mention, rules) for mention in event.outputs),
    )


def _mention(mention: EventDataset, rules: KeyRules) -> EventDataset:
    dataset, change = rules.meant_by(mention.dataset), mention.change
    if change and change.previous:
        change = change._replace(previous=rules.meant_by(change.previous))
    claims = () if is_location(dataset) else map(rules.meant_by, mention.claims)
    return replace(
        mention,
        dataset=dataset,
        claims=tuple(filter(is_location, claims)),
        other_names=(mention.other_names | {mention.dataset}) - {dataset},
        column_lineage=_columns(mention.column_lineage, rules),
        lineage=mention.lineage and _declared(mention.lineage, rules),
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
