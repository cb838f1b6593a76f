"""The breadth-first walk. It visits each node and edge once, however many paths there are."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple


class Step(NamedTuple):
    """One pair's edge out of a node. `seen` is None if the pair's latest statement names it."""

    to: str
    pair: str
    seen: int | None
    indirect: bool | None
    to_hidden: bool


Steps = Mapping[str, Sequence[Step]]


class Hop(NamedTuple):
    """The way to a shown node: the steps of each edge on it, which is one unless it is a bridge."""

    to: str
    edges: tuple[list[Step], ...]

    @property
    def via(self) -> list[str]:
        return [steps[0].to for steps in self.edges[:-1]]


class Walk(NamedTuple):
    levels: dict[str, int]
    hops: dict[str, list[Hop]]


def walk(
    roots: Sequence[str], depth: int, limit: int, steps_from: Callable[[list[str], int], Steps]
) -> Walk:
    """Walk `depth` hops (0: any number), stopping after the level that passes `limit` nodes.

    `steps_from(nodes, hops_left)` returns the steps out of those nodes, and may add those out of
    nodes further on, to save being asked again.
    """
    found = Walk(dict.fromkeys(roots, 0), {})
    known: dict[str, Sequence[Step]] = {}

    def learn(nodes: list[str], hops: int) -> None:
        if unknown := [node for node in nodes if node not in known]:
            known.update(dict.fromkeys(unknown, ()))
            known.update(steps_from(unknown, hops))

    frontier, level = list(found.levels), 0
    while frontier and (depth == 0 or level < depth) and len(found.levels) <= limit:
        learn(frontier, depth - level if depth else 0)
        _learn_hidden(frontier, known, learn)
        level += 1
        reached = []
        for node in frontier:
            found.hops[node] = list(_hops(node, known))
            for hop in found.hops[node]:
                if hop.to not in found.levels:
                    found.levels[hop.to] = level
                    reached.append(hop.to)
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


def _learn_hidden(nodes: list[str], known: Steps, learn: Callable[[list[str], int], None]) -> None:
    """Fetch the steps out of every hidden node that a bridge from `nodes` may cross."""
    seen: set[str] = set()
    crossed = 0
    while hidden := {s.to for node in nodes for s in known[node] if s.to_hidden} - seen:
        seen |= hidden
        nodes, crossed = list(hidden), crossed + 1
        # Looking as far ahead as the chain is long so far keeps a long chain to few questions.
        learn(nodes, crossed)


def _hops(start: str, known: Steps) -> Iterator[Hop]:
    """Reach each shown neighbour by a shortest way, the same one every time."""
    came_from: dict[str, tuple[str, list[Step]]] = {}
    pending = [start]
    for node in pending:
        edges: dict[str, list[Step]] = {}
        for step in known[node]:
            if step.to not in came_from:
                edges.setdefault(step.to, []).append(step)
        for other, steps in sorted(edges.items()):
            came_from[other] = node, steps
            if steps[0].to_hidden:
                pending.append(other)
                continue
            way, back = [steps], node
            while back != start:
                back, earlier = came_from[back]
                way.append(earlier)
            yield Hop(other, tuple(reversed(way)))
