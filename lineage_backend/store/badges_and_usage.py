"""What databuilder and people have said of many tables or columns, in one round trip."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from lineage_backend.amundsen.resources import Edit, whole_number
from lineage_backend.store.cypher_files import cypher
from lineage_backend.store.database import Bulk, Runner


class BadgesAndUsage(NamedTuple):
    usage: int
    badges: dict[str, str]


def read_badges_and_usage(
    runner: Runner, loaded: Iterable[str], edited: Iterable[str]
) -> tuple[dict[str, BadgesAndUsage], dict[str, list[tuple[int, Edit]]]]:
    """Return the marks of loaded nodes, and the edits of badges with their turns, by id."""
    ids = Bulk(loaded=list(loaded), edited=list(edited))
    [[nodes, edits]] = runner.run(cypher("lineage/get_badges_and_usage"), wanted=ids)
    marks = {
        node: BadgesAndUsage(
            sum(whole_number(count) or 0 for count in reads),
            {name: str(category or "") for name, category in badges},
        )
        for node, reads, badges in nodes
    }
    written = defaultdict(list)
    for resource, turn, *edit in edits:
        # What a commit is adding right now can read as nulls.
        if turn is not None:
            written[resource].append((turn, Edit(*edit)))
    return marks, written
