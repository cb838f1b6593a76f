"""What the tests of plans and of their cost share."""

from tests.support.builders import derived, run

OUTPUT = derived("c", id=["a.id"], total=["b.net"])


def failure(n):
    attempt = run("load", writes=[OUTPUT])
    return [attempt.started(at=3 * n), attempt.failed(at=3 * n + 1)]


def operators(plan):
    return [plan, *(step for child in plan.get("children", []) for step in operators(child))]
