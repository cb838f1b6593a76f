"""Scores our column lineage, DataHub's and openlineage-sql's on the same queries."""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.figures import Size, Table
from benchmarks.programs import scratch_folder
from lineage_backend.sql.binding import bind
from lineage_backend.sql.parsing.parse import parse_sql
from lineage_backend.sql.plan import PLANS
from lineage_backend.sql.rows import UNKNOWN, TableColumns, Use
from .cases import Answer, Case, Oracle, corpus, top_level
from .generator import generated

_PEERS = {
    "DataHub 1.7.0.19": ("acryl-datahub[sql-parser]==1.7.0.19", "ask_datahub.py"),
    "openlineage-sql 1.56": ("openlineage-sql==1.56.0", "ask_openlineage.py"),
}
Columns = dict[str, list[str]]


def our_answer(sql: str, dialect: str, columns: Columns) -> Answer:
    """As the gate would have it: what may be used counts as needed."""
    parsed = parse_sql(sql, dialect)
    names = [table.parts[-1].strip('"').lower() for table in parsed.tables]
    known = {n: TableColumns(tuple(columns[t]), True) for n, t in enumerate(names) if t in columns}
    unread = {table for table in columns if parsed.fault and table in sql.lower()}
    used, edges = set[tuple[int, str]](), set[str]()
    for output in parsed.outputs:
        target = UNKNOWN if output.table is None else known.get(output.table, UNKNOWN)
        binding = bind(PLANS.decode(output.plan), known, target)
        used |= binding.filters | binding.possible | {edge[:2] for edge in binding.edges}
        direct = (edge for edge in binding.edges if edge.use < Use.INDIRECT)
        edges |= {f"{edge.target} <- {names[edge.table]}.{edge.source}".lower() for edge in direct}
        unread |= {names[table] for table in binding.doubts}
    needs = {
        top_level(f"{names[table]}.{column}".lower()) for table, column in used if table in known
    }
    needs |= {f"{table}.{column}" for table in unread for column in columns.get(table, ())}
    return Answer(frozenset(needs), frozenset(edges))


def sql_accuracy(size: Size) -> None:
    oracle = Oracle()
    sets = {"corpus": list(corpus(oracle)), "generated": list(generated(oracle, 2, size.of(500)))}
    cases = [case for listed in sets.values() for case in listed]
    answers = {"this service": [our_answer(c.sql, c.dialect, oracle.columns) for c in cases]}
    answers |= {peer: _peer_answers(*how, cases, oracle.columns) for peer, how in _PEERS.items()}
    header = "Needed columns missed", "False alarms", "Right answers", "Direct edges all right"
    table = Table("Column lineage from SQL", "Queries", "Parser", *header)
    for name, listed in sets.items():
        for parser, given in answers.items():
            by_case = dict(zip(cases, given, strict=True))
            table.row(
                f"{name} ({len(listed)})", parser, *_scores(listed, [*map(by_case.get, listed)])
            )


def _scores(cases: Sequence[Case], answers: Sequence[Answer | None]) -> list[str]:
    both = [(case.answer, given) for case, given in zip(cases, answers, strict=True) if given]
    needed, reported = (sum(len(pair[side].needs) for pair in both) for side in (0, 1))
    missed = sum(len(right.needs - given.needs) for right, given in both)
    false = sum(len(given.needs - right.needs) for right, given in both)
    judged = [
        _whole_columns(right.edges) == _whole_columns(given.edges or frozenset())
        for right, given in both
        if right.edges is not None
    ]
    return [
        f"{missed:,} of {needed:,}",
        f"{false / max(reported, 1):.1%}",
        str(sum(right.needs == given.needs for right, given in both)),
        f"{sum(judged)} of {len(judged)}" if judged else "",
    ]


def _whole_columns(edges: frozenset[str]) -> set[str]:
    """A peer that names a struct for its field is right too."""
    return set(map(top_level, edges))


def _peer_answers(package: str, script: str, cases: list[Case], columns: Columns) -> list[Answer]:
    given = json.dumps({"columns": columns, "cases": [[case.sql, case.dialect] for case in cases]})
    with scratch_folder() as folder:
        uv, python = [sys.executable, "-m", "uv"], folder / "bin" / "python"
        subprocess.run([*uv, "venv", "-q", "--python", sys.executable, folder], check=True)
        subprocess.run([*uv, "pip", "install", "-q", "--python", python, package], check=True)
        command = [python, Path(__file__).with_name(script)]
        done = subprocess.run(command, input=given, capture_output=True, text=True, check=True)
    answers = []
    for listed in json.loads(done.stdout):
        found = [
            (to, f"{table.rpartition('.')[2]}.{column}".lower()) for to, table, column in listed
        ]
        needs = {top_level(source) for _, source in found if source.partition(".")[0] in columns}
        edges = {f"{to.lower()} <- {source}" for to, source in found}
        answers.append(Answer(frozenset(needs), frozenset(edges)))
    return answers
