"""The Flask application."""

from importlib.metadata import version

from flask import Flask, redirect
from flask_smorest import Api
from flask_swagger_ui import get_swaggerui_blueprint

from lineage_backend.api import databuilder, doctor, graph, health, openlineage, replay
from lineage_backend.api.amundsen import edits, home, pages, users
from lineage_backend.api.amundsen import lineage as amundsen_lineage
from lineage_backend.api.amundsen import search as amundsen_search
from lineage_backend.api.amundsen.forwarding import forward_to
from lineage_backend.api.amundsen.own_service import OwnService
from lineage_backend.api.amundsen.routing import TableKeyConverter
from lineage_backend.api.errors import ErrorSchema, register_error_handlers
from lineage_backend.api.marquez import datasets, jobs, lineage, paths, runs, search, terms
from lineage_backend.api.service import EXTENSION, Service
from lineage_backend.ingest.writer import Writer
from lineage_backend.queries.horizons import Horizons
from lineage_backend.store.database import Database
from lineage_backend.store.generations import Reader


class _Api(Api):  # type: ignore[misc]
    ERROR_SCHEMA = ErrorSchema


def create_app(
    database: Database,
    max_body_mb: int = 64,
    horizons: Horizons | None = None,
    amundsen_metadata_url: str | None = None,
) -> Flask:
    """Serve a store that is already migrated."""
    app = Flask(__name__, static_folder=None)
    app.config.update(
        API_TITLE="lineage-backend",
        API_VERSION=version("lineage-backend"),
        OPENAPI_VERSION="3.0.3",
        OPENAPI_URL_PREFIX="/",
    )
    theirs = OwnService(amundsen_metadata_url) if amundsen_metadata_url else None
    if theirs:
        forward_to(app, theirs)
    app.extensions[EXTENSION] = Service(
        database, Reader(database), Writer(database), max_body_mb, horizons or Horizons(), theirs
    )
    app.wsgi_app = paths.keeping_escaped_slashes(app.wsgi_app)  # type: ignore[assignment]
    app.url_map.converters.update(
        table_key=TableKeyConverter,
        name=paths.NameConverter,
        name_with_slashes=paths.NameWithSlashesConverter,
    )
    app.url_map.merge_slashes = False

    api = _Api(app)
    catalog = (terms, datasets, jobs, runs, lineage, search)
    amundsen = (amundsen_lineage, pages, edits, users, home, amundsen_search, databuilder)
    for audience in (openlineage, graph, *amundsen, *catalog, replay, doctor, health):
        api.register_blueprint(audience.blueprint)
    page = {"app_name": "lineage-backend", "layout": "BaseLayout", "validatorUrl": None}
    app.register_blueprint(get_swaggerui_blueprint("/docs", "/openapi.json", page))
    app.add_url_rule("/docs", "docs", app.view_functions["swagger_ui.show"])
    app.add_url_rule("/", "home", lambda: redirect("/docs"))
    register_error_handlers(app)
    return app
