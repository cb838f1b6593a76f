"""Column lineage against the benchmark's corpus, and against DuckDB's binder on random queries."""

import pytest

from benchmarks.sql.accuracy import our_answer
from benchmarks.sql.cases import Oracle, corpus
from benchmarks.sql.generator import generated
from lineage_backend.sql.binding import bind
from lineage_backend.sql.parsing.parse import parse_sql
from lineage_backend.sql.plan import PLANS
from lineage_backend.sql.rows import TableColumns


@pytest.fixture(scope="module")
def oracle():
    return Oracle()


@pytest.fixture(scope="module")
def random_cases(oracle):
    return list(generated(oracle, seed=1, cases=80))


def test_every_case_of_the_corpus_has_exactly_its_edges_and_its_needs(oracle):
    wrong = {}
    for case in corpus(oracle):
        needs, edges = our_answer(case.sql, case.dialect, oracle.columns)
        differences = needs ^ case.answer.needs
        differences |= frozenset() if case.answer.edges is None else edges ^ case.answer.edges
        if differences:
            wrong[case.name] = sorted(differences)
    assert wrong == {}


def test_no_column_that_duckdb_needs_is_missed_and_few_others_are_named(oracle, random_cases):
    named = false = 0
    for case in random_cases:
        needs = our_answer(case.sql, case.dialect, oracle.columns).needs
        assert case.answer.needs <= needs, case.sql
        named, false = named + len(needs), false + len(needs - case.answer.needs)
    assert false < 0.05 * named


@pytest.mark.parametrize("listed", [0, 2])
def test_with_missing_or_partial_schemas_no_needed_column_is_cleared(oracle, random_cases, listed):
    for case in [*corpus(oracle), *random_cases]:
        parsed, used = parse_sql(case.sql, case.dialect), set()
        names = [table.parts[-1].strip('"').lower() for table in parsed.tables]
        columns = [oracle.columns.get(name, []) for name in names]
        known = {n: TableColumns(tuple(each[:listed])) for n, each in enumerate(columns)}
        for output in parsed.outputs:
            binding = bind(PLANS.decode(output.plan), known)
            found = binding.filters | binding.possible | {edge[:2] for edge in binding.edges}
            found |= {
                (n, column) for n in {*binding.whole, *binding.doubts} for column in columns[n]
            }
            used |= {f"{names[n]}.{column.partition('.')[0].lower()}" for n, column in found}
        assert case.answer.needs <= used, case.sql
