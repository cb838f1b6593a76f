"""Prometheus metrics. Under gunicorn each worker counts in files, and a scrape adds them up."""

import os
from collections.abc import Iterator

import prometheus_client as prometheus
from flask import Response
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from lineage_backend.core.errors import Unavailable
from lineage_backend.store.catalog import alerts
from lineage_backend.store.events import backlog, deliveries, event_log
from ..routes import Routes
from ..service import service

routes = Routes("Metrics", "For Prometheus.")

_OWN = prometheus.CollectorRegistry()
_REQUESTS = prometheus.Counter(
    "lineage_requests", "Requests answered.", ["route", "method", "status"], registry=_OWN
)
_SECONDS = prometheus.Histogram(
    "lineage_request_seconds",
    "Time until the reply begins.",
    ["route"],
    buckets=(0.005, 0.025, 0.1, 0.5, 2.5, 10, 60),
    registry=_OWN,
)
_EVENTS = prometheus.Counter(
    "lineage_events", "Events that were sent here, duplicates too.", ["outcome"], registry=_OWN
)


def count_request(route: str | None, method: str, status: int, seconds: float) -> None:
    """A client can make up any path and any method, so those with no route share one label."""
    _REQUESTS.labels(route or "other", method if route else "other", status).inc()
    _SECONDS.labels(route or "other").observe(seconds)


def count_events(*, accepted: int = 0, rejected: int = 0) -> None:
    _EVENTS.labels("accepted").inc(accepted)
    _EVENTS.labels("rejected").inc(rejected)


@routes.endpoint("/metrics")
@routes.response(200, {"type": "string"}, content_type="text/plain")
def get_metrics() -> Response:
    """Give this server's counts, and the state of the store."""
    registry = prometheus.CollectorRegistry()
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(_OWN)
    registry.register(_StoreCollector())
    return Response(prometheus.generate_latest(registry), content_type="text/plain; version=0.0.4")


class _StoreCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        if disk := service().disk:
            free = disk.state().free_mb << 20
            yield GaugeMetricFamily("lineage_disk_free_bytes", "Under the data folder.", free)
        try:
            database = service().database
            events, targets = event_log.count_events(database), deliveries.targets(database)
            pending, rules = backlog.backlog_state(database), alerts.of_every_rule(database)
        except Unavailable:
            events = None
        yield GaugeMetricFamily("lineage_neo4j_up", "Whether Neo4j answers.", events is not None)
        if events is None:
            return
        for name, meaning, value in (
            ("stored_events", "Events in the store.", events),
            ("backlog_events", "Events that wait to be applied.", pending.events),
            ("backlog_oldest_seconds", "How long the first has waited.", pending.oldest_seconds),
            ("set_aside_events", "Events that could not be applied.", pending.set_aside),
        ):
            yield GaugeMetricFamily(f"lineage_{name}", meaning, value)
        waiting = GaugeMetricFamily(
            "lineage_forward_waiting", "Events not yet sent.", labels=["target"]
        )
        refused = CounterMetricFamily(
            "lineage_forward_refused", "Events given up.", labels=["target"]
        )
        for target in targets:
            waiting.add_metric([target.name], target.waiting)
            refused.add_metric([target.name], target.refused)
        failing = GaugeMetricFamily("lineage_alert_webhook_failing", "1 if so.", labels=["rule"])
        unsent = GaugeMetricFamily(
            "lineage_alerts_undelivered", "Waiting or refused.", labels=["rule"]
        )
        for rule, state in rules.items():
            failing.add_metric([rule], bool(state.fault))
            unsent.add_metric([rule], len(state.unsent) + len(state.refused))
        yield from (waiting, refused, failing, unsent)
