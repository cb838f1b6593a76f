"""`dataQualityMetrics`: statistics by column. `statistics.py` reads the counts of the table."""

from typing import Any

from msgspec import Struct

from lineage_backend.naming.names import column_identity
from .reading import Facet, Warn


class _Shape(Struct, rename="camel"):
    column_metrics: dict[str, dict[str, Any] | None]


def _by_column(facet: _Shape, _: Warn) -> dict[str, dict[str, Any]]:
    return {column_identity(name): found for name, found in facet.column_metrics.items() if found}


COLUMN_METRICS = Facet("dataQualityMetrics", _Shape, _by_column, absent={})
