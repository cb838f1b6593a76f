"""What a run says of its engine, its code, its query in the warehouse, and a dataset's version."""

from .reading import Facets, text_facet

DATASET_VERSION = text_facet("version", "datasetVersion", on=())
SOURCE_CODE = text_facet("sourceCode", "sourceCode", on=())
_FIELDS = {
    "Engine": ("processing_engine", "name", "version"),
    "Source": ("sourceCodeLocation", "url"),
    "Revision": ("sourceCodeLocation", "branch", "version"),
    "Query id": ("externalQuery", "externalQueryId"),
}
_FACTS = {
    label: [text_facet(name, each, on=()) for each in fields]
    for label, (name, *fields) in _FIELDS.items()
}
RUN_FACTS = [each for some in _FACTS.values() for each in some]


def facts_of(facets: Facets) -> dict[str, str]:
    texts = {label: filter(None, (facets[e] for e in some)) for label, some in _FACTS.items()}
    return {label: text for label, parts in texts.items() if (text := " ".join(parts))}
