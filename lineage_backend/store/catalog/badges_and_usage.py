"""Reads the badges and read counts of many tables or columns in one round trip."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from lineage_backend.amundsen.resources import Edit, whole_number
from ..connection.generations import View


class BadgesAndUsage(NamedTuple):
    usage: int
    badges: dict[str, str]


class StoredBadges(NamedTuple):
    """`loaded` and `edits`, each with its order, go by id; how many jobs read a table, by key.

    `writes` rises with every change to the store.
    """

    loaded: dict[str, BadgesAndUsage]
    edits: dict[str, list[tuple[int, Edit]]]
    readers: dict[str, int]
    writes: int


def read_badges_and_usage(
    view: View, loaded: Iterable[str], edited: Iterable[str], tables: Collection[str]
) -> StoredBadges:
    ids = {"loaded": list(loaded), "edited": list(edited), "prefix": view.ids.prefix}
    ids["datasets"] = list(map(view.ids.key, tables))
    [[nodes, edits, readers, writes]] = view.run("lineage/get_badges_and_usage", wanted=ids)
    found = StoredBadges(
        {}, defaultdict(list), dict(zip(tables, readers, strict=True)), writes or 0
    )
    for node, reads, badges in nodes:
        usage = sum(whole_number(count) or 0 for count in reads)
        found.loaded[node] = BadgesAndUsage(usage, {name: str(of or "") for name, of in badges})
    for resource, turn, *edit in edits:
        # What a commit is adding right now can read as nulls.
        if turn is not None:
            found.edits[resource].append((turn, Edit(*edit)))
    return found
