"""The catalog routes as a story sees them."""

from urllib.parse import quote, urlencode

from tests.support.builders import NAMESPACE


def url_of(*parts, **query):
    path = "/api/v1/" + "/".join(quote(part, safe="") for part in parts)
    return f"{path}?{urlencode(query, doseq=True)}" if query else path


class Catalog:
    def __init__(self, client):
        self.client = client

    def ask(self, *parts, **query):
        return self.client.get(url_of(*parts, **query))

    def get(self, *parts, **query):
        return _answer(self.ask(*parts, **query))

    def dataset(self, name, namespace=NAMESPACE):
        return self.get("namespaces", namespace, "datasets", name)

    def versions(self, name, namespace=NAMESPACE):
        return self.get("namespaces", namespace, "datasets", name, "versions")["versions"]

    def job(self, name, namespace="jobs"):
        return self.get("namespaces", namespace, "jobs", name)

    def run(self, run):
        return self.get("jobs", "runs", run.id)

    def delete_dataset(self, name, namespace=NAMESPACE):
        return _answer(self.client.delete(url_of("namespaces", namespace, "datasets", name)))

    def delete_job(self, name):
        return _answer(self.client.delete(url_of("namespaces", "jobs", "jobs", name)))

    def every_answer(self):
        """Follow the lists to all that they name, and return each reply's bytes by its URL."""
        answers = {}

        def fetch(url):
            reply = self.client.get(url)
            answers[url] = reply.data
            return _answer(reply)

        def get(*parts, **query):
            return fetch(url_of(*parts, **query))

        get("tags"), get("events", "lineage"), get("search", q="a"), get("jobs", "runs")
        for source in get("sources")["sources"]:
            get("sources", source["name"])
        for namespace in (each["name"] for each in get("namespaces")["namespaces"]):
            get("namespaces", namespace), get("namespaces", namespace, "jobs")
            for dataset in get("namespaces", namespace, "datasets")["datasets"]:
                where = "namespaces", namespace, "datasets", dataset["name"]
                node, key = f"dataset:{namespace}:{dataset['name']}", dataset["key"]
                get(*where), get("lineage", nodeId=node)
                get("column-lineage", nodeId=node, withDownstream=True)
                get("graph", "lineage", key=key, depth=0), get("graph", "dataset", key=key)
                fetch(f"/table/{quote(key)}/lineage"), fetch(f"/table/{quote(key)}")
                for version in get(*where, "versions")["versions"][:2]:
                    get(*where, "versions", version["version"])
                    get("column-lineage", nodeId=f"{node}#{version['version']}")
        for job in get("jobs")["jobs"]:
            where = "namespaces", job["namespace"], "jobs", job["name"]
            get(*where)
            for run in (each["id"] for each in get(*where, "runs")["runs"]):
                get("jobs", "runs", run), get("jobs", "runs", run, "children")
                get("jobs", "runs", run, "facets", type="job")
                get("runlineage", "upstream", runId=run)
        return answers


def _answer(reply):
    assert reply.status_code == 200, f"{reply.request.url}: {reply.text}"
    return reply.json
