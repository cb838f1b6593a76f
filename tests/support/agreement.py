"""Holds a server's answers against the model's."""

from tests.support.model import Graph, Node


def assert_agrees(graph, events, rng, as_of=None):
    model = Graph(events, as_of)
    written = {node for _, node in model.jobs}
    for root in sorted({node for edge in model.jobs for node in edge}):
        depth = 0 if root in written else rng.randrange(3)
        flags = {"include_deleted": rng.random() < 0.4, "include_indirect": rng.random() < 0.5}
        query = {part: value for part, value in root._asdict().items() if value}
        reply = graph.lineage(**query, depth=depth, as_of=as_of, **flags)
        assert _answered(reply) == _expected(model, root, depth, **flags), (root, depth, flags)


def _expected(model, root, depth, include_deleted, include_indirect):
    facts = set()
    stated = model.jobs if include_indirect else model.direct
    for side in ("upstream", "downstream"):
        levels, edges = model.walk(
            root, side == "upstream", depth, include_deleted, include_indirect
        )
        facts |= {
            (side, node, level, node.dataset in model.deleted) for node, level in levels.items()
        }
        facts |= {(*e, *sorted(filter(None, stated.get(e, ["bridged"])))) for e in edges}
    return facts


def _answered(reply):
    nodes = {n["id"]: Node(n["namespace"], n["name"]).at(n["column"] or "") for n in reply["nodes"]}
    facts = {
        (side, nodes[node["id"]], node[f"{side}_level"], node["deleted"])
        for node in reply["nodes"]
        for side in ("upstream", "downstream")
        if node[f"{side}_level"] is not None
    }
    for edge in reply["edges"]:
        jobs = ["bridged"] if edge["via"] else [(j["namespace"], j["name"]) for j in edge["jobs"]]
        facts.add((nodes[edge["source"]], nodes[edge["target"]], *jobs))
    return facts
