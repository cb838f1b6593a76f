"""The breadth-first walk. It visits each node and edge once, however many paths there are."""

from collections.abc import Callable, Sequence, Set
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct


class PairEdge(Struct, frozen=True, gc=False):
    """One pair's edge. `seen` is None if the pair's latest statement names it."""

    pair: str
    seen: int | None
    indirect: bool | None
    retired: bool = False


# From each node, to each of its neighbours on one side.
Adjacency = dict[str, dict[str, list[PairEdge]]]


class Bridge(NamedTuple):
    """A way across hidden nodes, and the steps of each edge on it."""

    via: list[str]
    edges: list[list[PairEdge]]


class Terrain(NamedTuple):
    """`learn(nodes, hops_left)` adds the steps out of those nodes, and which of their ends are
    hidden. It may add those further on too, to save being asked again.
    """

    steps: Adjacency
    hidden: Set[str]
    learn: Callable[[list[str], int], None]

    def require(self, nodes: list[str], hops: int) -> None:
        if unknown := [node for node in nodes if node not in self.steps]:
            self.learn(unknown, hops)


class Walk(NamedTuple):
    """`direct` and `bridges` lead from each node that was walked out of to shown ones."""

    levels: dict[str, int]
    direct: Adjacency
    bridges: dict[str, dict[str, Bridge]]


def walk(roots: Sequence[str], depth: int, limit: int, terrain: Terrain) -> Walk:
    """Walk `depth` hops (0: any number), stopping after the level that passes `limit` nodes."""
    found = Walk(dict.fromkeys(roots, 0), {}, {})
    levels, hidden = found.levels, terrain.hidden
    frontier, level = list(levels), 0
    while frontier and (depth == 0 or level < depth) and len(levels) <= limit:
        terrain.require(frontier, depth - level if depth else 0)
        if hidden:
            _learn_hidden(frontier, terrain)
        level += 1
        reached: set[str] = set()
        for node in frontier:
            direct = terrain.steps[node]
            if hidden and not hidden.isdisjoint(direct):
                direct = {other: steps for other, steps in direct.items() if other not in hidden}
                found.bridges[node] = _bridges(node, terrain)
                reached.update(found.bridges[node])
            found.direct[node] = direct
            reached.update(direct)
        frontier = [node for node in reached if node not in levels]
        levels.update(dict.fromkeys(frontier, level))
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


def _learn_hidden(nodes: list[str], terrain: Terrain) -> None:
    """Fetch the steps out of every hidden node that a bridge from `nodes` may cross."""
    known, hidden = terrain.steps, terrain.hidden
    seen: set[str] = set()
    crossed = 0
    while ahead := {n for node in nodes for n in known[node] if n in hidden and n not in seen}:
        seen |= ahead
        nodes, crossed = list(ahead), crossed + 1
        # Looking as far ahead as the chain is long so far keeps a long chain to few questions.
        terrain.require(nodes, crossed)


def _bridges(start: str, terrain: Terrain) -> dict[str, Bridge]:
    """Reach each shown node beyond the hidden ones by a shortest way, the same one every time."""
    came_from: dict[str, str] = {}
    bridges = {}
    pending = [start]
    for node in pending:
        for other in sorted(n for n in terrain.steps.get(node, ()) if n not in came_from):
            came_from[other] = node
            if other in terrain.hidden:
                pending.append(other)
            elif node != start:
                way = [other, node]
                while way[-1] != start:
                    way.append(came_from[way[-1]])
                way.reverse()
                bridges[other] = Bridge(way[1:-1], [terrain.steps[a][b] for a, b in pairwise(way)])
    return bridges
