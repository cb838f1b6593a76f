"""The Flask application."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version

from flask import Flask, Response, request
from flask_smorest import Api
from flask_swagger_ui import get_swaggerui_blueprint

from lineage_backend.analysis.health.recent_health import RecentHealth
from lineage_backend.intake.waiting import Backlog
from lineage_backend.intake.writer import Writer
from lineage_backend.store.connection.database import Database
from lineage_backend.store.connection.generations import Reader
from .admin import (
    backup,
    doctor,
    forwarding,
    health,
    imports,
    metrics,
    prune,
    purge,
    replay,
    set_aside,
)
from .amundsen import dashboards, edits, features, home, notices, tables, users
from .amundsen import lineage as amundsen_lineage
from .amundsen import search as amundsen_search
from .amundsen.common import TableKeyConverter
from .amundsen.forwarding import forward_to
from .amundsen.metadata_service import UpstreamMetadataService
from .body import discard_unread
from .body_room import BodyRoom
from .marquez import (
    datasets,
    jobs,
    lineage,
    namespaces,
    paths,
    runs,
    search,
    stats,
    tags,
    ui_search,
)
from .middleware.access import needs, require_keys
from .middleware.errors import Error, register_error_handlers
from .middleware.other_sites import refuse_other_sites
from .middleware.overload import shed_overload, spare_the_disk
from .middleware.request_log import log_requests
from .native import (
    alerts,
    analysis,
    corrections,
    databuilder,
    events,
    finding,
    graph,
    names,
    page,
    sources,
    sql,
)
from .native import jobs as native_jobs
from .questions import Questions
from .schemas import schema_of
from .service import EXTENSION, Service
from .settings import AppSettings

NATIVE = (
    events,
    graph,
    analysis,
    finding,
    native_jobs,
    corrections,
    alerts,
    sql,
    sources,
    names,
    databuilder,
)
_AMUNDSEN = (
    amundsen_lineage,
    tables,
    dashboards,
    features,
    edits,
    users,
    home,
    amundsen_search,
    notices,
)
_MARQUEZ = (namespaces, datasets, jobs, runs, lineage, search, tags, stats, ui_search)
_ADMIN = (replay, doctor, prune, purge, set_aside, backup, imports, forwarding, health, metrics)


class _Api(Api):  # type: ignore[misc]
    ERROR_SCHEMA = schema_of(Error)


def routed_app() -> Flask:
    """Return an app with every route and no store. This is the slow half of `create_app`."""
    app = Flask(__name__, static_folder=None)
    app.config.update(
        API_TITLE="lineage-backend",
        API_VERSION=version("lineage-backend"),
        OPENAPI_VERSION="3.0.3",
        OPENAPI_URL_PREFIX="/",
        API_SPEC_OPTIONS={
            "components": {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
            "security": [{"key": []}, {}],
        },
    )
    app.wsgi_app = paths.keeping_escaped_slashes(app.wsgi_app)  # type: ignore[assignment]
    app.url_map.converters.update(paths.CONVERTERS, table_key=TableKeyConverter)
    app.url_map.merge_slashes = False

    api = _Api(app)
    for module in (*NATIVE, *_AMUNDSEN, *_MARQUEZ, *_ADMIN):
        api.register_blueprint(module.routes)
    app.register_blueprint(page.blueprint)
    swagger = {"app_name": "lineage-backend", "layout": "BaseLayout", "validatorUrl": None}
    app.register_blueprint(get_swaggerui_blueprint("/docs", "/openapi.json", swagger))
    app.add_url_rule("/docs", "docs", app.view_functions["swagger_ui.show"])
    needs(None)(app.view_functions["swagger_ui.show"])
    openapi = app.view_functions["api-docs.openapi_json"]
    app.view_functions["api-docs.openapi_json"] = needs(None)(partial(openapi))
    register_error_handlers(app)
    return app


def create_app(
    database: Database,
    settings: AppSettings | None = None,
    wake_projector: Callable[[], None] = lambda: None,
    routed: Flask | None = None,
) -> Flask:
    """Serve a store that is already migrated, and for which a projector runs."""
    app, settings = routed or routed_app(), settings or AppSettings()
    _guard(app, settings)
    url, limits = settings.amundsen_metadata_url, settings.limits
    upstream = UpstreamMetadataService(url, has_keys=bool(settings.keys)) if url else None
    if upstream:
        forward_to(app, upstream)
    app.extensions[EXTENSION] = Service(
        database=database,
        reader=Reader(database, settings.retention),
        writer=Writer(Backlog(database, wake_projector), limits),
        questions=Questions(database, limits.query_seconds),
        room=BodyRoom(limits.wait_seconds),
        limits=limits,
        health=RecentHealth(Reader(database, settings.retention), settings.health_seconds),
        one_item_a_table=settings.amundsen_one_item_a_table,
        disk=settings.disk,
        metadata_service=upstream,
        public_url=settings.public_url,
    )
    return app


def _guard(app: Flask, settings: AppSettings) -> None:
    """In this order, a refusal is logged too, and takes no place from others."""
    log_requests(app)
    if settings.keys:
        require_keys(app, settings.keys)
    else:
        refuse_other_sites(app, settings.hosts)
    if settings.disk:
        spare_the_disk(app, settings.disk)
    shed_overload(app, settings.limits.requests)
    app.after_request(discard_unread)

    @app.after_request
    def add_security_headers(reply: Response) -> Response:
        reply.headers["X-Content-Type-Options"] = "nosniff"
        reply.headers["X-Frame-Options"] = "DENY"
        # The page's scripts hold no data. A browser would keep the page itself with its answer.
        if not request.path.startswith("/page/"):
            reply.headers["Cache-Control"] = "no-store"
        return reply
