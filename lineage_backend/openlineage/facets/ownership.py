"""`ownership`: who owns a job or a dataset."""

from collections.abc import Iterable

from msgspec import Struct

from .reading import ANYWHERE, Facet, Facets


class Owner(Struct):
    name: str
    type: str | None = None


class _Shape(Struct):
    owners: list[Owner] | None = None


OWNERSHIP = Facet("ownership", _Shape, lambda facet, _: facet.owners or [], [], on=ANYWHERE)


def owners_of(facets: Facets, more: Iterable[str]) -> list[Owner]:
    """List the facet's owners, and then the others."""
    return [*facets[OWNERSHIP], *map(Owner, sorted(set(more).difference(owner_names(facets))))]


def owner_names(facets: Facets) -> list[str]:
    """OpenLineage suggests `user:ada@example.com` where Amundsen has the address alone."""
    names = {owner.name.strip().removeprefix("user:").strip() for owner in facets[OWNERSHIP]}
    return sorted(names - {""})
