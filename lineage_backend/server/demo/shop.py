"""The shop's tables and jobs."""

from typing import NamedTuple

from lineage_backend_client import Chart, Dashboard


class Table(NamedTuple):
    """`columns` reads like SQL: `id bigint, total numeric`."""

    namespace: str
    name: str
    columns: str
    owner: str
    description: str

    @property
    def types(self) -> dict[str, str]:
        return dict(column.split() for column in self.columns.split(", "))


class Job(NamedTuple):
    """`columns` gives each output column its sources; `filters` decide which rows there are."""

    engine: str
    name: str
    minute: int
    output: Table
    rows: int
    columns: dict[str, list[tuple[Table, str]]]
    filters: tuple[tuple[Table, str], ...] = ()
    sql: str | None = None
    # The columns that are checked for nulls.
    checked: tuple[str, ...] = ()


_SHOP, _DWH, _LAKE = "postgres://shop-db:5432", "postgres://warehouse:5432", "s3://shop-lake"
_ORDER = "id bigint, customer_id bigint, placed_at timestamp, total numeric, currency text"
_ORDERS = Table(
    _SHOP, "shop.public.orders", f"{_ORDER}, status text", "team:shop", "One row an order."
)
CUSTOMERS = Table(
    _SHOP, "shop.public.customers", "id bigint, email text, country text", "team:shop", "Accounts."
)
_CLICKS = Table(
    "kafka://broker:9092",
    "clicks",
    "customer_id bigint, page text, clicked_at timestamp",
    "team:web",
    "Page views, as they happen.",
)
_FEED = Table(
    "https://bank.example",
    "rates/daily",
    "day date, currency text, to_eur numeric",
    "team:finance",
    "The bank's exchange rates.",
)
RATES = Table(_LAKE, "reference/fx_rates", _FEED.columns, "team:finance", "Rates to the euro.")
_RAW_ORDERS = Table(_LAKE, "raw/orders", _ORDERS.columns, "team:data", "Last night's export.")
_SESSIONS = Table(
    _LAKE,
    "stream/sessions",
    "customer_id bigint, started_at timestamp, pages int",
    "team:web",
    "Clicks, grouped into visits.",
)
STAGED_ORDERS = Table(
    _DWH,
    "dwh.staging.orders",
    "order_id bigint, customer_id bigint, day date, amount_eur numeric",
    "team:data",
    "Paid orders, in euros.",
)
_STAGED_CUSTOMERS = Table(
    _DWH, "dwh.staging.customers", CUSTOMERS.columns, "team:data", "A nightly copy of accounts."
)
_REVENUE = Table(
    _DWH,
    "dwh.mart.revenue",
    "day date, country text, orders int, revenue_eur numeric",
    "team:analytics",
    "Revenue by day and country.",
)
_CONVERSION = Table(
    _DWH,
    "dwh.mart.conversion",
    "day date, sessions int, rate float",
    "team:analytics",
    "The share of visits that end in an order.",
)
_AUDIENCE = Table(
    _LAKE, "exports/audience", "email_hash text, country text", "team:web", "For the newsletter."
)
_REPORT = Table(
    _LAKE, "reports/finance", "day date, revenue_eur numeric", "team:finance", "Read each morning."
)
WEEKLY = Table(
    _DWH, "dwh.mart.weekly_sales", _REPORT.columns, "team:analytics", "Replaced by the report."
)
PERSONAL = (CUSTOMERS, "email")
HASHED = (_AUDIENCE, "email_hash")
_CHARTS = {
    "Revenue this year": (
        "select day, sum(revenue_eur) as revenue from mart.revenue\nwhere day >= '2026-01-01' "
        "group by day"
    ),
    "Orders by country": "select country, sum(orders) as orders from mart.revenue group by country",
}
DASHBOARD = Dashboard(
    "Sales",
    [Chart(title, sql, _DWH, "dwh") for title, sql in _CHARTS.items()],
    "https://bi.shop.example/superset/dashboard/sales/",
    ["cfo@shop.example"],
)


def _copy(name: str, minute: int, source: Table, target: Table, rows: int) -> Job:
    columns = {column: [(source, column)] for column in target.types}
    return Job("airflow", f"nightly.{name}", minute, target, rows, columns)


STREAM = Job(
    "flink",
    "sessionize_clicks",
    0,
    _SESSIONS,
    0,
    {
        "customer_id": [(_CLICKS, "customer_id")],
        "started_at": [(_CLICKS, "clicked_at")],
        "pages": [(_CLICKS, "page")],
    },
)
NIGHTLY = (
    _copy("fetch_rates", 30, _FEED, RATES, 31),
    _copy("export_orders", 60, _ORDERS, _RAW_ORDERS, 12_400),
    _copy("copy_customers", 65, CUSTOMERS, _STAGED_CUSTOMERS, 88_000),
    Job(
        "spark",
        "clean_orders",
        80,
        STAGED_ORDERS,
        11_900,
        {
            "order_id": [(_RAW_ORDERS, "id")],
            "customer_id": [(_RAW_ORDERS, "customer_id")],
            "day": [(_RAW_ORDERS, "placed_at")],
            "amount_eur": [(_RAW_ORDERS, "total"), (RATES, "to_eur")],
        },
        ((_RAW_ORDERS, "status"), (_RAW_ORDERS, "currency"), (RATES, "currency"), (RATES, "day")),
        "select o.id as order_id, o.customer_id,\n  date(o.placed_at) as day,\n"
        "  o.total * r.to_eur as amount_eur\nfrom orders o\njoin fx_rates r\n"
        "  on r.currency = o.currency\n  and r.day = date(o.placed_at)\nwhere o.status = 'paid'",
    ),
    Job(
        "spark",
        "audience",
        100,
        _AUDIENCE,
        88_000,
        {"email_hash": [(_STAGED_CUSTOMERS, "email")], "country": [(_STAGED_CUSTOMERS, "country")]},
        sql="select sha2(email, 256) as email_hash, country\nfrom staging.customers",
    ),
    Job(
        "dbt",
        "shop.revenue",
        120,
        _REVENUE,
        42,
        {
            "day": [(STAGED_ORDERS, "day")],
            "country": [(_STAGED_CUSTOMERS, "country")],
            "orders": [(STAGED_ORDERS, "order_id")],
            "revenue_eur": [(STAGED_ORDERS, "amount_eur")],
        },
        ((STAGED_ORDERS, "customer_id"), (_STAGED_CUSTOMERS, "id")),
        "select o.day, c.country,\n  count(o.order_id) as orders,\n"
        "  sum(o.amount_eur) as revenue_eur\nfrom staging.orders o\n"
        "join staging.customers c\n  on c.id = o.customer_id\ngroup by 1, 2",
        ("day", "country"),
    ),
    Job(
        "spark",
        "conversion",
        135,
        _CONVERSION,
        1,
        {
            "day": [(_SESSIONS, "started_at")],
            "sessions": [(_SESSIONS, "customer_id")],
            "rate": [(_REVENUE, "orders"), (_SESSIONS, "customer_id")],
        },
    ),
    _copy("weekly_sales", 140, _REVENUE, WEEKLY, 7),
    _copy("finance_report", 150, _REVENUE, _REPORT, 42),
)
