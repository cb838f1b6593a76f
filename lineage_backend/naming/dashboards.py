"""Dashboards and metrics are datasets, in namespaces of their own.

A dashboard's key is then also the one that Amundsen gives a dashboard.

>>> kind_of(dashboard_name("superset", "bi:8088", "Finance", "Q1 v2.0"))
'dashboard'
"""

from typing import Literal

from lineage_backend_client.dashboards import OF_DASHBOARDS, as_part, as_title, dashboard_namespace
from .names import DatasetName, JobName, scheme_of

_OF_DBT, _AFTER_CHART = "dbt_semantic", ": "
METRICS = "metrics"


def dashboard_name(tool: str, site: str, group: str, title: str) -> DatasetName:
    return DatasetName(dashboard_namespace(tool, site), f"{as_part(group)}.{as_part(title)}")


def semantic_namespace(project: str) -> str:
    return f"{_OF_DBT}://{project}"


def is_dashboard(named: tuple[str, str]) -> bool:
    """Take a namespace and a name."""
    return OF_DASHBOARDS in named[0]


def is_only_defined(dataset: DatasetName) -> bool:
    """No run ever writes a dashboard or a metric."""
    return is_dashboard(dataset) or scheme_of(dataset.namespace) == _OF_DBT


def is_dashboard_key(key: str) -> bool:
    return OF_DASHBOARDS in key


def chart_title(job: JobName) -> str:
    return as_title(job.name.rpartition(".")[2])


def dashboard_of(job: JobName) -> DatasetName | None:
    """Return None unless the job is a chart."""
    return DatasetName(job.namespace, job.name.rpartition(".")[0]) if is_dashboard(job) else None


def chart_column(chart: str, field: str) -> str:
    return f"{chart}{_AFTER_CHART}{field}"


def kind_of(dataset: DatasetName) -> Literal["dataset", "dashboard", "metric"]:
    if scheme_of(dataset.namespace) == _OF_DBT and dataset.name.startswith(f"{METRICS}."):
        return "metric"
    return "dashboard" if is_dashboard(dataset) else "dataset"
