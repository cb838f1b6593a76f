"""`backup`, `restore` and `prune`."""

import gzip
import random
import stat
import subprocess

import pytest

from tests.support import amundsen as rows
from tests.support.amundsen import Amundsen, key
from tests.support.builders import derived, flow, run, schema, table
from tests.support.catalog import Catalog
from tests.support.histories import history
from tests.support.programs import PROGRAM, command, environment
from tests.support.stalling import await_blocked, stalled, unstorable

pytestmark = pytest.mark.extended


def answers(client):
    amundsen = Amundsen(client)
    pages = [f"/table/{key(name)}{tab}" for name in ("a", "b", "old") for tab in ("", "/lineage")]
    pages += ["/tags/", "/user", "/user/ada/follow/", "/popular_tables/", "/latest_updated_ts"]
    found = {page: amundsen.get(page) for page in pages}
    return found | Catalog(client).every_answer() | {"search": amundsen.found("checked")}


def test_a_restore_into_an_empty_store_gives_the_same_answers(
    server, graph, amundsen, empty_store, tmp_path
):
    graph.send_batch(history(random.Random(3), lifecycle=True))
    graph.send(
        run("load", [table("s.a", schema=schema("id"))], [derived("s.b", id=["s.a.id"])]).completed(
            1
        )
    )
    graph.send(flow("s.b", "s.c") | {"ratio": float("nan"), "text": "Größe\u2028"})
    amundsen.load(
        rows.loaded_table(key("a"), "id", "Net/Price", description="Loaded", tags=["gold", "old"]),
        rows.feeds(key("old"), key("a")),
        rows.reads("ada", key("a"), 7),
    )
    for text in ("First", "Checked"):
        amundsen.describe(f"/table/{key('a')}", text)
    amundsen.describe(f"/table/{key('b')}/column/id", "The key")
    amundsen.delete(f"/table/{key('a')}/tag/old")
    amundsen.put(f"/user/ada/follow/table/{key('b')}")

    file = tmp_path / "lineage.backup.gz"
    assert command("backup", file, "--url", server.url).returncode == 0
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "not empty" in command("restore", file, "--url", server.url).stderr

    lines = gzip.decompress(file.read_bytes()).splitlines()
    damaged = {
        "cannot be read to its end": file.read_bytes()[:-20],
        "incomplete": b"\n".join(lines[:-1]),
        "line 2 is damaged": b"\n".join([lines[0], lines[1][:-5], *lines[2:]]),
        f"line {len(lines) - 1} is damaged": b"\n".join([*lines[:-2], lines[-2][:-1], lines[-1]]),
        "not a backup": graph.exported()[0].encode(),
    }
    before = answers(graph.client)
    empty_store()
    for cause, content in damaged.items():
        (tmp_path / "damaged").write_bytes(content)
        done = command("restore", tmp_path / "damaged", "--url", server.url)
        assert (done.returncode, cause in done.stderr) == (1, True), done.stderr
    assert command("restore", file, "--url", server.url).stdout.startswith("Restored ")
    assert answers(graph.client) == before

    amundsen.describe(f"/table/{key('a')}", "Later")
    assert command("restore", file, "--merge", "--url", server.url).returncode == 0
    assert amundsen.table(key("a")).description == "Later"


def test_prune_counts_in_a_dry_run_what_it_then_removes(server, graph):
    graph.send_batch(flow("a", "b", at=n) for n in range(450))

    def prune(*more):
        return command("prune", "--url", server.url, "--older-than", *more)

    stated = "449 of 450 events before 2026-03-02T00:00:00, with 449 runs.\n"
    assert prune("2026-03-02", "--dry-run").stdout == f"Would remove {stated}"
    assert prune("100y").stdout.startswith("Removed 0 of 0 events")
    assert prune("2026-03-02").stdout == f"Removed {stated}"
    assert (len(graph.exported()), graph.upstream("b")) == (1, {"a"})
    assert prune("90").returncode == 2


def test_an_interrupted_backup_leaves_nothing_and_doctor_sees_an_interrupted_restore(
    server, graph, address, database, empty_store, tmp_path
):
    def interrupted(*arguments):
        process = subprocess.Popen([*PROGRAM, *arguments, "--url", server.url], env=environment())
        await_blocked(database)
        process.kill()
        process.wait()

    graph.send(event := flow("a", "b"))
    assert graph.answer("search", q="b")["datasets"]
    with stalled(address):
        interrupted("backup", file := tmp_path / "lineage.gz")
    assert list(tmp_path.iterdir()) == []

    assert command("backup", file, "--url", server.url).returncode == 0
    empty_store()
    with unstorable(address, event):
        interrupted("restore", file)
    assert "A restore is unfinished" in command("doctor", "--url", server.url).stdout
    assert command("restore", file, "--merge", "--url", server.url).returncode == 0
    assert command("doctor", "--url", server.url).returncode == 0
