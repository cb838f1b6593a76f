"""What a logged statement does to its session, from its words alone.

>>> step_of("create temp table t as select a from s.orders", "postgres")[:2]
('temporary', 't')
"""

import re
from typing import Literal, NamedTuple

from lineage_backend.sql.shapes import LAST_PART, emptied_tables, plain_text

Kind = Literal[
    "nothing", "database", "schema", "read", "temporary", "create", "empty", "swap", "drop", "write"
]

WORD = re.compile(r"[\w$#]+")
_SAYS_NOTHING = re.compile(
    r"(?:set|reset|show|describe|desc|explain(?!\W+analy)|begin|start|commit|end|rollback|savepoint"
    r"|release|grant|revoke|vacuum|analyze|deallocate|discard|close|fetch|listen|unlisten|lock"
    r"|unlock|flush|checkpoint|comment|alter\s+session|create\s+(?:unique\s+)?index)\b"
    r"[^;]*+[;\s]*+\Z"
)
_READS = re.compile(
    r"[\s(]*+(?:(?:select|with|table|values|from)\b|declare\s[^;]*\sfor\s|copy\s[^;]*\sstdout)"
)
_WRITES = re.compile(r"(?<![.\w])(?:insert|(?<!for )update|delete|merge|into|create|call)\b(?!\()")
_SETS_THE_SCHEMA = re.compile(
    r"\s*(?:set\s+(?:session\s+|local\s+)?(?:search_path\s*(?:to|=)|schema)|use\s+schema"
    r"|alter\s+session\s+set\s+current_schema\s*=)\s*([^;]+?)[;\s]*\Z",
    re.IGNORECASE,
)
_USES = re.compile(r"\s*use\s+(?:database\s+|catalog\s+)?([^;\s]+)[;\s]*\Z", re.IGNORECASE)
_CREATE = r"\bcreate\s++(?:or\s++replace\s++)?(?:(?:local|global|unlogged|transient)\s++)?"
_NAME = rf"(?:if\s++(?:not\s++)?exists\s++)?{LAST_PART}"
_TEMPORARY = r"(?:temp|temporary|volatile)\s++"
_TARGETS: list[tuple[Kind, re.Pattern[str]]] = [
    ("temporary", re.compile(rf"{_CREATE}{_TEMPORARY}(?:table|view)\s++{_NAME}")),
    ("temporary", re.compile(rf"\binto\s++{_TEMPORARY}(?:table\s++)?{_NAME}")),
    ("temporary", re.compile(rf"(?:{_CREATE}table|(?<!insert )\binto)\s++(#[\w$]++)")),
    ("create", re.compile(rf"\A{_CREATE}table\s++{_NAME}")),
    ("swap", re.compile(rf"\Aalter\s++table\s++{_NAME}\s++(?:swap\s+with|rename\s+to)\b")),
    ("swap", re.compile(rf"\A(?:rename\s++table|exchange\s++tables)\s++{_NAME}")),
    ("drop", re.compile(rf"\Adrop\s++(?:temporary\s++)?(?:table|view)\s++{_NAME}")),
    (
        "write",
        re.compile(
            r"\b(?:insert\s++(?:overwrite\s++)?(?:into\s++|table\s++)?|update\s++|merge\s++into\s++"
            r"|delete\s++from\s++|copy\s++(?:into\s++)?|alter\s++table\s++|truncate\s++"
            rf"(?:table\s++)?){_NAME}"
        ),
    ),
]


class Step(NamedTuple):
    """`target` is the last word of a table's name, or the place that it sets."""

    kind: Kind
    target: str
    words: frozenset[str]
    is_alone: bool = True


def sets_the_place(text: str) -> bool:
    return bool(_SETS_THE_SCHEMA.match(text) or _USES.match(text))


def step_of(text: str, dialect: str) -> Step:
    plain = plain_text(text, dialect).strip()
    words, is_alone = frozenset(WORD.findall(plain)), ";" not in plain.rstrip("; \n")
    if found := _SETS_THE_SCHEMA.match(text):
        schemas = (each.strip(" '\"") for each in found[1].split(","))
        own = (each for each in schemas if each.lower() not in ("$user", "pg_catalog", "default"))
        return Step("schema", next(own, ""), words)
    if found := _USES.match(text):
        return Step("database", re.sub(r'["`\[\]]', "", found[1]), words)
    if _SAYS_NOTHING.match(plain):
        return Step("nothing", "", words)
    if _READS.match(plain) and not _WRITES.search(plain):
        return Step("read", "", words)
    for kind, pattern in _TARGETS:
        if found := pattern.search(plain):
            empties = is_alone and "select" not in words and emptied_tables(text, dialect)
            return Step("empty" if empties else kind, found[1].strip('"`[]'), words, is_alone)
    return Step("write", "", words, is_alone)
