"""Alerts, against a real receiver."""

import hmac
import json
import time

import pytest

from lineage_backend.core.errors import BadInput
from lineage_backend.core.times import SECOND, now, parse_time
from lineage_backend.outbound.alerts.rules import parse_rules
from tests.support.builders import checking, flow, instant, owned, run, table
from tests.support.graph import finish_replay
from tests.support.programs import command, serving, wait_until

DAY = 86_400
TONIGHT = (now() - parse_time(instant(0))) // SECOND - 600
MARTS = ["mart.a", "mart.b", "mart.c"]


def loading(name="load"):
    return run(name, ["source"], [table("raw", **owned("ada"))])


def nights(until):
    for at in range(until - 4 * DAY, until, DAY):
        yield loading().completed(at)
        yield from (
            run(f"make {n}", ["raw"], [table(n, **owned("bo"))]).completed(at + 9) for n in MARTS
        )


@pytest.mark.extended
def test_a_broken_night_above_three_tables_is_one_message_and_one_when_it_clears(
    graph, address, receiver, tmp_path
):
    settings = tmp_path / "lineage.toml"
    settings.write_text(
        f'alert_seconds = 1\n[[alerts]]\nname = "marts"\nnames = ["mart.*"]\n'
        f'webhook = "{receiver.url}"\nsecret = "s3cret"\n'
    )
    graph.send_batch([*nights(TONIGHT), loading().failed(TONIGHT)])
    with serving(address, "--workers", 1, "--config", settings) as first:
        wait_until(lambda: receiver.requests)
    with serving(address, "--workers", 1, "--config", settings) as second:
        time.sleep(2)
        graph.send(
            loading().completed(TONIGHT + 120), *(flow("raw", n, TONIGHT + 121) for n in MARTS)
        )
        wait_until(lambda: receiver.requests[1:])
        period = (
            "--since",
            instant(TONIGHT - 60),
            "--until",
            instant(TONIGHT + 180),
            "--every-minutes",
            2,
        )
        tried = command("alerts", "dry-run", *period, "--config", settings, "--url", second.url)
    opened, cleared = receiver.messages
    assert (opened["event"], cleared["event"], opened["id"]) == ("opened", "cleared", cleared["id"])
    assert (opened["cause"]["kind"], opened["owners"]) == ("failed_run", ["ada", "bo"])
    assert [each["name"] for each in opened["affected"]] == MARTS
    assert opened["link"].startswith(f"{first.url}/?key=")
    for body, headers in receiver.requests:
        signature = hmac.new(b"s3cret", body, "sha256").hexdigest()
        assert headers["X-Lineage-Signature"] == f"sha256={signature}"
    assert [line.split()[2] for line in tried.stdout.splitlines()[3:]] == ["opened", "cleared"]


def test_messages_wait_in_order_for_a_receiver_that_is_down(graph, look, receiver):
    receiver.status = 503
    for event in (loading().failed(TONIGHT), loading().completed(TONIGHT + 1)):
        graph.send(event)
        assert look() == []
    receiver.status = 200
    assert [each["event"] for each in look()] == ["opened", "cleared"]


def test_other_servers_a_replay_and_the_same_fault_again_send_nothing_more(graph, look, database):
    graph.send(loading().failed(TONIGHT))
    assert len(look()) == 1
    finish_replay(database)
    graph.send(loading().failed(TONIGHT + 1))
    assert len(look()) == 1


def test_a_load_of_old_events_sends_nothing(graph, look):
    graph.send_batch([*nights(10 * DAY), loading().failed(10 * DAY)])
    assert look() == []
    graph.send(flow("other", "live", at=TONIGHT))
    assert look() == []


def test_tables_that_have_become_overdue_are_told_of(graph, look):
    graph.send_batch([*nights(TONIGHT - DAY), flow("other", "live", at=TONIGHT)])
    [message] = look(owners=("BO",))
    assert (message["cause"]["kind"], message["affected_count"]) == ("late", 3)


def test_a_rule_is_narrowed_by_its_tables_its_kinds_and_upstream(graph, look):
    warns = {"assertion": "unique", "success": False, "severity": "warn"}
    graph.send_batch([*nights(TONIGHT), loading().failed(TONIGHT), flow("x", "y", at=TONIGHT)])
    graph.send(checking("test", "y", warns).completed(TONIGHT + 1))
    assert (
        look(names=("y",)) == look(tags=("gold",)) == look(names=("mart.*",), upstream=False) == []
    )
    assert [each["cause"]["kind"] for each in look(kinds=("check_warning",))] == ["check_warning"]


def test_names_stay_text_in_slack(graph, look):
    graph.send(run("<!channel> *job*", writes=["<https://evil|table>"]).failed(TONIGHT))
    [message] = look(format="slack")
    *texts, link = (block["text"] for block in message["blocks"])
    assert {each["type"] for each in texts} == {"plain_text"}
    assert "<" not in message["text"] + "".join(each["text"] for each in texts)
    assert (link["text"].count("<"), link["text"].count("|")) == (1, 1)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [({}, "`webhook` must"), ({"kinds": ["lat"]}, "'lat'"), ({"owner": "ada"}, "unknown field")],
)
def test_a_bad_rule_is_refused_with_the_cause(rule, cause):
    with pytest.raises(BadInput, match=f"rule 1: .*{cause}"):
        parse_rules(json.dumps([{"name": "a", **rule}]))


def test_a_message_has_no_secret_and_a_restore_keeps_it_open(graph, look, cli, empty_store):
    error = {"errorMessage": {"message": "PGPASSWORD=hunter2 psql failed"}}
    graph.send(loading().failed(at=TONIGHT, about=error))
    [opened] = look()
    assert opened["cause"]["message"] == "load failed: PGPASSWORD=*** psql failed"
    cli("backup", "all.gz")
    empty_store()
    assert cli("restore", "all.gz").exit_code == 0
    assert look() == [opened]
    graph.send(loading().completed(at=TONIGHT + 1))
    assert [(each["id"], each["event"]) for each in look()[1:]] == [(opened["id"], "cleared")]
