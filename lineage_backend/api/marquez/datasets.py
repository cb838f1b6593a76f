"""Datasets, and the versions of one."""

from flask import Response
from flask_smorest import Blueprint

from lineage_backend.api.marquez import dataset_schemas as schemas
from lineage_backend.api.marquez.paths import PREFIX
from lineage_backend.api.marquez.shapes import PageArguments, dumped
from lineage_backend.api.service import service
from lineage_backend.catalog import dataset_pages, versions
from lineage_backend.core.times import now
from lineage_backend.openlineage.deletions import dataset_deletion
from lineage_backend.openlineage.parse import parse_value
from lineage_backend.store.catalog import Page

blueprint = Blueprint(
    "Datasets",
    __name__,
    url_prefix=f"{PREFIX}/namespaces/<name:namespace>/datasets",
    description="Catalog.",
)


@blueprint.route("")
@blueprint.arguments(PageArguments, location="query", error_status_code=400)
@blueprint.response(200, schemas.DatasetPageSchema)
def list_datasets(page: dict[str, int], namespace: str) -> Response:
    """List a namespace's datasets by name, deleted ones too."""
    found = service().ask(dataset_pages.datasets_in, namespace, Page(**page))
    return dumped(schemas.DatasetPageSchema, found)


@blueprint.route("/<name:dataset>")
@blueprint.response(200, schemas.CatalogDatasetSchema)
def get_dataset(namespace: str, dataset: str) -> Response:
    """Describe a dataset, found by any of its names."""
    found = service().ask(dataset_pages.dataset_called, namespace, dataset)
    return dumped(schemas.CatalogDatasetSchema, found)


@blueprint.route("/<name:dataset>", methods=["DELETE"])
@blueprint.response(200, schemas.CatalogDatasetSchema)
def delete_dataset(namespace: str, dataset: str) -> Response:
    """Log a DROP of a dataset at the server's time, and return it as it then is."""
    name = service().ask(dataset_pages.dataset_called, namespace, dataset).name
    service().store(parse_value(dataset_deletion(name, now())))
    return dumped(schemas.CatalogDatasetSchema, service().ask(dataset_pages.dataset_called, *name))


@blueprint.route("/<name:dataset>/versions")
@blueprint.arguments(PageArguments, location="query", error_status_code=400)
@blueprint.response(200, schemas.VersionPageSchema)
def list_versions(page: dict[str, int], namespace: str, dataset: str) -> Response:
    """List a dataset's versions, the latest first."""
    found = service().ask(
        versions.versions_of, namespace, dataset, Page(**page), service().retention
    )
    return dumped(schemas.VersionPageSchema, found)


@blueprint.route("/<name:dataset>/versions/<name:version>")
@blueprint.response(200, schemas.VersionSchema)
def get_version(namespace: str, dataset: str, version: str) -> Response:
    """Describe a version, with the schema and the facets that its own run gave it."""
    found = service().ask(versions.version_of, namespace, dataset, version, service().retention)
    return dumped(schemas.VersionSchema, found)
