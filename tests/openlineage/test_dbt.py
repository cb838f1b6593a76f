"""The tables behind dbt's ephemeral models."""

from lineage_backend.naming.rules import DEFAULT_RULES
from lineage_backend.openlineage.parse import parse_value
from lineage_backend.openlineage.renaming import under_rules
from tests.support.builders import run

QUERY = """
with __dbt__cte__paid as (
    select extract(year from o.made.day), 'from no.such.text' -- from no.such.comment
    from "shop"."raw"."orders" o, "shop"."raw"."fees" /* join no.such.block */
    join shop.raw.paid p on p.id is distinct from o.made.id
)
select * from __dbt__cte__paid
"""


def test_the_sql_alone_shows_which_input_is_ephemeral_and_what_it_reads():
    facets = {"jobType": {"integration": "DBT", "jobType": "MODEL"}, "sql": {"query": QUERY}}
    model = run(
        "revenue", ["shop.mart.paid", "shop.raw.paid"], ["shop.mart.revenue"], facets=facets
    )
    inputs = under_rules(parse_value(model.completed(at=1)), DEFAULT_RULES).inputs
    assert [each.dataset.name for each in inputs if each.is_passed_through] == ["shop.mart.paid"]
    sources = {each.dataset.name for each in inputs if each.is_source}
    assert sources == {"shop.raw.orders", "shop.raw.fees", "shop.raw.paid"}
