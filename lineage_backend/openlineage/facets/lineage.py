"""`lineage`: the exact sources of an output, which replace "every input feeds every output"."""

from msgspec import Struct

from lineage_backend.naming.names import DatasetName
from .column_lineage import ColumnLineage, LineageShape, column_lineage, masking
from .reading import Facet, Identifier, Malformed, Warn


class DeclaredLineage(Struct, frozen=True):
    sources: frozenset[DatasetName]
    fields: ColumnLineage | None


class _JobShape(Struct):
    entries: list[LineageShape] | None = None


def _of_dataset(entry: LineageShape, warn: Warn) -> DeclaredLineage:
    sources = (source.to_dataset(warn) for source in entry.inputs or [] if _is_dataset(source))
    columns = column_lineage(entry, warn) if entry.fields else None
    return DeclaredLineage(frozenset(filter(None, sources)), columns)


def _of_job(facet: _JobShape, warn: Warn) -> tuple[tuple[DatasetName, DeclaredLineage], ...]:
    return tuple(
        (output, _of_dataset(entry, warn))
        for entry in facet.entries or []
        if _is_dataset(entry) and (output := entry.to_dataset(warn))
    )


def _is_dataset(entry: Identifier) -> bool:
    if entry.type is None:
        # Passing over it would read as "no sources", and remove edges.
        raise Malformed("an entry or an input lacks `type`")
    return entry.type == "DATASET"


DATASET_LINEAGE = Facet("lineage", LineageShape, _of_dataset, on=["dataset"])
JOB_LINEAGE = Facet("lineage", _JobShape, _of_job, absent=(), on=["job"])
LINEAGE_MASKING = Facet("lineage", LineageShape, masking, absent=[])
