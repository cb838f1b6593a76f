"""`errorMessage`, or Spark's own `spark.exception`: why a run failed.

>>> gist_of("Traceback (most recent call last):\\n  File 'a.py', line 1\\n    f()\\nKeyError: 'x'")
"KeyError: 'x'"
"""

import re

from .reading import Facets, text_facet

_NAMES = "errorMessage", "spark.exception"
ERRORS = [text_facet(_NAMES[0], "message"), text_facet(_NAMES[1], "message", on=())]
_TRACES = [text_facet(each, "stackTrace", on=()) for each in _NAMES]

_LONGEST = 300
_NOISE = re.compile(
    r"""at [\w$./<>-]+\(|File ["']|\.\.\. \d+ |[\^~ ]+$|LINE \d+:|compiled [cC]ode at |Traceback """
    r"|Driver stacktrace|During handling|The above exception|\w+ Error in \w+ \S+ \(.*\)$"
)
_EXCEPTION = re.compile(r"(?<![\w.$])(?:[\w$]+\.)*+[\w$]*(?:Error|Exception|Timeout|Refused)(?=: )")
_CAUSED_BY = "Caused by: "


def gist_of(text: str) -> str:
    """Return the line that says what went wrong. Java and Python both put the first cause last."""
    lines = [each.strip()[: 10 * _LONGEST] for each in text.splitlines() if each.strip()]
    telling = [each for each in lines if not _NOISE.match(each)] or lines or [""]
    thrown = [
        e.removeprefix(_CAUSED_BY)
        for e in telling
        if e.startswith(_CAUSED_BY) or _EXCEPTION.match(e)
    ]
    is_pythons = "Traceback (most recent call last)" in text
    line = thrown[-1] if thrown else telling[-1 if is_pythons else 0]
    if len(line) > _LONGEST / 2:
        line = line[max((each.start() for each in _EXCEPTION.finditer(line)), default=0) :]
    return line if len(line) <= _LONGEST else f"{line[:_LONGEST]}…"


def error_of(facets: Facets) -> str | None:
    return next(filter(None, (facets[each] for each in ERRORS)), None)


def trace_of(facets: Facets) -> str | None:
    return next(filter(None, (facets[each] for each in _TRACES)), None)


def cause_of(facets: Facets) -> str | None:
    """Spark's message may be only "Job aborted", and the trace then has the cause."""
    message, trace = error_of(facets) or "", trace_of(facets) or ""
    return gist_of(trace if _CAUSED_BY in trace or not message.strip() else message) or None


def has_failed_for_good(facets: Facets) -> bool:
    """Spark sends COMPLETE also after a query's FAIL. It cancels stages of queries that go well."""
    said = facets[ERRORS[1]]
    return said is not None and "cancel" not in said.partition("\n")[0].lower()
