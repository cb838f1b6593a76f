"""Namespaces, sources and tags."""

from flask import Response
from flask_smorest import Blueprint
from marshmallow import fields

from lineage_backend.api.arguments import Instant
from lineage_backend.api.marquez.paths import PREFIX
from lineage_backend.api.marquez.shapes import CamelCase, PageArguments, always, dumped, many, maybe
from lineage_backend.api.service import service
from lineage_backend.catalog.namespaces import find_namespace, find_source
from lineage_backend.store import catalog
from lineage_backend.store.catalog import Page, StoredTerm

blueprint = Blueprint("Namespaces, sources and tags", __name__, url_prefix=PREFIX)


def _source_type(source: StoredTerm) -> str:
    scheme, is_url, _ = (source.uri or "").partition("://")
    kind = scheme.upper().removeprefix("JDBC:") if is_url else "UNKNOWN"
    return "POSTGRESQL" if kind == "POSTGRES" else kind


class TagSchema(CamelCase):
    name = always(fields.String())
    description = maybe(fields.String(), lambda _: None)


class NamespaceSchema(TagSchema):
    created_at = always(Instant(), "created")
    updated_at = always(Instant(), "created")
    owner_name = always(fields.String(), lambda _: "anonymous")
    is_hidden = always(fields.Boolean(), lambda _: False)


class SourceSchema(TagSchema):
    type = always(fields.String(), _source_type)
    created_at = always(Instant(), "created")
    updated_at = always(Instant(), lambda source: source.uri_time or source.created)
    connection_url = always(fields.String(), lambda source: source.uri or "")


class NamespaceListSchema(CamelCase):
    namespaces = always(many(NamespaceSchema), lambda listed: listed)


class SourceListSchema(CamelCase):
    sources = always(many(SourceSchema), lambda listed: listed)


class TagListSchema(CamelCase):
    tags = always(many(TagSchema), lambda listed: listed)


@blueprint.route("/namespaces")
@blueprint.arguments(PageArguments, location="query", error_status_code=400)
@blueprint.response(200, NamespaceListSchema)
def list_namespaces(page: dict[str, int]) -> Response:
    """List the namespaces of jobs and datasets, by name."""
    return dumped(NamespaceListSchema, service().ask(catalog.terms, "namespace", Page(**page)))


@blueprint.route("/namespaces/<name:namespace>")
@blueprint.response(200, NamespaceSchema)
def get_namespace(namespace: str) -> Response:
    """Describe a namespace."""
    return dumped(NamespaceSchema, service().ask(find_namespace, namespace))


@blueprint.route("/sources")
@blueprint.arguments(PageArguments, location="query", error_status_code=400)
@blueprint.response(200, SourceListSchema)
def list_sources(page: dict[str, int]) -> Response:
    """List what `dataSource` facets have named, by name."""
    return dumped(SourceListSchema, service().ask(catalog.terms, "source", Page(**page)))


@blueprint.route("/sources/<name:source>")
@blueprint.response(200, SourceSchema)
def get_source(source: str) -> Response:
    """Describe a source."""
    return dumped(SourceSchema, service().ask(find_source, source))


@blueprint.route("/tags")
@blueprint.arguments(PageArguments, location="query", error_status_code=400)
@blueprint.response(200, TagListSchema)
def list_tags(page: dict[str, int]) -> Response:
    """List the tags that jobs, datasets and columns have had, by name."""
    return dumped(TagListSchema, service().ask(catalog.terms, "tag", Page(**page)))
