"""`ownership`: who owns a job or a dataset."""

from collections.abc import Collection

from msgspec import Struct

from .reading import ANYWHERE, Facet, Facets


class Owner(Struct):
    name: str
    type: str | None = None


class _Shape(Struct):
    owners: list[Owner] | None = None


OWNERSHIP = Facet("ownership", _Shape, lambda facet, _: facet.owners or [], [], on=ANYWHERE)


def owners_of(facets: Facets, names: Collection[str]) -> list[Owner]:
    """List those of the names that the facet has, as it has them, and then the others."""
    stated = [owner for owner in facets[OWNERSHIP] if _name_of(owner) in names]
    return [*stated, *map(Owner, sorted(set(names).difference(owner_names(facets))))]


def owner_names(facets: Facets) -> list[str]:
    return sorted({*map(_name_of, facets[OWNERSHIP])} - {""})


def _name_of(owner: Owner) -> str:
    """OpenLineage suggests `user:ada@example.com` where Amundsen has the address alone."""
    return owner.name.strip().removeprefix("user:").strip()
