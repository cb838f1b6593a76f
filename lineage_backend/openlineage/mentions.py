"""What one event says of a run, a job or a dataset, from their facets."""

import threading
from hashlib import blake2b
from typing import Any

from cachetools import LRUCache
from msgspec import msgpack

from lineage_backend.naming.names import DatasetName, JobName
from lineage_backend.openlineage import dataset_facets, descriptive_facets, lineage_facets
from lineage_backend.openlineage.deletions import JOB_DELETED
from lineage_backend.openlineage.events import EventDataset, EventJob, EventRun
from lineage_backend.openlineage.facets.reading import Facets

SEARCHED_FACETS = ("schema", "documentation", "tags", "ownership")

# Every event of a run, and every reader of a table, describes it in the same words. The size is
# that of the facets; what they mean takes some five times as much.
_recent: LRUCache[tuple[DatasetName, bytes], tuple[EventDataset, int]] = LRUCache(
    2 << 20, getsizeof=lambda kept: kept[1]
)
_recent_lock = threading.Lock()
_LEAST_SIZE = 400


def dataset_mention(
    given: DatasetName, facets: object, path: str, warnings: list[str]
) -> EventDataset:
    """Leaves `position` and `own_facets` to the caller."""
    try:
        packed = msgpack.encode(facets)
    except OverflowError:
        return _described(given, Facets(facets, path, warnings))
    key = given, blake2b(packed, digest_size=16).digest()
    with _recent_lock:
        if kept := _recent.get(key):
            return kept[0]
    warned, size = len(warnings), _LEAST_SIZE + len(given.name) + len(packed)
    mention = _described(given, Facets(facets, path, warnings))
    if len(warnings) == warned and size < _recent.maxsize:
        with _recent_lock:
            _recent[key] = mention, size
    return mention


def own_facet_names(own: Facets) -> tuple[str, ...]:
    """`own` are the `inputFacets` or `outputFacets`."""
    descriptive_facets.warn_of_malformed(own)
    return own.names


def _described(given: DatasetName, facets: Facets) -> EventDataset:
    descriptive_facets.warn_of_malformed(facets)
    dataset, claims, other_names = dataset_facets.identity(given, facets)
    return EventDataset(
        dataset=dataset,
        position=0,
        claims=claims,
        other_names=other_names,
        schema=dataset_facets.schema(facets),
        column_lineage=lineage_facets.column_lineage(facets),
        lineage=lineage_facets.declared_by_dataset(facets),
        lineage_deleted=facets.is_deleted("lineage"),
        change=dataset_facets.change(facets),
        change_deleted=facets.is_deleted("lifecycleStateChange"),
        source=descriptive_facets.data_source(facets),
        tags=tuple(tag.name for tag in descriptive_facets.tags(facets)),
        facets=facets.names,
        own_facets=(),
        wordings=facets.digests(SEARCHED_FACETS),
    )


def job_mention(name: JobName, facets: Facets) -> EventJob:
    descriptive_facets.warn_of_malformed(facets)
    return EventJob(
        name=name,
        job_type=lineage_facets.job_type(facets),
        lineage=lineage_facets.declared_by_job(facets),
        lineage_deleted=facets.is_deleted("lineage"),
        deleted=JOB_DELETED in facets.names,
        tags=tuple(tag.name for tag in descriptive_facets.tags(facets)),
        facets=tuple(name for name in facets.names if name != JOB_DELETED),
    )


def run_mention(run_id: str, facets: Facets) -> EventRun:
    descriptive_facets.warn_of_malformed(facets)
    parent = descriptive_facets.parent(facets)
    return EventRun(run_id.lower(), parent.run_id if parent else None, facets.names)


def facets_at(event: dict[str, Any], section: str, position: int) -> Any:
    """Find facets again in a stored event. `section` is `run`, `job` or a dataset's field."""
    if section in ("run", "job"):
        return event[section]["facets"]
    inputs = event.get("inputs") or []
    if position < len(inputs):
        return inputs[position][section]
    outputs = event["outputs"] if event.get("job") else [event["dataset"]]
    return outputs[position - len(inputs)][section]
