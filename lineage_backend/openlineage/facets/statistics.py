"""`outputStatistics` and its like: how many rows, bytes and files a run read or wrote."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from .reading import ANYWHERE, Facet, Facets, Warn


class Counts(NamedTuple):
    rows: float | None = None
    bytes: float | None = None
    files: float | None = None


class _Shape(Struct, rename="camel"):
    row_count: int | float | None = None
    size: int | float | None = None
    bytes: int | float | None = None
    file_count: int | float | None = None


def _counts(facet: _Shape, _: Warn) -> Counts:
    return Counts(facet.row_count, _first([facet.size, facet.bytes]), facet.file_count)


COUNTS = [
    Facet(name, _Shape, _counts, absent=Counts(), on=ANYWHERE)
    for name in ("outputStatistics", "inputStatistics", "dataQualityMetrics")
]


def counts_of(facets: Facets) -> Counts:
    """Take each count from the first facet that has it."""
    return Counts(*map(_first, zip(*(facets[facet] for facet in COUNTS), strict=True)))


def row_count_of(facets: Facets) -> float | None:
    """A count that no table could have is none."""
    count = _first(facets[facet].rows for facet in COUNTS if facet.name in facets.raw)
    return count if count is not None and abs(count) < 2**63 else None


def _first(counts: Iterable[float | None]) -> float | None:
    return next((count for count in counts if count is not None), None)
