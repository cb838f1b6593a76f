"""A lineage reply as a tree, as Graphviz and as Mermaid."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import compress

from lineage_backend.naming.keys import unescaped
from lineage_backend_client.replies.graph import EdgeReply, GraphReply, NodeReply
from .terminal import printable

_UNSAFE_IN_MERMAID = re.compile(r"[^\w .,:/=@()-]")


def _title(node: NodeReply) -> str:
    name = node.name if node.column is None else f"{node.name} / {node.column}"
    return printable(f"{name} (deleted)" if node.deleted else name)


def _level(node: NodeReply, side: str) -> int | None:
    return node.upstream_level if side == "upstream" else node.downstream_level


def _label(edge: EdgeReply) -> str:
    parts = [j.name if j.state in (None, "COMPLETE") else f"{j.name}: {j.state}" for j in edge.jobs]
    parts += (origin for origin in edge.origins if origin in ("databuilder", "manual"))
    parts += compress(["indirect", "retired"], (edge.indirect, edge.retired))
    if edge.via:
        tables = " > ".join(unescaped(key.rpartition("/")[2]) for key in edge.via)
        parts.append(f"via deleted {tables}")
    return printable(", ".join(parts))


def as_tree(graph: GraphReply) -> Iterator[str]:
    root = graph.nodes[0]
    yield f"{_title(root)}  ({printable(root.namespace)})"
    for side in ("upstream", "downstream"):
        if _level(root, side) is not None:
            yield ""
            yield f"{side.capitalize()}:"
            yield from list(_branches(graph, side)) or ["  nothing"]


def _branches(graph: GraphReply, side: str) -> Iterator[str]:
    """Open each node once, at a place nearest the root: diamonds and cycles stay small."""
    nodes = {node.id: node for node in graph.nodes if _level(node, side) is not None}
    children: dict[str, list[tuple[NodeReply, EdgeReply]]] = defaultdict(list)
    for edge in graph.edges:
        near, far = (edge.target, edge.source) if side == "upstream" else (edge.source, edge.target)
        if near in nodes and far in nodes:
            children[near].append((nodes[far], edge))

    def below(
        parent: NodeReply, indent: str, depth: int
    ) -> list[tuple[NodeReply, EdgeReply, str, bool, int]]:
        listed = sorted(children[parent.id], key=lambda child: _title(child[0]), reverse=True)
        return [(node, edge, indent, i == 0, depth) for i, (node, edge) in enumerate(listed)]

    root = graph.nodes[0]
    opened, pending = {root.id}, below(root, "", 1)
    while pending:
        node, edge, indent, is_last, depth = pending.pop()
        line = f"{indent}{'└── ' if is_last else '├── '}{_title(node)}"
        if node.namespace != root.namespace:
            line += f"  ({printable(node.namespace)})"
        if _label(edge):
            line += f"  [{_label(edge)}]"
        if edge.expression and edge.expression != nodes[edge.source].column:
            line += printable(f"  {nodes[edge.target].column} = {edge.expression}")
        line += printable("".join(f"  {each}" for each in edge.filters or ()))
        if node.id not in opened and _level(node, side) == depth:
            opened.add(node.id)
            pending += below(node, indent + ("    " if is_last else "│   "), depth + 1)
        elif children[node.id]:
            line += "  (see above)" if node.id in opened else "  (see below)"
        yield line


def as_dot(graph: GraphReply) -> Iterator[str]:
    def quoted(*lines: str) -> str:
        escaped = (re.sub(r'["\\]', r"\\\g<0>", line).replace("&", "&amp;") for line in lines)
        return '"' + "\\n".join(escaped) + '"'

    ids = _short_ids(graph)
    yield "digraph lineage {"
    yield "  rankdir=LR;"
    yield "  node [shape=box];"
    for node in graph.nodes:
        bold = ", style=bold" if node is graph.nodes[0] else ""
        yield f"  {ids[node.id]} [label={quoted(_title(node), printable(node.namespace))}{bold}];"
    for edge in graph.edges:
        dashed = ", style=dashed" if edge.indirect else ""
        yield f"  {ids[edge.source]} -> {ids[edge.target]} [label={quoted(_label(edge))}{dashed}];"
    yield "}"


def mermaid_label(*lines: str) -> str:
    escaped = (_UNSAFE_IN_MERMAID.sub(lambda c: f"#{ord(c[0])};", line) for line in lines)
    return '"' + "<br>".join(escaped) + '"'


def as_mermaid(graph: GraphReply) -> Iterator[str]:
    ids = _short_ids(graph)
    yield "flowchart LR"
    for node in graph.nodes:
        yield f"  {ids[node.id]}[{mermaid_label(_title(node), printable(node.namespace))}]"
    for edge in graph.edges:
        arrow = "-.->" if edge.indirect else "-->"
        label = f"|{mermaid_label(_label(edge))}|" if _label(edge) else ""
        yield f"  {ids[edge.source]} {arrow}{label} {ids[edge.target]}"
    yield "  style n0 stroke-width:3px"


def _short_ids(graph: GraphReply) -> dict[str, str]:
    return {node.id: f"n{number}" for number, node in enumerate(graph.nodes)}
