"""The inputs, outputs and lineage of a run's events, and how they add up."""

from collections.abc import Mapping
from operator import or_

from msgspec import Struct

from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.events import Event
from lineage_backend.openlineage.facets import (
    DROP,
    ColumnEdge,
    ColumnLineage,
    DeclaredLineage,
    LifecycleChange,
)
from .order import Order, Stamp, Stamped, merged_by_key
from .sizes import Size

# In one event, the job's `lineage` facet has the last word.
_AFTER_EVERY_DATASET = 2**30

# The table that each location means.
Aliases = Mapping[DatasetName, DatasetName]


class Declaration(Struct, frozen=True, array_like=True):
    """An explicit `lineage` facet's word on one output. `columns` is None if it lists none."""

    sources: frozenset[DatasetName]
    columns: frozenset[ColumnEdge] | None


Declarations = dict[DatasetName, Stamped[Declaration | None]]


class Content(Struct, frozen=True, array_like=True):
    """A stamped None marks a deleted facet."""

    inputs: frozenset[DatasetName] = frozenset()
    outputs: dict[DatasetName, frozenset[ColumnEdge]] = {}
    declared_by_dataset: Declarations = {}
    declared_by_job: Declarations = {}
    job_lineage_deleted: Stamped[None] | None = None
    changes: dict[DatasetName, Stamped[LifecycleChange | None]] = {}
    # Kept for every output, since another event may reveal that it was renamed.
    schemas: dict[DatasetName, Stamped[tuple[str, ...]]] = {}


def size_of_content(content: Content) -> Size:
    """Count the edges that the content can stand for, without making them."""
    columns = sum(map(len, content.outputs.values()))
    stamped = [*content.declared_by_dataset.values(), *content.declared_by_job.values()]
    declared = sum(len(d.sources) + len(d.columns or ()) for s in stamped if (d := s.value))
    return Size(len(content.inputs), len(content.outputs), columns + declared)


def content_of(event: Event, stamp: Stamp) -> Content:
    by_dataset: Declarations = {
        o.dataset: Stamped(stamp.at(o.position), _declaration(o.lineage) if o.lineage else None)
        for o in event.outputs
        if o.lineage or o.lineage_deleted
    }
    by_job: Declarations = {
        output: Stamped(stamp.at(_AFTER_EVERY_DATASET + index), _declaration(lineage))
        for index, (output, lineage) in enumerate(event.job.lineage if event.job else ())
    }
    changed = [i for i in event.inputs if i.change and i.change.state == DROP]
    changed += [o for o in event.outputs if o.change or o.change_deleted]
    return Content(
        inputs=frozenset(given.dataset for given in event.inputs),
        outputs=merged_by_key(((o.dataset, _edges(o.column_lineage)) for o in event.outputs), or_),
        declared_by_dataset=by_dataset,
        declared_by_job=by_job,
        job_lineage_deleted=(
            Stamped(stamp, None) if event.job and event.job.lineage_deleted else None
        ),
        changes={m.dataset: Stamped(stamp.at(m.position), m.change) for m in changed},
        schemas={
            o.dataset: Stamped(stamp.at(o.position), o.schema.top_level)
            for o in event.outputs
            if o.schema
        },
    )


def added_up(a: Content, b: Content, order: Order) -> Content:
    return Content(
        inputs=a.inputs | b.inputs,
        outputs=merged_by_key([*a.outputs.items(), *b.outputs.items()], or_),
        declared_by_dataset=order.latest_each(
            [*a.declared_by_dataset.items(), *b.declared_by_dataset.items()]
        ),
        declared_by_job=order.latest_each([*a.declared_by_job.items(), *b.declared_by_job.items()]),
        job_lineage_deleted=order.latest(a.job_lineage_deleted, b.job_lineage_deleted),
        changes=order.latest_each([*a.changes.items(), *b.changes.items()]),
        schemas=order.latest_each([*a.schemas.items(), *b.schemas.items()]),
    )


def resolved(content: Content, aliases: Aliases, order: Order) -> Content:
    """Put each table in the place of its locations."""
    if not aliases:
        return content

    def meant(name: DatasetName) -> DatasetName:
        return aliases.get(name, name)

    def edges(stated: frozenset[ColumnEdge]) -> frozenset[ColumnEdge]:
        return frozenset(edge._replace(source=meant(edge.source)) for edge in stated)

    def declaration(declared: Declaration) -> Declaration:
        return Declaration(
            frozenset(map(meant, declared.sources)), declared.columns and edges(declared.columns)
        )

    def declarations(declared: Declarations) -> Declarations:
        return order.latest_each(
            (meant(output), Stamped(each.stamp, each.value and declaration(each.value)))
            for output, each in declared.items()
        )

    def change(each: LifecycleChange | None) -> LifecycleChange | None:
        return LifecycleChange(each.state, meant(each.previous)) if each and each.previous else each

    return Content(
        inputs=frozenset(map(meant, content.inputs)),
        outputs=merged_by_key(((meant(o), edges(e)) for o, e in content.outputs.items()), or_),
        declared_by_dataset=declarations(content.declared_by_dataset),
        declared_by_job=declarations(content.declared_by_job),
        job_lineage_deleted=content.job_lineage_deleted,
        changes=order.latest_each(
            (meant(name), Stamped(each.stamp, change(each.value)))
            for name, each in content.changes.items()
        ),
        schemas=order.latest_each((meant(name), each) for name, each in content.schemas.items()),
    )


def _declaration(lineage: DeclaredLineage) -> Declaration:
    return Declaration(lineage.sources, _edges(lineage.fields) if lineage.fields else None)


def _edges(lineage: ColumnLineage | None) -> frozenset[ColumnEdge]:
    return lineage.between_identities if lineage else frozenset()
