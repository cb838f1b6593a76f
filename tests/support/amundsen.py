"""Amundsen's routes as a story sees them, and rows such as databuilder's models give."""

from urllib.parse import quote

from amundsen_common.models.lineage import LineageSchema
from amundsen_common.models.search import SearchResponseSchema
from amundsen_common.models.table import TableSchema

from tests.support.builders import NAMESPACE

HOME = f"{NAMESPACE}.s"


def key(name):
    """The key that events give the table `s.<name>`."""
    return f"{HOME}/{name}"


def node(label, key, **properties):
    return {"label": label, "key": key, "properties": properties}


def link(start, types, end, **properties):
    """link(("Table", a), "OWNER/OWNER_OF", ("User", b))"""
    fields = ("start_label", "start_key", "type", "reverse_type", "end_label", "end_key")
    values = (*start, *types.split("/"), *end)
    return dict(zip(fields, values, strict=True), properties=properties)


def loaded_table(key, *columns, description=None, tags=()):
    table = "Table", key
    rows = [node(*table, name=key.rpartition("/")[2], is_view=False)]
    for place, name in enumerate(columns):
        column = "Column", f"{key}/{name}"
        rows += [node(*column, name=name, col_type="int", sort_order=place)]
        rows += [link(table, "COLUMN/COLUMN_OF", column)]
    for tag in tags:
        rows += [node("Tag", tag, tag_type="default"), link(table, "TAGGED_BY/TAG", ("Tag", tag))]
    return rows + (described(table, description) if description else [])


def described(subject, text):
    description = "Description", f"{subject[1]}/_description"
    return [
        node(*description, description=text),
        link(subject, "DESCRIPTION/DESCRIPTION_OF", description),
    ]


def feeds(source, target, label="Table"):
    return [link((label, source), "HAS_DOWNSTREAM/HAS_UPSTREAM", (label, target))]


def reads(user, key, count, label="Table"):
    usage = link((label, key), "READ_BY/READ", ("User", user), read_count=count)
    return [node("User", user, email=user), usage]


class Amundsen:
    def __init__(self, client):
        self.client = client

    def post_rows(self, *groups, tag="1"):
        rows = [row for group in groups for row in group]
        nodes, relations = ([r for r in rows if field in r] for field in ("label", "type"))
        body = {"published_tag": tag, "nodes": nodes, "relations": relations}
        return self.client.post("/api/v1/databuilder/rows", json=body)

    def load(self, *groups, tag="1"):
        return _answer(self.post_rows(*groups, tag=tag))

    def remove_stale(self, tag, **removal):
        body = {"published_tag": tag, "max_percent": 101} | removal
        return self.client.post("/api/v1/databuilder/remove-stale", json=body)

    def ask(self, method, path, body=None, **query):
        return self.client.open(quote(path), method=method, json=body, query_string=query)

    def get(self, path, **query):
        return _answer(self.ask("GET", path, **query))

    def put(self, path, body=None, **query):
        return _answer(self.ask("PUT", path, body, **query))

    def delete(self, path, **query):
        return _answer(self.ask("DELETE", path, **query))

    def describe(self, path, text):
        self.put(f"{path}/description", {"description": text})

    def has(self, key):
        return {200: True, 404: False}[self.ask("GET", f"/table/{key}").status_code]

    def table(self, key):
        return TableSchema().load(self.get(f"/table/{key}"))

    def tags(self, key):
        return [tag.tag_name for tag in self.table(key).tags]

    def lineage(self, path, **query):
        return LineageSchema().load(self.get(f"{path}/lineage", **query))

    def upstream(self, key, **query):
        return [item.key for item in self.lineage(f"/table/{key}", **query).upstream_entities]

    def results(self, text, kind="table", **search):
        body = {"query_term": text, "resource_types": [kind], **search}
        reply = _answer(self.client.post("/v2/search", json=body))
        return SearchResponseSchema().load(reply).results[kind]

    def found(self, text, kind="table", operation="OR", **filters):
        """Return the last part of each result's key, in order."""
        listed = [{"name": f, "values": v, "operation": operation} for f, v in filters.items()]
        results = self.results(text, kind, filters=listed, results_per_page=100)["results"]
        return [result["key"].rpartition("/")[2] for result in results]


def _answer(reply):
    assert reply.status_code == 200, f"{reply.request.url}: {reply.text}"
    return reply.json
