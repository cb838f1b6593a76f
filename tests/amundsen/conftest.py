"""Amundsen's stock programs, each in an environment of its own: their pins clash with ours."""

import json
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import requests

from tests.support.programs import PROJECT, environment, free_port, http, install, wait_until

JOBS = Path(__file__).with_name("jobs")


@pytest.fixture(scope="session")
def frontend_programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frontend")
    ours = shutil.copytree(PROJECT / "integrations" / "frontend", folder / "package")
    return install(folder / "venv", "amundsen-frontend==4.3.0", ours)


@pytest.fixture(scope="session")
def metadata_programs(tmp_path_factory):
    packages = "amundsen-metadata==3.13.0", "amundsen-rds==0.0.8", "sqlalchemy<1.4"
    return install(tmp_path_factory.mktemp("metadata"), *packages)


@pytest.fixture(scope="session")
def databuilder(tmp_path_factory):
    """Runs a job of jobs/catalog.py."""
    folder = tmp_path_factory.mktemp("databuilder")
    # The build runs in place, and must leave the checkout alone.
    publisher = shutil.copytree(PROJECT / "integrations" / "databuilder", folder / "publisher")
    programs = install(folder / "venv", "amundsen-databuilder==7.5.1", publisher)

    def launch(job, url, **settings):
        arguments = [JOBS / "catalog.py", job, json.dumps({"url": url} | settings)]
        return subprocess.run([programs / "python", *arguments], capture_output=True, text=True)

    return launch


@contextmanager
def flask_service(programs, application, settings):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    arguments = ["--app", application, "run", "--port", str(port), "--no-reload", "--no-debugger"]
    env = environment(settings | {"no_proxy": "127.0.0.1"})

    def answers():
        assert process.poll() is None
        with suppress(requests.ConnectionError):
            return http.get(f"{url}/healthcheck").ok

    with subprocess.Popen([programs / "flask", *arguments], env=env) as process:
        try:
            wait_until(answers)
            yield url
        finally:
            process.terminate()


class Frontend:
    """The calls that the frontend's pages make to its own server."""

    def __init__(self, url):
        self.url = url

    def call(self, method, route, body=None, **query):
        reply = http.request(method, f"{self.url}/api/{route}", json=body, params=query)
        assert reply.status_code == 200, f"{route}: {reply.text}"
        return reply.json()

    def get(self, route, **query):
        return self.call("GET", f"metadata/v0/{route}", **query)

    def edit(self, route, method="PUT", **body):
        return self.call(method, f"metadata/v0/{route}", body | {"source": "user"})

    def table(self, key):
        return self.get("table", key=key)["tableData"]

    def upstream(self, key, depth=1):
        found = self.get("get_table_lineage", key=key, depth=depth, direction="both")
        return found["upstream_entities"]

    def upstream_columns(self, key, column):
        found = self.get("get_column_lineage", key=key, column_name=column)
        return [item["key"] for item in found["upstream_entities"]]

    def search(self, text, kind="table", **filters):
        body = {
            "searchTerm": text,
            "pageIndex": 0,
            "resultsPerPage": 10,
            "resources": ["table", "user", "dashboard", "feature"],
            "filters": {kind: {field: {"value": value} for field, value in filters.items()}},
            "highlightingOptions": {kind: {"enable_highlight": True}},
        }
        found = self.call("POST", "search/v1/search", body)
        assert found["msg"] == "Success"
        return found[kind]["results"]


@contextmanager
def frontend_on(programs, url, **more):
    settings = {"METADATASERVICE_BASE": url, "SEARCHSERVICE_BASE": url, **more}
    for kind in ("Notice", "Quality"):
        settings[f"{kind.upper()}_CLIENT"] = f"lineage_backend_frontend.{kind}Client"
    with flask_service(programs, JOBS / "patient_frontend.py", settings) as own:
        yield Frontend(own)


@pytest.fixture(scope="module")
def running_frontend(frontend_programs, running_server):
    with frontend_on(frontend_programs, running_server.url) as frontend:
        yield frontend


@pytest.fixture
def frontend(running_frontend, server):
    return running_frontend
