import csv
import io
import re

import pytest

from lineage_backend.cli.reports import Report, as_csv, as_markdown, as_table


def report(*cells):
    return Report("About {}.", "{x}", ("name",), [(cell,) for cell in cells])


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "a;=1", 'a;"=1'])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_csv_cell_is_a_formula_however_a_spreadsheet_splits_it(name, delimiter):
    rows = list(csv.reader(io.StringIO(as_csv(report(name))), delimiter=delimiter))
    assert len(rows) == 2
    assert not any(re.match(r"\s*[-=+@]", cell) for cell in rows[1])


def test_csv_leaves_plain_names_as_they_are():
    assert as_csv(report("a-b=c", 'x,"y"')) == 'name\r\na-b=c\r\n"x,""y"""\r\n'


def test_markdown_makes_no_markup_mention_or_new_cell_of_a_name():
    lines = as_markdown(report("@team <b>", "a|b", "`x`", "one\ntwo")).splitlines()
    assert lines[0] == "About `{x}`."
    assert lines[4:] == ["| `@team <b>` |", r"| `a\|b` |", "| `` `x` `` |", r"| `one\ntwo` |"]


def test_a_table_lines_up_wide_letters_and_drops_empty_columns():
    rows = [("表", "", "x"), ("\x1b", "", "y")]
    assert as_table(Report("", "", ("a", "b", "c"), rows)).splitlines()[2:] == [
        "A     C",
        "表    x",
        r"\x1b  y",
    ]


@pytest.mark.parametrize(
    ("is_terminal", "lines"),
    [
        (True, ["A  C", "x  1", "    b: too long to fit", "y  2"]),
        (False, ["A  B                C", "x  too long to fit  1", "y                   2"]),
    ],
)
def test_only_a_terminal_gets_wide_columns_below_their_row(monkeypatch, is_terminal, lines):
    monkeypatch.setenv("COLUMNS", "12")
    monkeypatch.setattr("sys.stdout.isatty", lambda: is_terminal)
    rows = [("x", "too long to fit", "1"), ("y", "", "2")]
    assert as_table(Report("", "", ("a", "b", "c"), rows)).splitlines()[2:] == lines
