"""`dataSource`: the system that holds a dataset. As in Marquez, the default one is `default`."""

from typing import NamedTuple

from msgspec import Struct

from .reading import Facet, Warn


class DataSource(NamedTuple):
    name: str = "default"
    uri: str = ""


class _Shape(Struct):
    name: str | None = None
    uri: str | None = None


def _source(facet: _Shape, _: Warn) -> DataSource:
    uri = (facet.uri or "").strip()
    return DataSource((facet.name or "").strip() or uri or "default", uri)


DATA_SOURCE = Facet("dataSource", _Shape, _source, absent=DataSource(), on=["dataset"])
