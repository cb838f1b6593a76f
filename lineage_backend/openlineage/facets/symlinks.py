"""`symlinks`: a dataset's other names, such as the table that is stored at a location."""

from typing import NamedTuple

from msgspec import Struct

from lineage_backend.naming.names import DatasetName, is_location
from .reading import Facet, Facets, Identifier, Warn


class Identity(NamedTuple):
    """`tables` are the TABLE symlinks that are no locations."""

    dataset: DatasetName
    claims: tuple[DatasetName, ...]
    other_names: frozenset[DatasetName]
    tables: tuple[DatasetName, ...]


class _Shape(Struct):
    identifiers: list[Identifier] | None = None


def _links(facet: _Shape, warn: Warn) -> list[tuple[DatasetName, str | None]]:
    return [
        (link, each.type) for each in facet.identifiers or [] if (link := each.to_dataset(warn))
    ]


SYMLINKS = Facet("symlinks", _Shape, _links, absent=[], on=["dataset"])


def identity_of(given: DatasetName, facets: Facets) -> Identity:
    """A location that comes with a table is that table, and the table claims the location."""
    links = facets[SYMLINKS]
    names = dict.fromkeys([given, *(link for link, _ in links)])
    tables = tuple(link for link, kind in links if kind == "TABLE" and not is_location(link))
    dataset = next(iter(tables), given) if is_location(given) else given
    claims = () if is_location(dataset) else tuple(filter(is_location, names))
    return Identity(dataset, claims, frozenset(names.keys() - {dataset}), tables)
