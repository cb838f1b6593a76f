"""Which datasets and columns exist, and the latest that was said to describe each."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import Struct

from lineage_backend.events.mentions import SEARCHED_FACETS
from lineage_backend.events.model import ColumnLineage, DeclaredLineage, Event, Mention
from lineage_backend.events.names import DatasetName, column_identity
from lineage_backend.rules.facets import Place, Places, latest_places, places


class Spelling(NamedTuple):
    """The greatest wins: the latest schema's, or column lineage's while no schema has it."""

    in_schema: bool
    time: int
    text: str


Columns = dict[str, Spelling]


class Profile(Struct, frozen=True, array_like=True):
    first_time: int
    latest_time: int
    columns: Columns = {}
    facets: Places = {}
    # Apart from `facets`, where a later schema that is malformed would hide it.
    schema: Place | None = None
    other_names: frozenset[DatasetName] = frozenset()


Profiles = dict[DatasetName, Profile]


def named_by(event: Event) -> Profiles:
    """Return every dataset that the event names, with what it says of each."""
    described = [(m.dataset, _described(m, event, "inputFacets")) for m in event.inputs]
    described += [(m.dataset, _described(m, event, None)) for m in event.outputs]
    in_facets: dict[DatasetName, set[str]] = {}
    for dataset, columns in _named_in_facets(event):
        in_facets.setdefault(dataset, set()).update(columns)
    named = [(d, Profile(event.time, event.time, spelled(c))) for d, c in in_facets.items()]
    return merged_by_dataset(described + named)


def spelled(texts: Iterable[str], schema_time: int | None = None) -> Columns:
    in_schema = schema_time is not None
    return {column_identity(t): Spelling(in_schema, schema_time or 0, t) for t in sorted(texts)}


def merged(a: Profile, b: Profile) -> Profile:
    """Commutative, associative and idempotent."""
    known = a.columns
    return Profile(
        first_time=min(a.first_time, b.first_time),
        latest_time=max(a.latest_time, b.latest_time),
        columns=known | {c: s for c, s in b.columns.items() if c not in known or s > known[c]},
        facets=latest_places(a.facets, b.facets),
        schema=max(filter(None, (a.schema, b.schema)), default=None),
        other_names=a.other_names | b.other_names,
    )


def searchable(profile: Profile) -> object:
    """Return a value that changes when the words that search finds the dataset by do."""
    facets = (profile.schema, *map(profile.facets.get, SEARCHED_FACETS))
    columns = {spelling.text for spelling in profile.columns.values()}
    return [place and place.wording for place in facets], columns, profile.other_names


def merged_if_any(a: Profile | None, b: Profile | None) -> Profile | None:
    return merged(a, b) if a and b else a or b


def merged_by_dataset(profiles: Iterable[tuple[DatasetName, Profile]]) -> Profiles:
    found: Profiles = {}
    for dataset, profile in profiles:
        found[dataset] = merged(found[dataset], profile) if dataset in found else profile
    return found


def _described(mention: Mention, event: Event, own_section: str | None) -> Profile:
    """Quality results come as input facets and describe the dataset; output facets, one write."""
    facets = places(mention.facets, event, "facets", mention.position)
    facets |= {name: facets[name]._replace(wording=w) for name, w in mention.wordings.items()}
    schema = facets["schema"] if mention.schema else None
    if own_section:
        facets |= places(mention.own_facets, event, own_section, mention.position)
    return Profile(
        first_time=event.time,
        latest_time=event.time,
        columns=spelled(mention.schema.columns if mention.schema else (), event.time),
        facets=facets,
        schema=schema,
        other_names=mention.other_names,
    )


_Named = Iterator[tuple[DatasetName, tuple[str, ...]]]


def _named_in_facets(event: Event) -> _Named:
    for mention in event.inputs + event.outputs:
        yield from _in_column_lineage(mention.dataset, mention.column_lineage)
        if mention.lineage:
            yield from _in_declaration(mention.dataset, mention.lineage)
        if mention.change and mention.change.previous:
            yield mention.change.previous, ()
    for output, lineage in event.job.lineage if event.job else ():
        yield from _in_declaration(output, lineage)


def _in_column_lineage(output: DatasetName, lineage: ColumnLineage | None) -> _Named:
    if lineage:
        yield output, lineage.columns
        yield from ((edge.source, (edge.source_column,)) for edge in lineage.edges)


def _in_declaration(output: DatasetName, lineage: DeclaredLineage) -> _Named:
    yield from ((dataset, ()) for dataset in (output, *lineage.sources))
    yield from _in_column_lineage(output, lineage.fields)
