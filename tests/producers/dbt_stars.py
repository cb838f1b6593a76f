"""An ordinary dbt project: seeds, `select *`, and no documented column."""

from tests.producers.dbt_project import DUCKDB, PROJECT_FILES

FILES = PROJECT_FILES | {
    "seeds/raw_orders.csv": "id,customer_id,cents,status\n1,7,2000,paid\n2,7,500,open\n",
    "seeds/raw_customers.csv": "id,email,country\n7,ada@example.com,NL\n",
    "models/stg_orders.sql": """
        with source as (select * from {{ ref('raw_orders') }}),
        renamed as (select id as order_id, customer_id, cents / 100 as amount, status from source)
        select * from renamed""",
    "models/stg_customers.sql": "select * from {{ ref('raw_customers') }}",
    "models/paid.sql": """{{ config(materialized='ephemeral') }}
        select * from {{ ref('stg_orders') }} where status = 'paid'""",
    "models/orders.sql": """{{ config(materialized='incremental', unique_key='order_id') }}
        select p.*, c.country from {{ ref('paid') }} p
        join {{ ref('stg_customers') }} c on c.id = p.customer_id
        {% if is_incremental() %}
        where order_id > (select max(order_id) from {{ this }}) {% endif %}
        """,
    "models/revenue.sql": """{{ config(materialized='table') }}
        select country, sum(amount) as revenue from {{ ref('orders') }} group by 1""",
    "models/audience.sql": "select md5(email) as digest from {{ ref('stg_customers') }}",
}
_DRAWN = {
    "stg_orders": {
        "order_id": "raw_orders.id",
        "customer_id": "raw_orders.customer_id",
        "amount": "raw_orders.cents",
        "status": "raw_orders.status",
    },
    "stg_customers": {name: f"raw_customers.{name}" for name in ("id", "email", "country")},
    "orders": {
        name: f"stg_orders.{name}" for name in ("order_id", "customer_id", "amount", "status")
    }
    | {"country": "stg_customers.country"},
    "revenue": {"country": "orders.country", "revenue": "orders.amount"},
    "audience": {"digest": "stg_customers.email"},
}


def assert_as_a_person_would_draw(graph):
    for model, columns in _DRAWN.items():
        name = f"shop.main.{model}"
        edges = {(f"shop.main.{source}", f"{name}.{column}") for column, source in columns.items()}
        assert set(graph.formulas(name, DUCKDB)) == edges
        assert graph.upstream(name, namespace=DUCKDB) == {s.rpartition(".")[0] for s, _ in edges}
    assert graph.verdicts("shop.main.raw_customers", "email") == {
        "shop.main.stg_customers": True,
        "shop.main.audience": True,
    }
    assert graph.verdicts("shop.main.raw_orders", "status")["shop.main.revenue"] is True
