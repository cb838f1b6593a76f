"""The service as a story sees it: send events, ask for lineage."""

from prometheus_client.parser import text_string_to_metric_families

from lineage_backend.api.schemas import schema_of
from lineage_backend.projection import replay
from lineage_backend.search import indexing
from lineage_backend_client.replies.changes import Diff, Impact, Tagged
from lineage_backend_client.replies.datasets import DatasetList, Matches, Overview
from lineage_backend_client.replies.graph import DatasetReply, GraphReply, PathReply
from lineage_backend_client.replies.health import Checks, Explanation, Status, Unused
from lineage_backend_client.replies.jobs import JobDetails, JobList, RunDetails
from lineage_backend_client.replies.usage import Usage
from tests.support.builders import NAMESPACE

_CONTRACTS = {
    "impact": Impact,
    "why": Explanation,
    "checks": Checks,
    "status": Status,
    "unused": Unused,
    "usage": Usage,
    "diff": Diff,
    "path": PathReply,
    "tagged": Tagged,
    "overview": Overview,
    "search": Matches,
    "datasets": DatasetList,
    "jobs": JobList,
    "job": JobDetails,
    "run": RunDetails,
}


class GraphClient:
    def __init__(self, client):
        self.client = client

    def send(self, *events):
        """Post each event in a request of its own, and return the warnings."""
        warnings = []
        for event in events:
            reply = self.client.post("/api/v1/lineage", json=event)
            assert reply.status_code == 200, reply.text
            warnings += reply.json["warnings"]
        return warnings

    def send_batch(self, events):
        reply = self.client.post("/api/v1/lineage/batch", json=list(events))
        assert reply.status_code == 204, reply.text

    def ask(self, **query):
        return self.client.get("/api/v1/graph/lineage", query_string=query)

    def lineage(self, name, namespace=NAMESPACE, **query):
        reply = self.ask(namespace=namespace, name=name, **query)
        assert reply.status_code == 200, reply.text
        assert schema_of(GraphReply)().validate(reply.json) == {}
        return reply.json

    def dataset(self, name):
        query = {"namespace": NAMESPACE, "name": name}
        reply = self.client.get("/api/v1/graph/dataset", query_string=query).json
        assert schema_of(DatasetReply)().validate(reply) == {}
        return reply

    def answer(self, route, name=None, **query):
        """Ask one of the questions, and hold the reply against its contract."""
        reply = self.client.get(f"/api/v1/graph/{route}", query_string={"find": name} | query)
        assert reply.status_code == 200, reply.text
        assert schema_of(_CONTRACTS[route])().validate(reply.json) == {}
        return reply.json

    def edges(self, name, **query):
        """Map (source, target) to the edge. A column is written `table.column`."""
        reply = self.lineage(name, **query)
        labels = {node["id"]: label(node) for node in reply["nodes"]}
        return {(labels[e["source"]], labels[e["target"]]): e for e in reply["edges"]}

    def levels(self, name, side, **query):
        nodes = self.lineage(name, **query)["nodes"]
        return {label(n): n[f"{side}_level"] for n in nodes if n[f"{side}_level"] is not None}

    def upstream(self, name, **query):
        return {source for source, _ in self.edges(name, direction="upstream", **query)}

    def downstream(self, name, **query):
        return {target for _, target in self.edges(name, direction="downstream", **query)}

    def formulas(self, name, namespace=NAMESPACE, **query):
        """Map each direct column edge into a table to its expression."""
        asked = {"namespace": namespace, "name": name}
        columns = self.client.get("/api/v1/graph/dataset", query_string=asked).json["columns"]
        found = (
            self.edges(**asked, column=each, direction="upstream", **query) for each in columns
        )
        return {ends: edge.get("expression") for edges in found for ends, edge in edges.items()}

    def verdicts(self, name, column, kind="dataset"):
        """Map what a column affects to True, or to why it may be affected."""
        affected = self.answer("impact", name, column=column)["affected"]
        return {row["name"]: row["reason"] or True for row in affected if row["kind"] == kind}

    def exported(self):
        return self.client.get("/api/v1/events/export").text.split("\n")[:-1]


def catch_up(waits):
    waits.await_acknowledged(120)
    waits.await_search(120)


def finish_replay(database, rules=None):
    replay.start(database, rules)
    while replay.step(database, indexing.write_some).phase != "done":
        pass


def label(node):
    return node["name"] if node["column"] is None else f"{node['name']}.{node['column']}"


def metrics_in(text):
    families = text_string_to_metric_families(text)
    return {(s.name, *sorted(s.labels.values())): s.value for f in families for s in f.samples}
