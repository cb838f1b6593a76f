"""`dataQualityAssertions` and `test`: the checks that were run, and their results."""

import re
from typing import Any, NamedTuple

from msgspec import Struct

from lineage_backend_client.replies.health import Outcome
from .reading import ANYWHERE, Facet, Warn

_OUTCOMES: dict[str, Outcome] = {
    "pass": "passed",
    "fail": "failed",
    "error": "no_result",
    "skip": "no_result",
}
# dbt gives a test its unique id in one facet, and its name in the other.
_DBT_ID = re.compile(r"test\.[^.]+\.([^.]+)(?:\.\w+)?")


class Assertion(Struct):
    assertion: str | None = None
    success: bool | None = None
    column: str | None = None
    severity: Any = None


class CheckResult(NamedTuple):
    """`actual` is what the check measured. Of dbt's, that is how many rows fail it."""

    name: str
    is_named: bool
    kind: str | None
    column: str | None
    outcome: Outcome
    is_warning: bool
    actual: str | None
    expected: str | None


class _Reported(Assertion):
    name: Any = None
    type: Any = None
    status: Any = None
    actual: Any = None
    expected: Any = None


class _Assertions(Struct):
    assertions: list[Assertion] | None = None


class _Results(Struct):
    assertions: list[_Reported] | None = None
    tests: list[_Reported] | None = None


def _results(facet: _Results, _: Warn) -> list[CheckResult]:
    return [found for each in facet.assertions or facet.tests or [] if (found := _result(each))]


def _result(given: _Reported) -> CheckResult | None:
    by_success: Outcome = "passed" if given.success else "failed"
    stated = _OUTCOMES.get(str(given.status).lower())
    if stated is None and given.success is None:
        return None
    kind = given.assertion or _text(given.type)
    name = (
        _text(given.name) or f"{kind or 'a check'}{f' on {given.column}' if given.column else ''}"
    )
    return CheckResult(
        name=found[1] if (found := _DBT_ID.fullmatch(name)) else name,
        is_named=bool(given.name),
        kind=kind,
        column=given.column,
        outcome=stated or by_success,
        is_warning=str(given.severity).lower() in ("warn", "warning"),
        actual=_text(given.actual),
        expected=_text(given.expected),
    )


def _text(value: object) -> str | None:
    return None if value is None else str(value)


ASSERTIONS = Facet(
    "dataQualityAssertions", _Assertions, lambda f, _: f.assertions or [], absent=[], on=ANYWHERE
)
ASSERTED = Facet(ASSERTIONS.name, _Results, _results, absent=[])
TESTS = Facet("test", _Results, _results, absent=[], on=["run"])
