"""`extractionError`: the producer could not work out all of the run's lineage."""

from typing import Any

from msgspec import Struct

from .reading import Facet, Facets


class _Shape(Struct, rename="camel"):
    failed_tasks: Any = None
    errors: Any = None


_NOTHING_FAILED = Facet(
    "extractionError", _Shape, lambda facet, _: facet.failed_tasks == 0 and not facet.errors
)


def has_extraction_error(facets: Facets) -> bool:
    is_given = _NOTHING_FAILED.name in facets.raw and not facets.is_deleted(_NOTHING_FAILED)
    return is_given and not facets[_NOTHING_FAILED]
