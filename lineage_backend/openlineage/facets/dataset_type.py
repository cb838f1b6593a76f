"""`datasetType`: whether a dataset is a view."""

from .reading import Facets, text_facet

DATASET_TYPE = text_facet("datasetType", "datasetType", on=())


def is_view(facets: Facets) -> bool:
    return (facets[DATASET_TYPE] or "").upper().endswith("VIEW")
