"""Namespaces, sources and tags."""

from lineage_backend.catalog.namespaces import find_namespace, find_source
from lineage_backend.core.pages import Page
from lineage_backend.core.times import IsoTime, format_time
from lineage_backend.store.catalog import StoredTerm, terms
from ..service import service
from .common import Camel, PageArguments, marquez_routes

routes = marquez_routes("Namespaces, sources and tags")


class CatalogTag(Camel):
    name: str
    description: str | None


class Namespace(CatalogTag):
    created_at: IsoTime
    updated_at: IsoTime
    owner_name: str = "anonymous"
    is_hidden: bool = False


class Source(CatalogTag):
    created_at: IsoTime
    updated_at: IsoTime
    type: str
    connection_url: str


@routes.endpoint("/namespaces", query=PageArguments, under="namespaces")
def list_namespaces(**page: int) -> list[Namespace]:
    """List the namespaces of jobs and datasets, by name."""
    return [*map(_namespace, service().ask(terms, "namespace", Page(**page)))]


@routes.endpoint("/namespaces/<name:namespace>")
def get_namespace(namespace: str) -> Namespace:
    """Describe a namespace."""
    return _namespace(service().ask(find_namespace, namespace))


@routes.endpoint("/sources", query=PageArguments, under="sources")
def list_sources(**page: int) -> list[Source]:
    """List what `dataSource` facets have named, by name."""
    return [*map(_source, service().ask(terms, "source", Page(**page)))]


@routes.endpoint("/sources/<name:source>")
def get_source(source: str) -> Source:
    """Describe a source."""
    return _source(service().ask(find_source, source))


@routes.endpoint("/tags", query=PageArguments, under="tags")
def list_tags(**page: int) -> list[CatalogTag]:
    """List the tags that jobs, datasets and columns have had, by name."""
    return [CatalogTag(t.name, None) for t in service().ask(terms, "tag", Page(**page))]


def _namespace(term: StoredTerm) -> Namespace:
    return Namespace(term.name, None, format_time(term.created), format_time(term.created))


def _source(term: StoredTerm) -> Source:
    scheme, is_url, _ = (uri := term.uri or "").partition("://")
    kind = scheme.upper().removeprefix("JDBC:") if is_url else "UNKNOWN"
    created, updated = format_time(term.created), format_time(term.uri_time or term.created)
    return Source(
        term.name, None, created, updated, "POSTGRESQL" if kind == "POSTGRES" else kind, uri
    )
