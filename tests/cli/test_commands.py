import gzip
import json
import subprocess
import sys

import pytest

from tests.support.builders import (
    NAMESPACE,
    checking,
    derived,
    flow,
    instant,
    query,
    run,
    schema,
    table,
)
from tests.support.programs import command

pytestmark = pytest.mark.extended


@pytest.fixture
def cli(server):
    return lambda *arguments, **more: command(*arguments, "--url", server.url, **more)


def ndjson(*events):
    return "".join(json.dumps(event) + "\n" for event in events)


def test_load_takes_files_folders_and_standard_input(cli, graph, tmp_path):
    (tmp_path / "day").mkdir()
    (tmp_path / "day" / "1.ndjson.gz").write_bytes(gzip.compress(ndjson(flow("a", "b")).encode()))
    (tmp_path / "one.txt").write_text(json.dumps(flow("b", "c"), indent=2), encoding="utf-16")
    piped = json.dumps([flow("c", "d"), flow("d", "e")]).encode()

    done = cli("load", tmp_path / "day", tmp_path / "one.txt", "-", stdin=piped)

    assert (done.returncode, done.stdout, done.stderr) == (0, "Loaded 4 events.\n", "")
    assert graph.upstream("e", depth=0) == {"a", "b", "c", "d"}


def test_load_keeps_the_good_events_and_lists_the_bad_by_line(cli, graph, tmp_path):
    file = tmp_path / "events.ndjson"
    too_large = flow("x", "y") | {"plan": "x" * (2 << 20)}
    warned = run("load", ["b"], ["c", table("")]).completed(at=1)
    file.write_text(ndjson(flow("a", "b"), {"job": {}}) + "\n{oops\n" + ndjson(too_large, warned))

    done = cli("load", file)

    assert (done.returncode, done.stdout) == (1, "Loaded 2 events; 3 could not be loaded.\n")
    for expected in (
        ":2: event 2: eventTime: missing",
        ":4: event 3: not valid JSON",
        ":5: event 4: body: larger than 2 MB",
        ":6: event 5: warning: outputs[1].name",
    ):
        assert f"{file}{expected}" in done.stderr
    assert graph.upstream("c", depth=0) == {"a", "b"}


def test_an_export_loads_into_an_empty_store_and_gives_the_same_bytes(cli, graph, empty_store):
    graph.send(flow("a", "Straße"), run("load", writes=[derived("c", id=["a.id"])]).failed(at=2))
    exported, answer = cli("export").stdout, graph.ask(find="a").data
    empty_store()
    cli("load", "-", stdin=exported.encode())
    assert exported.count("\n") == 2
    assert (cli("export").stdout, graph.ask(find="a").data) == (exported, answer)


def test_the_tree_opens_each_node_once(cli, graph):
    graph.send_batch(flow(*pair) for pair in ("ab", "bc", "bd", "ce", "de"))
    graph.send(run("publish", ["e"], [table("out", "s3://lake")]).failed(at=1))
    assert cli("lineage", "e").stdout == (
        f"e  ({NAMESPACE})\n"
        "\n"
        "Upstream:\n"
        "├── c  [c>e]\n"
        "│   └── b  [b>c]\n"
        "│       └── a  [a>b]\n"
        "└── d  [d>e]\n"
        "    └── b  [b>d]  (see above)\n"
        "\n"
        "Downstream:\n"
        "└── out  (s3://lake)  [publish: FAIL]\n"
    )


def test_a_tree_that_may_go_on_past_the_default_depth_says_so(cli, graph):
    graph.send_batch(flow(*pair) for pair in ("ab", "bc", "cd", "de"))
    assert "--depth 0" in cli("lineage", "a").stderr
    assert cli("lineage", "c").stderr == ""


def test_lineage_as_json_is_the_routes_reply(cli, graph):
    graph.send(run("load", writes=[derived("c", id=["a.id"])]).completed(at=1))
    asked = ("c", "--namespace", NAMESPACE, "--column", "id", "--direction", "upstream")
    printed = json.loads(cli("lineage", *asked, "--format", "json").stdout)
    assert printed == graph.lineage("c", column="id", direction="upstream", include_filters=True)


@pytest.mark.parametrize(
    ("style", "node", "edge"),
    [
        ("tree", '└── x"]<b>\\x1b\\n', "[load]"),
        ("dot", r'n1 [label="x\"]<b>\\x1b\\n.', 'n0 -> n1 [label="load"];'),
        ("mermaid", 'n1["x#34;#93;#60;b#62;#92;x1b#92;n.', 'n0 -->|"load"| n1'),
    ],
)
def test_names_are_drawn_as_text(cli, graph, style, node, edge):
    graph.send(run("load", ["a"], ['x"]<b>\x1b\n.']).completed(at=1))
    drawn = cli("lineage", "a", "--format", style).stdout
    assert node in drawn
    assert edge in drawn


def test_an_unknown_name_fails_with_near_matches(cli, graph):
    graph.send(flow("a", "shop.revenue"))
    done = cli("lineage", "shop.revenu")
    assert done.returncode == 1
    assert "Near matches: shop.revenue" in done.stderr


@pytest.mark.parametrize("arguments", [("lineage", "a"), ("export",), ("load", "-")])
def test_no_server_is_said_plainly(arguments):
    done = command(*arguments, "--url", "http://127.0.0.1:1", stdin=b"{}")
    assert done.returncode == 1
    assert "No answer from http://127.0.0.1:1" in done.stderr


@pytest.mark.parametrize(
    "arguments", [("lineage",), ("lineage", "a", "--depth", "-1"), ("load", "no-such-file")]
)
def test_a_wrong_call_exits_with_2(arguments):
    assert command(*arguments).returncode == 2


def test_a_flag_outranks_a_variable_which_outranks_the_file(server, graph, tmp_path):
    graph.send_batch(flow(*pair) for pair in ("ab", "bc", "cd", "de"))
    file = tmp_path / "lineage.toml"
    file.write_text(f'port = {server.port}\r\ndepth = 1\rformat = "JSON"\r\n', encoding="utf-16")

    def hops(*arguments, **env):
        return len(json.loads(command(*arguments, env=env).stdout)["edges"])

    assert hops("lineage", "a", "--config", file) == 1
    assert hops("--config", file, "lineage", "a", LINEAGE_DEPTH="2") == 2
    assert hops("lineage", "a", "--depth", 4, LINEAGE_DEPTH="2", LINEAGE_CONFIG=str(file)) == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("prot = 1", "prot: no such setting; did you mean port?"),
        ("port = true", "port: 'True' is not a valid integer"),
        ("[serve]\nport = 1", "serve: must be one value"),
        ("data-dir = 'a'\ndata_dir = 'b'", "data_dir: set twice"),
        ("port 1", "line 1, column 6"),
    ],
)
def test_a_bad_settings_file_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "lineage.toml").write_text(text)
    done = command("export", "--config", tmp_path / "lineage.toml")
    assert done.returncode == 2
    assert cause in done.stderr


def test_impact_is_a_gate_that_the_settings_of_lineage_do_not_move(cli, graph, tmp_path):
    graph.send(flow("a", "b"), flow("b", "=c"))
    (settings := tmp_path / "settings.toml").write_text('format = "mermaid"\nlimit = 1\n')
    closed = cli("impact", "a", "--fail-if-any", "--config", settings)
    assert closed.returncode == 3
    assert closed.stdout.startswith("A change to a affects 2 datasets and 2 jobs.\n")
    opened = cli("impact", "=c", "--fail-if-any", "--format", "markdown")
    assert (opened.returncode, opened.stdout) == (0, "Nothing is known to depend on `=c`.\n")
    assert "\ndataset,'=c," in cli("impact", "a", "--format", "csv").stdout
    assert json.loads(cli("impact", "a", "--format", "json").stdout) == graph.answer("impact", "a")


def test_the_other_questions_have_commands(cli, graph):
    tags = {"tags": [{"key": "PII", "field": "x"}]}
    source = table("a", schema=schema("x"), tags=tags)
    graph.send(
        run("load", ["old"], ["b"]).completed(at=1),
        run("load", [source], [derived("b", y=["a.x"])], run_id="second").completed(at=9),
    )
    healthy = cli("why", "b", "--as-of", instant(10), "--fail-if-any")
    assert healthy.returncode == 0
    assert healthy.stdout.startswith("Nothing was found in 2 datasets at or upstream of b.")
    changes = cli("diff", "b", "--from", instant(5), "--to", instant(10), "--format", "csv").stdout
    assert f"{instant(9)},removed,edge,old → b,,load,second" in changes.splitlines()
    assert cli("path", "b", "a").stdout.splitlines()[-1].split() == ["a", "b", "load"]
    assert "a / x → b / y" in cli("tagged", "pii").stdout
    assert "old  [load]" in cli("lineage", "b", "--as-of", instant(5)).stdout
    assert "old  [load, retired]" in cli("lineage", "b", "--include-retired").stdout


def test_impact_takes_a_file_of_names_and_a_tables_own_test_fails_no_gate(cli, graph, tmp_path):
    test = checking("test_b", "shop.b", {"assertion": "unique", "success": True})
    graph.send(flow("shop.a", "shop.b"), flow("x", "y"), test.completed(at=2))
    (names := tmp_path / "changed.txt").write_text("# changed\r\nb\r\n\r\ny\r\n", "utf-16")
    assert cli("impact", "--names-from", names, "--fail-if-any").returncode == 0
    assert cli("impact", "a", "--names-from", names, "--fail-if-any").returncode == 3
    assert cli("impact", "a", "--pattern", "mart.*", "--fail-if-any").returncode == 0


def test_why_and_status_are_gates_and_checks_and_unused_are_listed(cli, graph):
    assert cli("status", "--fail-if-any").returncode == 3
    failing = checking("test_b", "b", {"assertion": "unique", "success": False})
    graph.send(flow("a", "b"), failing.completed(at=5))
    for question in (["status"], ["why", "test_b"]):
        assert cli(*question, "--as-of", instant(2), "--fail-if-any").returncode == 0
        broken = cli(*question, "--as-of", instant(6), "--fail-if-any")
        assert (broken.returncode, "unique fails" in broken.stdout) == (3, True)
    assert "failing" in cli("checks", "b").stdout
    assert "unread table,b," in cli("unused", "--since", instant(3), "--format", "csv").stdout


def test_jobs_and_runs_are_shown(cli, graph):
    load = query("dag.load", "insert into b\nselect * from a", ["a"], ["b"], run_id="one")
    graph.send(load.started(at=1), load.failed(at=91, about={"errorMessage": {"message": "full"}}))
    assert cli("jobs", "--state", "fail").stdout.splitlines()[-1].split()[:3] == [
        "dag.load",
        "jobs",
        "FAIL",
    ]
    shown = cli("job", "load").stdout
    assert f"run dag.load {instant(91)} FAIL 0:01:30 one full" in " ".join(shown.split())
    assert shown.endswith("\ninsert into b\nselect * from a\n")
    assert "\nread,a," in cli("run", "one", "--format", "csv").stdout


def test_a_file_of_corrections_is_applied_or_refused_with_the_cause(cli, graph, tmp_path):
    graph.send(flow("a", "b"))
    file = tmp_path / "corrections.toml"
    file.write_text('[[edges]]\r\nsource = "b"\r\ntarget = "a"\r\nnote = "été"\r\n', "utf-16")
    assert cli("correct", file).stdout == "Corrected 1 edge and 0 datasets.\n"
    assert cli("corrections").stdout.splitlines()[-1].split() == ["add", "b", "a", "été"]
    assert "b  [manual]" in cli("lineage", "a").stdout
    file.write_text('[[edges]]\nsource = "b"')
    assert "missing required field `target`" in cli("correct", file).stderr
    file.write_text("")
    assert "it is empty" in cli("correct", file).stderr
    assert cli("corrections").stdout.startswith("1 corrected edge.")
    file.write_text("edges = []")
    cli("correct", file)
    assert cli("corrections").stdout.startswith("0 corrected edges.")


def test_a_command_starts_without_loading_the_server():
    heavy = "{'neo4j', 'flask', 'sqlglot', 'sqlalchemy'}"
    program = f"import sys, lineage_backend.cli.main; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
