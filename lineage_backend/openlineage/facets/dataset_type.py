"""`datasetType`: whether a dataset is a view."""

from lineage_backend.openlineage.facets.reading import Facets, text_facet

DATASET_TYPE = text_facet("datasetType", "datasetType")


def is_view(facets: Facets) -> bool:
    return (facets[DATASET_TYPE] or "").upper().endswith("VIEW")
