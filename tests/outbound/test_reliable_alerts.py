"""No fault and no message is missed; notes, and deadlines."""

import pytest
from msgspec.structs import replace

from lineage_backend.core.times import DAY as WHOLE_DAY
from lineage_backend.core.times import format_time, now
from lineage_backend.store.catalog import alerts
from tests.support.builders import checking, drop, flow, instant, run
from .test_alerts import DAY, TONIGHT, loading


def events(messages):
    return [(each["event"], each["cause"]["kind"]) for each in messages]


def test_a_fault_between_two_looks_is_told_once(graph, look):
    assert look() == []
    error = {"errorMessage": {"message": "connection refused"}}
    for n in range(3):
        graph.send(run(f"j{n}", writes=[f"t{n}"]).failed(TONIGHT + n, about=error))
        graph.send(run(f"j{n}", writes=[f"t{n}"]).completed(TONIGHT + 9))
    for n, success in enumerate((False, True)):
        graph.send(
            checking("test", "t0", {"assertion": "unique", "success": success}).completed(
                TONIGHT + 20 + n
            )
        )
    look()
    assert sorted(events(look())) == [
        (e, k) for e in ("cleared", "opened") for k in ("failed_check", "failed_run")
    ]


def test_a_fault_of_the_days_when_the_server_was_down_is_told(graph, look, database):
    look()
    state = alerts.read(database, "marts")
    alerts.write(database, "marts", replace(state, looked_at=now() - 4 * WHOLE_DAY))
    graph.send(loading().failed(TONIGHT - 3 * DAY), flow("x", "y", TONIGHT))
    assert events(look()) == [("opened", "failed_run")]


@pytest.mark.parametrize("status", [400, 403, 404, 410])
def test_a_refused_message_is_shown_and_waits_for_another_webhook(
    graph, look, receiver, cli, status
):
    graph.send(loading().failed(TONIGHT))
    receiver.status = status
    look()
    receiver.status = 200
    assert look() == []
    said = f"failed: answered {status}. Messages not delivered: 1."
    assert said in graph.answer("status")["causes"][-1]["message"]
    assert said in cli("doctor").output
    assert 'lineage_alert_webhook_failing{rule="marts"} 1' in graph.client.get("/metrics").text
    assert events(look(webhook=f"{receiver.url}/new")) == [("opened", "failed_run")]
    assert len(graph.answer("status")["causes"]) == 1


def test_retry_after_is_kept_to(graph, look, receiver, database):
    graph.send(loading().failed(TONIGHT))
    receiver.status = 429
    look()
    receiver.status = 200
    assert look() == []
    alerts.write(database, "marts", replace(alerts.read(database, "marts"), retry_at=now()))
    assert len(look()) == 1


def test_a_muted_cause_sends_nothing_until_the_mute_ends(graph, look, cli):
    graph.send(loading().failed(TONIGHT), run("other", writes=["z"]).failed(TONIGHT + 1))
    first = graph.answer("status")["causes"][0]["id"]
    assert cli("alerts", "note", "nothing", "x").exit_code == 1
    cli("alerts", "note", first, "On it", "--mute-until", format_time(now() + WHOLE_DAY))
    last = graph.answer("status")["causes"][-1]
    assert (last["id"], last["note"]["note"], len(look())) == (first, "On it", 1)
    cli("alerts", "note", first, "On it", "--mute-until", format_time(now() - 1))
    assert len(look()) == 2
    assert "On it" in cli("status").output


def test_a_deadline_warns_of_a_failure_upstream_and_is_missed_in_its_own_zone(graph):
    monday, hour = DAY, 3600
    rule = {"name": "r", "names": ["mart"], "written_by": "07:00", "time_zone": "America/New_York"}
    rule["days"], still_open = ["mon", "tue", "wed", "thu", "fri"], []

    def sent(at):
        asked = {"rules": [rule], "as_of": instant(at), "open": still_open}
        step = graph.client.post("/api/v1/alerts/dry-run", json=asked).json
        still_open[:] = step["open"]
        return events(step["sent"])

    graph.send(flow("raw", "mart", 0), loading().failed(monday + 3 * hour))
    assert sent(13 * hour) == []
    assert sent(monday + 4 * hour) == [("opened", "deadline_at_risk")]
    assert sent(monday + 11 * hour) == []
    assert sent(monday + 12 * hour) == [
        ("cleared", "deadline_at_risk"),
        ("opened", "missed_deadline"),
    ]
    graph.send(flow("raw", "mart", monday + 13 * hour))
    assert sent(monday + 14 * hour) == [("cleared", "missed_deadline")]


def test_the_old_graph_of_an_upgrade_clears_no_alert(graph, database):
    def step(**asked):
        return graph.client.post("/api/v1/alerts/dry-run", json={"rules": [{"name": "r"}], **asked})

    graph.send(loading().failed(1))
    still_open = step(as_of=instant(2)).json["open"]
    graph.send(loading().completed(3))
    sent = step(as_of=instant(4), open=still_open).json["sent"]
    assert events(sent) == [("cleared", "failed_run")]
    database.run("MATCH (store:LineageStore) SET store.outdated = true")
    assert step(as_of=instant(4), open=still_open).json == {"sent": [], "open": still_open}


def test_a_drop_does_not_meet_a_deadline(graph):
    hour, rule = 3600, {"name": "r", "names": ["mart"], "written_by": "07:00", "within_hours": 2}
    graph.send(flow("raw", "mart", 0), drop("mart", at=6 * hour), flow("raw", "mart", 9 * hour))
    asked = {"rules": [rule], "as_of": instant(8 * hour), "open": []}
    sent = graph.client.post("/api/v1/alerts/dry-run", json=asked).json["sent"]
    assert ("opened", "missed_deadline") in events(sent)


def test_the_first_look_knows_the_tables_of_a_deadline(graph, look, slow_search):
    graph.send(flow("raw", "mart", 0))
    sent = look(names=["mart"], written_by="07:00", within_hours=1)
    assert events(sent) == [("opened", "missed_deadline")]
