"""Features, which only databuilder knows."""

from msgspec import Struct

from lineage_backend.amundsen.resources import linked
from .loaded_resources import LoadedResource


class FeatureSummary(Struct, frozen=True):
    key: str
    name: str
    version: str
    feature_group: str
    status: str | None
    entity: str | None
    data_type: str | None
    created_timestamp: int | None
    last_updated_timestamp: int | None
    availability: list[str]
    description: str | None


def feature_summary(feature: LoadedResource) -> FeatureSummary:
    node, links, annotations = feature
    groups = (group.properties.text("name") or group.key for group in linked(links, "GROUPED_BY"))
    stores = (store.properties.text("name") for store in linked(links, "FEATURE_AVAILABLE_IN"))
    text, number = node.properties.text, node.properties.number
    return FeatureSummary(
        *(node.key, text("name") or node.key, text("version") or "", next(groups, "")),
        *(text("status"), text("entity"), text("data_type")),
        *(number("created_timestamp"), number("last_updated_timestamp")),
        availability=list(filter(None, stores)),
        description=annotations.description,
    )
