"""The typed client and the MCP server, against a server that listens."""

import asyncio
import json
import subprocess
import sys
from datetime import UTC, datetime

import mcp
import pytest
from flask import request

from lineage_backend.api.app import NATIVE
from lineage_backend.api.settings import AppSettings
from lineage_backend.cli.mcp_tools import MOST_CHARACTERS
from lineage_backend_client import BadInput, Client, Unavailable, UnknownName
from lineage_backend_client.decoding import decoded
from lineage_backend_client.replies.alerts import AlertRule
from lineage_backend_client.replies.corrections import Corrections, EdgeCorrection
from lineage_backend_client.replies.verdicts import Judged
from tests.support.builders import NAMESPACE, derived, flow, instant, query, run, schema, table
from tests.support.programs import PROGRAM, PROJECT, environment, install, listening


@pytest.fixture
def url(app, empty_store):
    with listening(app) as found:
        yield found


def test_every_native_route_has_a_method_with_a_typed_reply(app_with, empty_store):
    app, called = app_with(AppSettings()), set()
    app.before_request(lambda: called.add(request.endpoint))
    source = table("a", schema=schema("x"), tags={"tags": [{"key": "PII", "field": "x"}]})
    with listening(app) as url:
        client = Client(url)
        assert (
            client.send(
                run("load", [source], [derived("b", y=["a.x"])], run_id="1").completed(at=1)
            )
            == []
        )
        assert client.send_batch([run("next", ["b"], ["c"]).failed(at=2), {}]).summary.failed == 1
        assert len(list(client.export())) == 2
        assert client.loaded_jobs("sql", "no such source") == []
        assert [n.column for n in client.lineage("b", column="y").nodes] == ["y", "x"]
        assert client.dataset("a").readers[0].name == client.job("load").job.name == "load"
        assert client.run("1").outputs[0].name == client.overview("b").dataset.name == "b"
        assert (
            client.datasets().total,
            client.jobs(state="FAIL").total,
            client.search("next").job_total,
        ) == (3, 1, 1)
        as_of = datetime(2026, 3, 1, 1, tzinfo=UTC)
        assert (
            client.why("c", as_of=as_of).findings[0].kind
            == client.status().causes[0].kind
            == "failed_run"
        )
        assert len(client.trouble([client.dataset("c").key])) == 1
        assert client.checks("c").checks == client.unused().tables == []
        assert [row.name for row in client.impact(["a"], kind=["dataset"]).affected] == ["b", "c"]
        assert client.diff("b", instant(0), as_of).changes[0].change == "added"
        assert len(client.path("a", "c").edges) == len(client.tagged("PII").columns) == 2
        assert client.usage("a").total == 0
        assert client.source_state("shop", NAMESPACE, ["a", "z"]).missing == ["z"]
        assert client.dbt_project("shop").jobs == []
        assert client.coverage().complete == 1
        assert client.check_sql([query("j", "select 1").completed(at=1)]).removed == []
        assert client.try_alerts([AlertRule("all")], as_of).sent[0].event == "opened"
        assert client.note_cause(client.status().causes[0].id, "known") is None
        assert client.correct(Corrections([EdgeCorrection("a", "c")])) == client.corrections() != []
        assert client.explain_name(NAMESPACE, '"a"').name == "a"
        assert client.try_names({}).done
        assert client.load_rows("1", [{"label": "Tag", "key": "gold"}]).changed == 1
        assert client.remove_stale("1", nodes=["Tag"])[0].total == 1
    native = {module.routes.name for module in NATIVE}
    # A route's other paths are numbered.
    routes = {e for e in app.view_functions if e.rpartition(".")[0] in native and e[-1].isalpha()}
    assert called == routes


def test_errors_have_their_own_classes(url):
    client = Client(url)
    client.send(flow("a", "shop.revenue"))
    with pytest.raises(UnknownName) as unknown:
        client.why("shop.revenu")
    assert unknown.value.near_names == ["shop.revenue"]
    with pytest.raises(BadInput, match="depth"):
        client.lineage("a", depth=-1)
    with pytest.raises(Unavailable):
        Client("http://127.0.0.1:1").status()


@pytest.mark.extended
def test_the_client_installs_alone(url, tmp_path):
    python = install(tmp_path / "venv", PROJECT / "integrations/client") / "python"
    program = (
        "import importlib.util, lineage_backend_client as c;"
        f"print(c.Client({url!r}).jobs().total, *map(importlib.util.find_spec, ['flask', 'neo4j']))"
    )
    assert subprocess.check_output([python, "-c", program], cwd=tmp_path) == b"0 None None\n"


def test_the_sdks_client_drives_the_mcp_server(url, graph):
    graph.send_batch(
        [run("load", ["raw"], ["hub"]).failed(at=1), *(flow("hub", f"t{n}") for n in range(150))]
    )
    arguments = [*PROGRAM[1:], "mcp", "--url", url]
    server = mcp.StdioServerParameters(command=sys.executable, args=arguments, env=environment())
    calls = {
        "search": {"text": "load"},
        "lineage": {"name": "t1", "direction": "upstream"},
        "impact": {"name": "raw"},
        "why": {"name": "t1", "as_of": instant(5)},
        "diff": {"name": "t1", "start": instant(0)},
    }

    async def ask():
        async with mcp.Client(server) as client:
            tools = (await client.list_tools()).tools
            results = {name: await client.call_tool(name, given) for name, given in calls.items()}
            return tools, results, await client.call_tool("why", {"name": "hb"})

    tools, results, unknown = asyncio.run(ask())
    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == dict.fromkeys(
        calls, True
    )
    assert all(len(each.content[0].text) <= MOST_CHARACTERS for each in results.values())
    found = {name: json.loads(each.content[0].text) for name, each in results.items()}
    assert found["search"]["jobs"][0]["name"] == "load"
    assert len(found["lineage"]["edges"]) == 2
    assert len(found["impact"]["affected"]) + found["impact"]["affected_left_out"] == 302
    assert found["why"]["findings"][0]["kind"] == "failed_run"
    assert found["diff"]["changes"][0]["change"] == "added"
    assert (unknown.is_error, "no dataset or job" in unknown.content[0].text) == (True, True)


def test_a_newer_servers_kinds_and_fields_are_no_error():
    doubt = {"kind": "stale_sync", "reason": "r", "remedy": "m", "source": "dwh"}
    reply = decoded({"verdict": "cannot_tell", "doubts": [doubt], "totals": {}}, Judged)
    assert [(each.kind, each.reason) for each in reply.doubts] == [("stale_sync", "r")]
    with pytest.raises(TypeError, match="reason"):
        decoded({"doubts": [{"kind": "set_aside"}]}, Judged)
