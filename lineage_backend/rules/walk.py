"""The breadth-first walk. It visits each node and edge once, however many paths there are."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple


class Step(NamedTuple):
    """One pair's edge out of a node. `seen` is None if the pair's latest statement names it."""

    to: str
    pair: str
    seen: int | None
    indirect: bool | None


Steps = Mapping[str, Sequence[Step]]


class Walk(NamedTuple):
    levels: dict[str, int]
    steps: dict[str, Sequence[Step]]


def walk(root: str, depth: int, limit: int, steps_from: Callable[[list[str], int], Steps]) -> Walk:
    """Walk `depth` hops (0: any number), stopping after the level that passes `limit` nodes.

    `steps_from(nodes, hops_left)` returns the steps out of those nodes, and may add those out of
    nodes further on, to save being asked again.
    """
    found = Walk({root: 0}, {})
    known: dict[str, Sequence[Step]] = {}
    frontier, level = [root], 0
    while frontier and (depth == 0 or level < depth) and len(found.levels) <= limit:
        if unknown := [node for node in frontier if node not in known]:
            known |= steps_from(unknown, depth - level if depth else 0)
        level += 1
        reached = []
        for node in frontier:
            found.steps[node] = known.get(node, ())
            for step in found.steps[node]:
                if step.to not in found.levels:
                    found.levels[step.to] = level
                    reached.append(step.to)
        frontier = reached
    return found


def nearest(walks: Sequence[Walk], limit: int) -> tuple[dict[str, int], bool]:
    """Return the `limit` nodes nearest the root, with their distance, and whether any was cut."""
    distances: dict[str, int] = {}
    for found in walks:
        for node, level in found.levels.items():
            distances[node] = min(level, distances.get(node, level))
    if len(distances) <= limit:
        return distances, False
    return dict(sorted(distances.items(), key=lambda item: (item[1], item[0]))[:limit]), True
