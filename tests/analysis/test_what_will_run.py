"""Whatever a job's habits, and whenever it is asked, no answer denies what the job will do."""

import random
from string import ascii_lowercase

import pytest

from tests.support.habits import Habits

pytestmark = pytest.mark.extended


def questions(job):
    """The true answer to each is yes."""
    for name, column, into in job.uses:
        yield "impact", {"find": name, "column": column}
        if job.fate not in ("none", "named anew"):
            yield "path", {"from": name, "from_column": column, "to": job.output, "to_column": into}
    if job.turn == "column":
        yield "tagged", {"tag": job.name}


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 12))]
)
def test_nothing_that_a_job_is_going_to_read_is_free_to_change(graph, seed):
    rng = random.Random(seed)
    jobs = [Habits(rng, letter) for letter in ascii_lowercase]
    events = sorted((e for job in jobs for e in job.events()), key=lambda e: e["eventTime"])
    sent, denied = 0, {}
    for until in sorted(rng.sample(range(len(events) * 3 // 4, len(events)), 2)):
        graph.send_batch(events[sent:until])
        sent = until
        for job in jobs:
            for route, asked in questions(job):
                if graph.answer(route, **asked)["verdict"] == "no":
                    denied[job.name, route] = asked, events[until]["eventTime"], job
    assert denied == {}
    unread = (job.extra for job in jobs if job.turn != "table")
    assert {graph.answer("impact", name)["verdict"] for name in unread} == {"no"}
