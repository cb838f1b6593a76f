"""Three nights of an invented bicycle shop: Airflow, Flink, Spark and dbt feed a revenue table."""

import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from lineage_backend.events.model import Event
from lineage_backend.events.parse import parse_value

_FIRST_NIGHT = datetime(2026, 3, 1, tzinfo=UTC)
_NIGHTS = 3
_PRODUCER = "urn:lineage-backend:demo"
_SPEC = "https://openlineage.io/spec/2-0-2/OpenLineage.json"

_Json = dict[str, object]


class _Table(NamedTuple):
    namespace: str
    name: str
    columns: str


class _Job(NamedTuple):
    """`columns` gives each output column its sources; `filters` decide which rows there are."""

    engine: str
    name: str
    minute: int
    output: _Table
    columns: dict[str, list[tuple[_Table, str]]]
    filters: tuple[tuple[_Table, str], ...] = ()


_SHOP, _WAREHOUSE, _LAKE = "postgres://shop-db:5432", "postgres://warehouse:5432", "s3://shop-lake"
_ORDERS = _Table(_SHOP, "shop.public.orders", "id customer_id placed_at total currency status")
_CUSTOMERS = _Table(_SHOP, "shop.public.customers", "id email country")
_CLICKS = _Table("kafka://broker:9092", "clicks", "customer_id page clicked_at")
_RATES = _Table(_LAKE, "reference/fx_rates", "day currency to_eur")
_RAW_ORDERS = _Table(_LAKE, "raw/orders", _ORDERS.columns)
_SESSIONS = _Table(_LAKE, "stream/sessions", "customer_id started_at pages")
_STAGED_ORDERS = _Table(_WAREHOUSE, "dwh.staging.orders", "order_id customer_id day amount_eur")
_STAGED_CUSTOMERS = _Table(_WAREHOUSE, "dwh.staging.customers", _CUSTOMERS.columns)
_REVENUE = _Table(_WAREHOUSE, "dwh.mart.revenue", "day country orders revenue_eur")
_CONVERSION = _Table(_WAREHOUSE, "dwh.mart.conversion", "day sessions rate")
_REPORT = _Table(_LAKE, "reports/finance", "day revenue_eur")


def _copied(source: _Table, target: _Table) -> dict[str, list[tuple[_Table, str]]]:
    return {column: [(source, column)] for column in target.columns.split()}


_STREAM = _Job(
    "flink",
    "sessionize_clicks",
    0,
    _SESSIONS,
    {
        "customer_id": [(_CLICKS, "customer_id")],
        "started_at": [(_CLICKS, "clicked_at")],
        "pages": [(_CLICKS, "page")],
    },
)
_NIGHTLY = (
    _Job("airflow", "nightly.export_orders", 60, _RAW_ORDERS, _copied(_ORDERS, _RAW_ORDERS)),
    _Job(
        "airflow",
        "nightly.copy_customers",
        65,
        _STAGED_CUSTOMERS,
        _copied(_CUSTOMERS, _STAGED_CUSTOMERS),
    ),
    _Job(
        "spark",
        "clean_orders",
        80,
        _STAGED_ORDERS,
        {
            "order_id": [(_RAW_ORDERS, "id")],
            "customer_id": [(_RAW_ORDERS, "customer_id")],
            "day": [(_RAW_ORDERS, "placed_at")],
            "amount_eur": [(_RAW_ORDERS, "total"), (_RATES, "to_eur")],
        },
        ((_RAW_ORDERS, "status"), (_RAW_ORDERS, "currency"), (_RATES, "currency")),
    ),
    _Job(
        "dbt",
        "shop.revenue",
        120,
        _REVENUE,
        {
            "day": [(_STAGED_ORDERS, "day")],
            "country": [(_STAGED_CUSTOMERS, "country")],
            "orders": [(_STAGED_ORDERS, "order_id")],
            "revenue_eur": [(_STAGED_ORDERS, "amount_eur")],
        },
        ((_STAGED_ORDERS, "customer_id"), (_STAGED_CUSTOMERS, "id")),
    ),
    _Job(
        "spark",
        "conversion",
        135,
        _CONVERSION,
        {
            "day": [(_SESSIONS, "started_at")],
            "sessions": [(_SESSIONS, "customer_id")],
            "rate": [(_REVENUE, "orders"), (_SESSIONS, "customer_id")],
        },
    ),
    _Job("airflow", "nightly.finance_report", 150, _REPORT, _copied(_REVENUE, _REPORT)),
)


def demo_events() -> list[Event]:
    """Always the same events, so loading them again changes nothing."""
    return [parse_value(event) for event in _history()]


def _history() -> Iterator[_Json]:
    for night in range(_NIGHTS):
        midnight = _FIRST_NIGHT + timedelta(days=night)
        yield _event(_STREAM, 0, "RUNNING" if night else "START", midnight)
        for job in _NIGHTLY:
            start = midnight + timedelta(minutes=job.minute)
            yield _event(job, night, "START", start)
            yield _event(job, night, "COMPLETE", start + timedelta(minutes=4))


def _event(job: _Job, run: int, kind: str, time: datetime) -> _Json:
    sources = [source for column in job.columns.values() for source in column]
    inputs = dict.fromkeys(table for table, _ in [*sources, *job.filters])
    lineage = _facet(
        fields={
            column: {"inputFields": [_field(*source, "DIRECT") for source in column_sources]}
            for column, column_sources in job.columns.items()
        },
        dataset=[_field(*source, "INDIRECT") for source in job.filters],
    )
    job_type = _facet(
        processingType="STREAMING" if job is _STREAM else "BATCH", integration=job.engine.upper()
    )
    return {
        "eventType": kind,
        "eventTime": time.isoformat(),
        "run": {"runId": str(uuid.uuid5(uuid.NAMESPACE_URL, f"{_PRODUCER}:{job.name}:{run}"))},
        "job": {"namespace": job.engine, "name": job.name, "facets": {"jobType": job_type}},
        "inputs": [_dataset(table) for table in inputs],
        "outputs": [_dataset(job.output, columnLineage=lineage)],
        "producer": _PRODUCER,
        "schemaURL": f"{_SPEC}#/$defs/RunEvent",
    }


def _dataset(table: _Table, **facets: _Json) -> _Json:
    schema = _facet(fields=[{"name": column} for column in table.columns.split()])
    return {
        "namespace": table.namespace,
        "name": table.name,
        "facets": {"schema": schema, **facets},
    }


def _field(table: _Table, column: str, kind: str) -> _Json:
    name = {"namespace": table.namespace, "name": table.name}
    return {**name, "field": column, "transformations": [{"type": kind}]}


def _facet(**fields: object) -> _Json:
    return {"_producer": _PRODUCER, "_schemaURL": f"{_SPEC}#/$defs/BaseFacet", **fields}
