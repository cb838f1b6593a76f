"""`nominalTime`: the start and the end of the period that a run was scheduled for."""

from contextlib import suppress

from msgspec import Struct

from lineage_backend.core.times import parse_time
from .reading import ANYWHERE, Facet, Warn


class _Shape(Struct, rename="camel"):
    nominal_start_time: str | None = None
    nominal_end_time: str | None = None


def _period(facet: _Shape, _: Warn) -> tuple[int | None, int | None]:
    return _time(facet.nominal_start_time), _time(facet.nominal_end_time)


def _time(text: str | None) -> int | None:
    with suppress(ValueError):
        return parse_time(text or "")
    return None


NOMINAL_TIME = Facet("nominalTime", _Shape, _period, absent=(None, None), on=ANYWHERE)
