"""What a dataset keeps of its checks, as functions."""

import random
from functools import reduce

import pytest

from lineage_backend.model import checks
from lineage_backend.openlineage.parse import parse_value
from tests.support.builders import checking, instant

DAY = 86_400
DBT = {"jobType": {"integration": "DBT", "jobType": "TEST", "processingType": "BATCH"}}


def result(name, success, **more):
    return {"assertion": name, "success": success, **more}


def logs_of(value):
    event = parse_value(value)
    return checks.logs_in(event, event.inputs[0].checks)


def report(at, *results, facets=None):
    event = checking("test", "a", *results).completed(at)
    event["job"]["facets"] = facets or {}
    return event


def states(*events, written=None):
    logs = reduce(checks.merged_logs, map(logs_of, events))
    written = written and parse_value(report(written)).time
    return {
        name: (each.state, instant((each.since - parse_value(report(0)).time) // 10**6))
        for (name, _), each in checks.standings(logs, written).items()
    }


def test_a_check_fails_since_its_first_failure_after_its_last_pass():
    outcomes = [False, True, False, False]
    events = [report(at, result("unique", each)) for at, each in enumerate(outcomes)]
    assert states(*events) == states(*events[::-1]) == {"unique": ("failing", instant(2))}


@pytest.mark.parametrize("outcomes", [(True, False), (False, True)])
def test_a_pass_does_not_hide_a_failure_of_the_same_name_in_the_same_run(outcomes):
    event = report(1, *(result("expression_is_true", each) for each in outcomes))
    assert states(event) == {"expression_is_true": ("failing", instant(1))}


def test_a_skip_changes_no_failure_and_counts_only_until_the_next_write():
    first = report(1, result("failed", False), result("passed", True))
    skips = report(2, *(result(name, False, status="skip") for name in ("failed", "passed")))
    failing = {"failed": ("failing", instant(1))}
    assert states(first, skips) == failing | {"passed": ("no_result", instant(2))}
    assert states(first, skips, written=3) == failing | {"passed": ("passing", instant(2))}


@pytest.mark.parametrize(("counts", "state"), [({"actual": "0"}, "no_result"), ({}, "failing")])
def test_dbts_failure_with_no_count_is_a_skip_if_its_other_runs_count(counts, state):
    earlier = report(1, result("unique", True, **counts), facets=DBT)
    later = report(2, result("unique", False), facets=DBT)
    assert states(earlier, later) == {"unique": (state, instant(2))}


def test_a_check_retires_once_its_table_is_written_for_a_week_without_it():
    found = [states(report(0, result("gone", False)), written=days * DAY) for days in (7, 8)]
    assert [each["gone"][0] for each in found] == ["failing", "retired"]


@pytest.mark.parametrize("seed", range(20))
def test_order_grouping_and_duplicates_change_nothing_also_past_the_limits(monkeypatch, seed):
    monkeypatch.setattr(checks, "MOST_CHECKS", 4)
    monkeypatch.setattr(checks, "RUNS_OF_A_LONG_FAULT", 3)
    rng, logs = random.Random(seed), []
    for _ in range(40):
        more = rng.choice([{}, {"status": "skip"}, {"actual": "2"}, {"severity": "warn"}])
        names = rng.sample("aaaaabbbcdefg", 2)
        results = [result(name, rng.random() < 0.2, **more) for name in names]
        run = checking(rng.choice("xy"), "a", *results)
        logs += (logs_of(each(rng.randrange(30) * DAY)) for each in (run.started, run.completed))
    in_order = reduce(checks.merged_logs, logs)
    parts = logs + rng.sample(logs, 10)
    while parts[1:]:
        rng.shuffle(parts)
        parts.append(checks.merged_logs(parts.pop(), parts.pop()))
    assert parts == [in_order]


def test_checks_that_are_named_after_their_day_do_not_pile_up(monkeypatch):
    monkeypatch.setattr(checks, "MOST_CHECKS", 4)
    events = [report(day * DAY, result(f"day {day}", True)) for day in range(20)]
    assert sorted(states(*events)) == [f"day {day}" for day in range(12, 20)]
