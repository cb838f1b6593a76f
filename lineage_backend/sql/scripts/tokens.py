"""The words, strings and signs of SQL, by each dialect's rules for quotes and comments."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Literal, NamedTuple

# The client's commands give the last three: GO and the like, `\\i file`, and `\\set name value`.
Kind = Literal[
    "word", "quoted", "string", "number", "sign", "placeholder", "unclosed", "go", "include", "set"
]

TSQL = ("tsql", "fabric")
MYSQL = ("mysql", "doris", "starrocks")
POSTGRES = ("postgres", "redshift", "materialize", "risingwave")
_HIVE = ("hive", "spark", "databricks")
HAVE_BACKSLASHES = (*MYSQL, *_HIVE, "bigquery", "snowflake", "clickhouse", "redshift")
QUOTE_STRINGS_TWICE = (*MYSQL, *_HIVE, "bigquery")
_NEST_COMMENTS = (*TSQL, *POSTGRES, "duckdb", "spark", "databricks", "clickhouse")
_COMMENT_MARK = re.compile(r"/\*|\*/")
_OPENING = re.compile(r"""\w*+(\$\w*\$|'{3}(?=.*'{3})|"{3}(?=.*"{3})|['"])""", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


class Token(NamedTuple):
    """`word` is a word or a sign in lower case. `gap` stands for the blanks and comments before it.

    `start` and `end` are its place in the script.
    """

    kind: Kind
    text: str
    word: str = ""
    gap: str = " "
    line: int = 0
    start: int = 0
    end: int = 0

    @property
    def name(self) -> str:
        return self.text[1:-1] if self.kind == "quoted" else self.text

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "quoted")


Tokens = list[Token]


def text_of(tokens: Iterable[Token]) -> str:
    return "".join(each.gap + each.text for each in tokens).strip()


def outline_of(tokens: Iterable[Token]) -> str:
    """Return their words and signs on one line, for a pattern to match."""
    return " ".join(each.word or "?" for each in tokens)


def string_in(token: Token, dialect: str) -> str:
    """Return what a string stands for."""
    if not (opening := _OPENING.match(token.text)):
        return token.name
    quote, prefix = opening[1], token.text[: opening.start(1)].lower()
    inside = token.text[opening.end() : -len(quote)]
    if "q" in prefix or "r" in prefix or quote.startswith("$"):
        return inside[1:-1] if "q" in prefix else inside
    escaped = r"|\\(.)" if prefix == "e" or dialect in HAVE_BACKSLASHES else ""
    return re.sub(
        f"(?s){quote}({quote}){escaped}", lambda m: m[1] or _ESCAPES.get(m[2], m[2]), inside
    )


def end_of_comment(text: str, start: int, dialect: str) -> int | None:
    depth = 1
    for mark in _COMMENT_MARK.finditer(text, start + 2):
        depth += -1 if mark[0] == "*/" else dialect in _NEST_COMMENTS
        if not depth:
            return mark.end()
    return None


@cache
def token_pattern(dialect: str) -> re.Pattern[str]:
    """Its groups are named as the kinds of token are. It finds only the start of a `/*`."""

    def quoted(mark: str, *, escapes: bool) -> str:
        if escapes:
            return rf"{mark}(?:[^{mark}\\]++|\\.|{mark}{mark})*+{mark}"
        return rf"{mark}(?:[^{mark}]++|{mark}{mark})*+{mark}"

    escapes, blanks = dialect in HAVE_BACKSLASHES, [r"[\s\ufeff]++", r"--[^\n]*+"]
    strings, names = [rf"[nNxXbB]?{quoted(chr(39), escapes=escapes)}"], [r"`(?:[^`]++|``)*+`"]
    openings, first = ["['\"`]"], r"[^\W\d]|[@$]{1,2}(?=\w)"
    if dialect in QUOTE_STRINGS_TWICE:
        strings.append(quoted('"', escapes=True))
    else:
        names.append(quoted('"', escapes=False))
    if dialect == "bigquery":
        strings[:0] = r"[rRbB]{0,2}(?:'{3}.*?'{3}|\"{3}.*?\"{3})", r"[rR](?:'[^']*+'|\"[^\"]*+\")"
    if dialect in (*MYSQL, "bigquery", "clickhouse"):
        blanks.append(r"\#[^\n]*+")
    if dialect in MYSQL:
        # The server runs what stands in such a comment.
        blanks += r"/\*![0-9]*+", r"\*/(?!\*)"
    elif dialect in TSQL:
        first += r"|\#{1,2}"
    elif dialect == "oracle":
        strings.insert(0, r"[nN]?[qQ]'(?:\[.*?\]|\(.*?\)|\{.*?\}|<.*?>|(?P<mark>\S).*?(?P=mark))'")
        openings.append(r"[nN]?[qQ]'")
    else:
        strings += r"(?P<tag>\$(?:[^\W\d]\w*+)?\$).*?(?P=tag)", "[eE]" + quoted("'", escapes=True)
        openings.append(r"\$(?:[^\W\d]\w*+)?\$")
    if dialect in (*TSQL, "sqlite"):
        names.append(r"\[(?:[^\]]++|\]\])*+\]")
        openings.append(r"\[")
    if dialect == "snowflake":
        blanks.append(r"(?<!:)//[^\n]*+")
        # The path after a stage may hold what looks like a comment.
        first += r"|@[~%]?[\w.$]*+/[^\s,;()]*+"
    groups = {
        "blank": blanks,
        "comment": [r"/\*"],
        "placeholder": [
            r"\{\{[^{}]{0,500}+\}\}|\$\{[^{}]{0,200}+\}|\$\(\w{1,100}\)|%\(\w{1,100}\)s"
        ],
        "string": strings,
        "quoted": names,
        "unclosed": openings,
        "word": [
            rf"(?:{first})[\w$#]*+" if dialect in (*TSQL, "oracle") else rf"(?:{first})[\w$]*+"
        ],
        "number": [r"[0-9]\w*+"],
        "sign": [r":=|::|=>|<<|>>|\|\||<=|>=|<>|!=|\.\.|\{%|."],
    }
    return re.compile("|".join(f"(?P<{k}>{'|'.join(v)})" for k, v in groups.items()), re.DOTALL)
