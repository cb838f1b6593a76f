"""`dataQualityAssertions`: the checks that were run on a dataset, and their results."""

from typing import Any

from msgspec import Struct

from .reading import ANYWHERE, Facet


class Assertion(Struct):
    assertion: str | None = None
    success: bool | None = None
    column: str | None = None
    severity: Any = None


class _Shape(Struct):
    assertions: list[Assertion] | None = None


ASSERTIONS = Facet(
    "dataQualityAssertions", _Shape, lambda facet, _: facet.assertions or [], absent=[], on=ANYWHERE
)
