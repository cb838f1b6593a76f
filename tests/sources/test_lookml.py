"""`load` of a LookML project."""

from pathlib import Path

import pytest

from tests.producers.dbt_project import write_files
from tests.support.builders import NAMESPACE
from .test_dashboards import PLACE, charts

FILES = {
    "manifest.lkml": 'constant: schema { value: "raw" }',
    "views/orders.view.lkml": """
view: base { extension: required  dimension: id { primary_key: yes } }
view: orders {
  extends: [base]
  sql_table_name: @{schema}.orders ;;
  dimension: user_id {}
  dimension: status {}
  dimension: euros { sql: ${TABLE}.paid / 100 ;; }
  dimension_group: created { type: time  timeframes: [date, month]  sql: ${TABLE}.created_at ;; }
  measure: total { type: sum  sql: ${euros} ;;  filters: [status: "completed"] }
  measure: doubled { type: number  sql: ${total} * 2 ;; }
}
view: +orders { dimension: remark { sql: ${TABLE}.note ;; } }
view: users {
  derived_table: { sql: select id, lower(email) as mail from raw.users ;; }
  dimension: id { primary_key: yes }
  dimension: mail {}
}
view: picked {
  sql_table_name: {% if x._in_query %} raw.users {% else %} raw.others {% endif %} ;;
  dimension: id {}
}""",
    "shop.model.lkml": """
include: "/views/*.view.lkml"
explore: orders {
  join: users { sql_on: ${orders.user_id} = ${users.id} ;; relationship: many_to_one }
}
explore: picked {}""",
    "sales.dashboard.lookml": """
- dashboard: sales
  title: Sales
  elements:
  - {title: Monthly, model: shop, explore: orders, fields: [orders.created_month, orders.doubled]}
  - {title: Buyers, model: shop, explore: orders, fields: [users.mail],
     filters: {orders.remark: "-NULL"}}
  - {name: words, type: text}
""",
    "other.dashboard.lookml": """
- dashboard: other
  elements: [{title: Any, model: shop, explore: picked, fields: [picked.id]}]
""",
    "scripts/seed.sql": "create table raw.stray as select * from raw.orders",
}


@pytest.fixture
def load(cli):
    Path("t.sql").write_text("""create table raw.users (id int, email text, age int);
        create table raw.orders (id int, user_id int, status text, paid int,
            created_at date, note text)""")
    assert cli("load", "t.sql", *PLACE).exit_code == 0
    write_files(Path("looker"), FILES)
    return lambda: cli("load", "looker", *PLACE)


def test_a_chart_uses_the_columns_behind_its_fields_and_the_joins_that_it_needs(load, graph):
    assert load().exit_code == 0
    used = {
        "paid": "Monthly",
        "status": "Monthly",
        "created_at": "Monthly",
        "user_id": "Buyers",
        "note": "Buyers",
    }
    for column, chart in used.items():
        assert charts(graph, column) == {"Sales": [chart]}, column
    assert charts(graph, "id") == {}
    assert charts(graph, "email", "shop.raw.users") == {"Sales": ["Buyers"], "other?": ["Any"]}
    assert charts(graph, "age", "shop.raw.users") == {"other?": ["Any"]}
    assert graph.ask(namespace=NAMESPACE, name="shop.raw.stray").status_code == 404


def test_a_bad_file_names_its_line_and_costs_only_its_own(load, graph):
    Path("looker/other.dashboard.lookml").write_text("- dashboard: other\n  elements: [\n  - x")
    Path("looker/bad.view.lkml").write_text("view: a {\n\n dimension: { ;; ")
    done = load()
    assert done.exit_code == 1
    assert all(
        each in done.output for each in ("other.dashboard.lookml", "bad.view.lkml", "line 3")
    ), done.output
    assert charts(graph, "paid") == {"Sales": ["Monthly"]}


def test_a_dashboard_that_has_left_the_project_is_retired(load, graph):
    load()
    Path("looker/sales.dashboard.lookml").unlink()
    assert load().exit_code == 0
    assert charts(graph, "paid") == {}
