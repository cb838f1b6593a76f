"""A report is a sentence and rows of text. It prints as a table, as Markdown or as CSV."""

import csv
import io
import re
import shutil
import sys
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import NamedTuple

from more_itertools import map_reduce
from rich.cells import cell_len

from .terminal import printable

_GAP = "  "
_DOUBTS_SHOWN = 10
# A spreadsheet may split at a semicolon or a tab too, and so start a cell inside ours.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])""")


class Report(NamedTuple):
    """In `summary`, `{}` stands for `subject`, which is a user's text.

    Each of `doubts` is a reason, also with users' text, and its remedy.
    """

    summary: str
    subject: str
    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    doubts: Sequence[tuple[str, str]] = ()
    tell: Sequence[str] = ()


def as_table(report: Report) -> str:
    """On a terminal, the columns that do not fit go below each row. A pipe gets one line a row."""
    summary = printable(report.summary.format(report.subject))
    doubts = closing_lines(report, printable)
    if not report.rows:
        return "\n".join([summary, *doubts, ""])
    rows = [[*map(str.upper, report.header)], *([*map(printable, row)] for row in report.rows)]
    columns = [_padded(column) for column in zip(*rows, strict=True) if any(column[1:])]
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    beside, below = _fitted(columns, room)
    lines = [summary, ""]
    for row, cells in enumerate(zip(*beside, strict=True)):
        lines.append(_GAP.join(cells).rstrip())
        lines += (
            f"    {column[0].rstrip().lower()}: {column[row].rstrip()}"
            for column in below
            if row and column[row].strip()
        )
    return "\n".join([*lines, *doubts, ""])


def as_markdown(report: Report) -> str:
    lines = [report.summary.format(as_code(report.subject))]
    lines += ["", *markdown_table(report.header, report.rows)] if report.rows else []
    return "\n".join([*lines, *closing_lines(report, as_code), ""])


def markdown_table(header: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> list[str]:
    names, *cells = ([as_code(cell).replace("|", "\\|") for cell in row] for row in (header, *rows))
    shown = [name if "`" in name else name.capitalize() for name in names]
    return [f"| {' | '.join(row)} |" for row in (shown, ["---"] * len(header), *cells)]


def as_csv(report: Report) -> str:
    text = io.StringIO()
    rows = ([_FORMULA.sub(r"\1'", printable(cell)) for cell in row] for row in report.rows)
    csv.writer(text).writerows([report.header, *rows])
    return text.getvalue()


FORMATS: dict[str, Callable[[Report], str]] = {
    "table": as_table,
    "markdown": as_markdown,
    "csv": as_csv,
}


def closing_lines(report: Report, as_text: Callable[[str], str]) -> list[str]:
    by_remedy = map_reduce(report.doubts[:_DOUBTS_SHOWN], itemgetter(1), itemgetter(0))
    lines = ["", "Not known:"] if by_remedy else []
    for remedy, reasons in by_remedy.items():
        lines += [*(f"- {as_text(reason)}" for reason in reasons), f"  To settle it: {remedy}"]
    more = len(report.doubts) - _DOUBTS_SHOWN
    lines += [f"- and {more:,} more, which --format json lists"] if more > 0 else []
    tell = ", ".join(map(as_text, report.tell))
    return [*lines, "", f"Whom to tell: {tell}"] if tell else lines


def _padded(column: tuple[str, ...]) -> list[str]:
    width = max(map(cell_len, column))
    return [cell + " " * (width - cell_len(cell)) for cell in column]


def _fitted(columns: list[list[str]], room: int) -> tuple[list[list[str]], list[list[str]]]:
    """Return those that fit side by side, the first always among them, and the others."""
    beside, below, used = columns[:1], [], cell_len(columns[0][0])
    for column in columns[1:]:
        if used + (width := len(_GAP) + cell_len(column[0])) <= room:
            beside.append(column)
            used += width
        else:
            below.append(column)
    return beside, below


def as_code(text: str) -> str:
    """Only inside a code span does GitHub make no link, mention or markup of text."""
    if re.fullmatch(r"[a-z ]*|[0-9]+", text):
        return text
    text = printable(text).replace("\\|", "\\ |")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
