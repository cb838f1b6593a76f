"""What the runs of one query have in common, found without parsing it.

>>> without_literals("select a from t where b = 'x' and c > 42 group by 1", "postgres")
"select a from t where b = '?' and c > 0 group by 1"
>>> words_of("insert into t select 1", "") == words_of("INSERT INTO t SELECT 2", "")
True
"""

import json
import re
from collections.abc import Sequence
from functools import cache
from hashlib import blake2b
from itertools import takewhile

from .scripts.tokens import HAVE_BACKSLASHES, MYSQL, QUOTE_STRINGS_TWICE, token_pattern

_DATES = r"\d{6,}+|\d{4}_\d\d_\d\d"
_WORDS = re.compile(r"\b[^\W\d][\w.]*+|\*")
# In these a string says where data is, or is itself SQL.
_NAMES_DATA = re.compile(
    r"\b(?:copy|unload|load|export|execute|exec|do|location|outfile|stage)\b|\b(?:from|join)\s++'"
    r"|\b(?:identifier|table|dblink|openquery|external_query|s3|url|file|remote|read_\w++)\s*+\("
)
_DIGITS_IN_A_NAME = re.compile(r"\b[0-9a-f]{8,}+\b|\d++")
_SECRET_OPTION = re.compile(r"\b(?:credentials|iam_role|\w*(?:key|secret|token|password)\w*)\b.*")
_PART = r"""[\w$#]++|"[^"]++"|`[^`]++`|\[[^\]]++\]"""
LAST_PART = rf"(?:(?:[\w$-]++|{_PART})\.)*+({_PART})"
_EMPTIES = re.compile(
    rf"\btruncate\s++(?:table\s++)?+(?:if\s++exists\s++)?+(?:only\s++)?+{LAST_PART}(?!\s*+partition\b)"
    rf"|\binsert\s++overwrite\s++(?:table\s++|into\s++)?+{LAST_PART}(?!\s*+partition\b)"
    rf"|\bdelete\s++from\s++{LAST_PART}\s*+(?:where\s++true\s*+)?(?:;|\Z)"
)
_POSITIONS_FOLLOW = ("by", "on")
_LONGEST_TITLE = 60


def plain_text(query: str, dialect: str) -> str:
    """Return it in lower case, without its strings, its comments and the dates in its names."""
    return _varying(dialect).sub(" ", query).lower()


def words_of(query: str, dialect: str) -> list[str]:
    """Queries with the same words differ only in their literals, dates and comments."""
    words = _WORDS.findall(plain_text(query, dialect))
    if "'" not in query or not _NAMES_DATA.search(lowered := query.lower()):
        return words
    # A path keeps its folders, and loses its dates and its numbers.
    kept = _SECRET_OPTION.sub("", _varying(dialect).sub(_only_strings, lowered))
    return _WORDS.findall(_DIGITS_IN_A_NAME.sub(" ", kept))


def name_of_query(query: str, dialect: str, place: Sequence[str | None]) -> str:
    """`place` is where it ran."""
    words = words_of(query, dialect)
    digest = blake2b(json.dumps([words, place]).encode(), digest_size=5).hexdigest()
    first = _WORDS.findall(plain_text(query, dialect))[:4]
    shown = takewhile(lambda word: word not in ("select", "as", "password", "by"), first[1:])
    return f"{' '.join([*first[:1], *shown])[:_LONGEST_TITLE]} {digest}".strip()


def names_data_in_strings(query: str) -> bool:
    return _NAMES_DATA.search(query.lower()) is not None


def without_literals(query: str, dialect: str) -> str:
    """It still parses, and uses the same columns. A number after GROUP BY stands for a column."""
    parts, clause, before, at = list[str](), "", "", 0
    while found := token_pattern(dialect).match(query, at):
        kind, text, at = found.lastgroup, found[0], found.end()
        if kind == "comment":
            kind, at = "blank", query.find("*/", at) + 2 if "*/" in query[at:] else len(query)
        if kind == "blank":
            parts += [] if parts[-1:] == [" "] else [" "]
            continue
        is_position = clause in _POSITIONS_FOLLOW and before in ("by", ",", "(") and len(text) < 4
        if kind in ("string", "unclosed") or (text[0] == "$" and text[1:].isdigit()):
            text, at = "'?'", len(query) if kind == "unclosed" else at
        elif kind == "number" and not is_position:
            text = "0"
        before = text.lower()
        if before in ("by", "select", "where", "having", "in", "and", "or", "qualify"):
            clause = before
        elif before == "on":
            clause = "on" if "".join(parts[-2:]).strip().lower() == "distinct" else ""
        parts.append(text)
    return "".join(parts).strip()


def emptied_tables(query: str, dialect: str) -> tuple[str, ...]:
    """Return the last word of each table whose rows all go."""
    names = ("".join(each) for each in _EMPTIES.findall(plain_text(query, dialect).strip()))
    return tuple(sorted({name.strip('"`[]') for name in names}))


def _only_strings(found: re.Match[str]) -> str:
    return found[0] if found[0][0] in "'\"" else " "


@cache
def _varying(dialect: str) -> re.Pattern[str]:
    inside = r"[^{0}\\]++|\\.|{0}{0}" if dialect in HAVE_BACKSLASHES else "[^{0}]++|{0}{0}"
    marks = "'\"" if dialect in QUOTE_STRINGS_TWICE else "'"
    strings = (f"{mark}(?:{inside.format(mark)})*+{mark}?" for mark in marks)
    comments = [r"--[^\n]*+", r"/\*.*?(?:\*/|\Z)"]
    comments += [r"\#[^\n]*+"] if dialect in (*MYSQL, "bigquery") else []
    return re.compile("|".join([*strings, *comments, _DATES]), re.DOTALL)
