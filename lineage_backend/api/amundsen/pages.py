"""The pages of tables, dashboards and features."""

from flask import Response
from flask_smorest import Blueprint

from lineage_backend.api.amundsen.routing import TABLE, answers
from lineage_backend.api.amundsen.table_page import table_page
from lineage_backend.api.replies import json_reply
from lineage_backend.api.service import service
from lineage_backend.catalog import dashboards, features

blueprint = Blueprint("Amundsen pages", __name__, description="One table, dashboard or feature.")


@blueprint.route(TABLE)
@answers(blueprint, "Amundsen's `TableSchema`.")
def get_table(key: str) -> Response:
    """Describe a table from events, databuilder and people's edits."""
    return json_reply(service().ask(table_page, key))


@blueprint.route(f"{TABLE}/dashboard/")
@answers(blueprint, "`dashboards`, each Amundsen's `DashboardSummarySchema`.")
def list_dashboards(key: str) -> Response:
    """List the dashboards that use a table, the most viewed first."""
    return json_reply({"dashboards": service().ask(dashboards.dashboards_using, key)})


@blueprint.route("/dashboard/<path:key>")
@answers(blueprint, "The `DashboardSchema` of Amundsen's metadata service.")
def get_dashboard(key: str) -> Response:
    """Describe a dashboard."""
    return json_reply(service().ask(dashboards.dashboard_page, key))


@blueprint.route("/feature/<path:key>")
@answers(blueprint, "Amundsen's `FeatureSchema`.")
def get_feature(key: str) -> Response:
    """Describe a feature."""
    return json_reply(service().ask(features.feature_page, key))


@blueprint.route("/feature/<path:key>/generation_code")
@answers(blueprint, "Amundsen's `GenerationCodeSchema`.")
def get_generation_code(key: str) -> Response:
    """Give the code that makes a feature."""
    return json_reply(service().ask(features.generation_code, key))
