"""A lineage reply as a tree, as Graphviz and as Mermaid."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from lineage_backend.cli.terminal import printable
from lineage_backend.naming.keys import unescaped

_UNSAFE_IN_MERMAID = re.compile(r"[^\w .,:/=@()-]")


class Job(Struct, frozen=True):
    name: str
    state: str | None


class Node(Struct, frozen=True):
    id: str
    namespace: str
    name: str
    column: str | None
    upstream_level: int | None
    downstream_level: int | None
    deleted: bool = False

    @property
    def title(self) -> str:
        name = self.name if self.column is None else f"{self.name} / {self.column}"
        return printable(f"{name} (deleted)" if self.deleted else name)

    def level(self, side: str) -> int | None:
        return self.upstream_level if side == "upstream" else self.downstream_level


class Edge(Struct, frozen=True):
    source: str
    target: str
    jobs: list[Job]
    indirect: bool = False
    retired: bool = False
    via: tuple[str, ...] = ()
    origins: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        parts = [
            job.name if job.state in (None, "COMPLETE") else f"{job.name}: {job.state}"
            for job in self.jobs
        ]
        if "databuilder" in self.origins:
            parts.append("databuilder")
        if self.indirect:
            parts.append("indirect")
        if self.retired:
            parts.append("retired")
        if self.via:
            tables = " > ".join(unescaped(key.rpartition("/")[2]) for key in self.via)
            parts.append(f"via deleted {tables}")
        return printable(", ".join(parts))


class Graph(Struct, frozen=True):
    """The root is the first node."""

    nodes: list[Node]
    edges: list[Edge]


def as_tree(graph: Graph) -> Iterator[str]:
    root = graph.nodes[0]
    yield f"{root.title}  ({printable(root.namespace)})"
    for side in ("upstream", "downstream"):
        if root.level(side) is not None:
            yield ""
            yield f"{side.capitalize()}:"
            yield from list(_branches(graph, side)) or ["  nothing"]


def _branches(graph: Graph, side: str) -> Iterator[str]:
    """Open each node once, at a place nearest the root: diamonds and cycles stay small."""
    nodes = {node.id: node for node in graph.nodes if node.level(side) is not None}
    children: dict[str, list[tuple[Node, Edge]]] = defaultdict(list)
    for edge in graph.edges:
        near, far = (edge.target, edge.source) if side == "upstream" else (edge.source, edge.target)
        if near in nodes and far in nodes:
            children[near].append((nodes[far], edge))

    def below(parent: Node, indent: str, depth: int) -> list[tuple[Node, Edge, str, bool, int]]:
        listed = sorted(children[parent.id], key=lambda child: child[0].title, reverse=True)
        return [(node, edge, indent, i == 0, depth) for i, (node, edge) in enumerate(listed)]

    root = graph.nodes[0]
    opened, pending = {root.id}, below(root, "", 1)
    while pending:
        node, edge, indent, is_last, depth = pending.pop()
        line = f"{indent}{'└── ' if is_last else '├── '}{node.title}"
        if node.namespace != root.namespace:
            line += f"  ({printable(node.namespace)})"
        if edge.label:
            line += f"  [{edge.label}]"
        if node.id not in opened and node.level(side) == depth:
            opened.add(node.id)
            pending += below(node, indent + ("    " if is_last else "│   "), depth + 1)
        elif children[node.id]:
            line += "  (see above)" if node.id in opened else "  (see below)"
        yield line


def as_dot(graph: Graph) -> Iterator[str]:
    def quoted(*lines: str) -> str:
        escaped = (re.sub(r'["\\]', r"\\\g<0>", line).replace("&", "&amp;") for line in lines)
        return '"' + "\\n".join(escaped) + '"'

    ids = _short_ids(graph)
    yield "digraph lineage {"
    yield "  rankdir=LR;"
    yield "  node [shape=box];"
    for node in graph.nodes:
        bold = ", style=bold" if node is graph.nodes[0] else ""
        yield f"  {ids[node.id]} [label={quoted(node.title, printable(node.namespace))}{bold}];"
    for edge in graph.edges:
        dashed = ", style=dashed" if edge.indirect else ""
        yield f"  {ids[edge.source]} -> {ids[edge.target]} [label={quoted(edge.label)}{dashed}];"
    yield "}"


def as_mermaid(graph: Graph) -> Iterator[str]:
    def quoted(*lines: str) -> str:
        escaped = (_UNSAFE_IN_MERMAID.sub(lambda c: f"#{ord(c[0])};", line) for line in lines)
        return '"' + "<br>".join(escaped) + '"'

    ids = _short_ids(graph)
    yield "flowchart LR"
    for node in graph.nodes:
        yield f"  {ids[node.id]}[{quoted(node.title, printable(node.namespace))}]"
    for edge in graph.edges:
        arrow = "-.->" if edge.indirect else "-->"
        label = f"|{quoted(edge.label)}|" if edge.label else ""
        yield f"  {ids[edge.source]} {arrow}{label} {ids[edge.target]}"
    yield "  style n0 stroke-width:3px"


def _short_ids(graph: Graph) -> dict[str, str]:
    return {node.id: f"n{number}" for number, node in enumerate(graph.nodes)}
