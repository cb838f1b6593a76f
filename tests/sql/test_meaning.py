"""Two texts are compared by what they compute."""

import pytest

from lineage_backend.sql.meaning import MeaningQuestion, differences
from lineage_backend.sql.parsing.script_meaning import meaning_of

OLD = "select a, b / 100 as c from t where d = 1 and e > 0"
COLUMNS = {("s", "t"): [(name, "int") for name in "abde"], ("s", "u"): [("a", "int"), ("f", "int")]}


def changes(old, new, tables):
    meanings = (
        meaning_of(MeaningQuestion(each, "duckdb", ("s", "x"), tables)) for each in (old, new)
    )
    return [
        (each.column or "rows") + " type" * bool(each.families) for each in differences(*meanings)
    ]


@pytest.mark.parametrize("tables", [COLUMNS, {}])
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            OLD,
            'SELECT o.A, (o."b"/100) c -- why\nFROM s.t o WHERE e > 0 AND (1 = d) order by a',
            [],
        ),
        (
            OLD,
            f"with t as (select * from s.t), unused as (select 1), y as ({OLD}) select * from y",
            [],
        ),
        (OLD, OLD.replace("a,", "a, 5 as more,"), []),
        (OLD, OLD.replace("100", "1000"), ["c"]),
        (OLD, OLD.replace("b / 100", "(b / 100)::text"), ["c type"]),
        (OLD, OLD.replace("> 0", ">= 0"), ["rows"]),
        (OLD, f"{OLD} limit 5", ["rows"]),
        (OLD, OLD.replace("a,", "a, unnest([1, 2]) as more,"), ["rows"]),
        (OLD, OLD.replace("from t", "from t using sample 10"), ["rows"]),
        (
            "select a, b from t order by b limit 3",
            "select a, -b as b from t order by b limit 3",
            ["rows", "b"],
        ),
        (
            "select a, b from t order by b limit 3",
            "select a, t.b as b from t order by b limit 3",
            [],
        ),
        (
            "select a + 1 as a from t group by a",
            "select a % 2 as a from t group by a",
            ["rows", "a"],
        ),
        ("select distinct a from t", "select distinct a, b from t", ["rows"]),
        ("select a, sum(b) c from t group by 1", "select a, sum(b) c from t group by all", []),
        (
            "select a, sum(b) c from t group by all",
            "select a, d, sum(b) c from t group by all",
            ["rows"],
        ),
        (
            "select x.b from t x join t y on x.a = y.d",
            "select y.b from t x join t y on x.a = y.d",
            ["b"],
        ),
        ("select b from t join u using (a)", "select b from t inner join u using (a)", []),
        ("select t.b from t join u using (a)", "select t.b from t left join u using (a)", ["rows"]),
        (
            "select (select max(f) from u) m from t",
            "select (select max(f) from u where a > 0) m from t",
            ["m"],
        ),
        (
            "select rank() over w r from t window w as (order by a)",
            "select rank() over w r from t window w as (order by b)",
            ["r"],
        ),
        (
            "select a, b from t union all select a, f from u",
            "select a, b from t union all select f, f from u",
            ["a"],
        ),
        (
            "with w as (select a + 1 as z from t) select a from u where a in (from w)",
            "with w as (select a + 2 as z from t) select a from u where a in (from w)",
            ["rows"],
        ),
        (
            "with w as (select a + 1 as z from t) pivot w on z",
            "with w as (select a + 2 as z from t) pivot w on z",
            ["rows"],
        ),
        ("select a from t", "select a from t where a > (select max(a) from x)", []),
        ("insert into x select a, b from t", "insert into x select b, a from t", ["rows"]),
        (
            "create view x as from t; create view y as select 1",
            "create view x as from t; create view y as select 2",
            [],
        ),
        (
            "create table x as from t; delete from x where a = 1",
            "create table x as from t; delete from x where a = 2",
            ["rows"],
        ),
    ],
)
def test_what_differs(old, new, expected, tables):
    assert changes(old, new, tables) == expected


def test_a_difference_shows_the_innermost_expression():
    texts = (
        f"with w as (select b / {n} as c from t) select sum(c) as total from w" for n in (100, 1000)
    )
    [found] = differences(
        *(meaning_of(MeaningQuestion(each, "", ("s", "x"), {})) for each in texts)
    )
    assert found[:3] == ("total", "b / 100", "b / 1000")
