"""The inputs, outputs and lineage of a run's events, and how they add up."""

from collections.abc import Mapping
from itertools import starmap
from operator import or_

from msgspec import Struct
from msgspec.structs import replace

from lineage_backend.naming.names import DatasetName, column_identity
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
    # These are as in `DeclaredLineage`. `targets` are the listed columns, if any are dataset-wide.
    dataset_wide: frozenset[tuple[DatasetName, str]] = frozenset()
    targets: frozenset[str] = frozenset()
    from_own_job: bool = False
    from_other_jobs: bool = False


class JobDeclaration(Struct, frozen=True, array_like=True):
    """A job's `lineage` facet: the inputs that it gives the job itself, if it gives any."""

    own: Declaration | None
    lists_outputs: bool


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
    job_lineage: Stamped[JobDeclaration] | None = None


def size_of_content(content: Content) -> Size:
    """Count the edges that the content can stand for, without making them."""
    columns = sum(map(len, content.outputs.values()))
    own = content.job_lineage.value.own if content.job_lineage else None
    listed = [*content.declared_by_dataset.items(), *content.declared_by_job.items()]
    declared = [(output, each.value) for output, each in listed if each.value]
    declared += [(output, own) for output in content.outputs] if own else []

    def edges(output: DatasetName, each: Declaration) -> int:
        schema, through = content.schemas.get(output), own if each.from_own_job else None
        targets = len(each.targets) + len(content.outputs.get(output, ()))
        targets += len(schema.value) if schema else 0
        wide = len(each.dataset_wide) + (len(through.dataset_wide) if through else 0)
        inputs = len(through.sources if through else content.inputs) * each.from_own_job
        return len(each.sources) + len(each.columns or ()) + wide * targets + inputs

    return Size(len(content.inputs), len(content.outputs), columns + sum(starmap(edges, declared)))


def size_of(event: Event) -> Size:
    if (event.job and event.job.lineage) or any(output.lineage for output in event.outputs):
        return size_of_content(content_of(event, Stamp(event.time)))
    columns = sum(len(o.column_lineage.edges) for o in event.outputs if o.column_lineage)
    return Size(len(event.inputs), len(event.outputs), columns)


def content_of(event: Event, stamp: Stamp) -> Content:
    by_dataset: Declarations = {
        o.dataset: Stamped(stamp.at(o.position), _declaration(o.lineage) if o.lineage else None)
        for o in event.outputs
        if o.lineage or o.lineage_deleted
    }
    by_job: Declarations = {
        output: Stamped(stamp.at(_AFTER_EVERY_DATASET + index), _declaration(lineage))
        for index, (output, lineage) in enumerate(event.job.declared if event.job else ())
    }
    of_job = None
    if facet := event.job.lineage if event.job else None:
        of_job = JobDeclaration(_declaration(facet.own) if facet.own else None, bool(facet.outputs))
    changed = [i for i in event.inputs if i.change and i.change.state == DROP]
    changed += [o for o in event.outputs if o.change or o.change_deleted]
    return Content(
        inputs=frozenset(given.dataset for given in event.inputs if given.is_source),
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
        job_lineage=Stamped(stamp, of_job) if of_job else None,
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
        job_lineage=order.latest(a.job_lineage, b.job_lineage),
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
        return replace(
            declared,
            sources=frozenset(map(meant, declared.sources)),
            columns=declared.columns and edges(declared.columns),
            dataset_wide=frozenset((meant(name), column) for name, column in declared.dataset_wide),
        )

    def declarations(declared: Declarations) -> Declarations:
        return order.latest_each(
            (meant(output), Stamped(each.stamp, each.value and declaration(each.value)))
            for output, each in declared.items()
        )

    def change(each: LifecycleChange | None) -> LifecycleChange | None:
        return LifecycleChange(each.state, meant(each.previous)) if each and each.previous else each

    of_job = content.job_lineage
    if of_job and of_job.value.own:
        of_job = Stamped(of_job.stamp, replace(of_job.value, own=declaration(of_job.value.own)))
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
        job_lineage=of_job,
    )


def _declaration(lineage: DeclaredLineage) -> Declaration:
    fields, may_be_filtered = lineage.fields, lineage.dataset_wide or lineage.from_own_job
    return Declaration(
        sources=lineage.sources,
        columns=_edges(fields) if fields else None,
        dataset_wide=frozenset((name, column_identity(c)) for name, c in lineage.dataset_wide),
        targets=frozenset(fields.targets if fields and may_be_filtered else ()),
        from_own_job=lineage.from_own_job,
        from_other_jobs=lineage.from_other_jobs,
    )


def _edges(lineage: ColumnLineage | None) -> frozenset[ColumnEdge]:
    return lineage.between_identities if lineage else frozenset()
