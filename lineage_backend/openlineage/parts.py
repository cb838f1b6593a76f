"""Builds the run, the job and the datasets of an event from their facets."""

import threading
from hashlib import blake2b
from itertools import chain

from cachetools import LRUCache
from msgspec import msgpack
from msgspec.structs import replace

from lineage_backend.naming.names import DatasetName, JobName
from . import dbt
from .events import EventDataset, EventJob, EventRun
from .facets import (
    ASSERTED,
    CATALOG,
    COLUMN_LINEAGE,
    DATA_SOURCE,
    DATASET_LINEAGE,
    DATASET_TYPE,
    DBT_EXPOSURES,
    DBT_MODEL,
    DOCUMENTATION,
    INTEGRATION,
    JOB_LINEAGE,
    JOB_TYPE,
    LIFECYCLE_CHANGE,
    OWNERSHIP,
    SCHEMA,
    SQL,
    SQL_FILE,
    SYNC_SCOPE,
    TAGS,
    TESTS,
    USES,
    WAREHOUSE,
    DatasetSchema,
    Facets,
    JobType,
    Malformed,
    dbt_kind_of,
    has_extraction_error,
    has_failed_for_good,
    identity_of,
    is_temporary,
    is_view,
    job_lineage,
    labels_of_run,
    names_in,
    owner_names,
    parent_of,
    read_facets,
    row_count_of,
    short_digest,
)
from .own_events import JOB_DELETED

# Every event of a run, and every reader of a table, describes it with the same facets. The size is
# that of the facets; their meaning takes some five times as much.
_recent: LRUCache[tuple[DatasetName, bytes], tuple[EventDataset, int]] = LRUCache(
    2 << 20, getsizeof=lambda kept: kept[1]
)
_recent_lock = threading.Lock()
_LEAST_SIZE = 400
# A dataset is indexed for search again when one of these changes.
SEARCHED = [facet.name for facet in (SCHEMA, DOCUMENTATION, TAGS, OWNERSHIP)]


def event_run(run_id: str, given: object, warnings: list[str]) -> EventRun:
    facets = read_facets(given, "run.facets", "run", warnings)
    if not facets.raw:
        return EventRun(run_id.lower(), None, ())
    parent = parent_of(facets)
    return EventRun(
        id=run_id.lower(),
        parent_id=parent.run_id,
        facets=tuple(facets.raw),
        parent_job=parent.job_name,
        has_extraction_error=has_extraction_error(facets),
        labels=labels_of_run(facets),
        has_failed_for_good=has_failed_for_good(facets),
        checks=tuple(facets[TESTS]),
    )


def event_job(name: JobName, given: object, warnings: list[str]) -> EventJob:
    facets = read_facets(given, "job.facets", "job", warnings)
    try:
        lineage = job_lineage(entries, name) if (entries := facets[JOB_LINEAGE]) else None
    except Malformed as error:
        warnings.append(f"job.facets.lineage: skipped: {error}")
        lineage = None
    dbt_kind = dbt_kind_of(facets)
    dbt_query = (facets[SQL] or "") if dbt_kind else ""
    return EventJob(
        name=name,
        job_type=JobType() if facets.is_deleted(JOB_TYPE) else facets[JOB_TYPE],
        lineage=lineage,
        lineage_deleted=facets.is_deleted(JOB_LINEAGE),
        deleted=JOB_DELETED in facets.raw,
        tags=tuple(chain(*facets[TAGS].values())),
        facets=tuple(name for name in facets.raw if name != JOB_DELETED),
        owners=tuple(owner_names(facets)) if dbt_kind else (),
        dbt_kind=dbt_kind,
        inlined=dbt.inlined_models(dbt_query),
        stores_failures=dbt.stores_failures(dbt_query),
        query_deleted=facets.is_deleted(SQL),
        integration=facets[INTEGRATION],
        file=facets[SQL_FILE],
        uses=facets[USES],
        scope=facets[SYNC_SCOPE],
        own_owners=tuple(owner_names(facets)) if OWNERSHIP.name in facets.raw else None,
    )


def event_dataset(name: DatasetName, given: object, path: str, warnings: list[str]) -> EventDataset:
    """`with_io_facets` adds what differs from event to event."""
    try:
        packed = msgpack.encode(given)
    except OverflowError:
        return _dataset(name, read_facets(given, path, "dataset", warnings))
    key = name, blake2b(packed, digest_size=16).digest()
    with _recent_lock:
        if kept := _recent.get(key):
            return kept[0]
    warned, size = len(warnings), _LEAST_SIZE + len(name.name) + len(packed)
    dataset = _dataset(name, read_facets(given, path, "dataset", warnings))
    if len(warnings) == warned and size < _recent.maxsize:
        with _recent_lock:
            _recent[key] = dataset, size
    return dataset


def with_io_facets(dataset: EventDataset, position: int, facets: Facets) -> EventDataset:
    if not facets.raw:
        return replace(dataset, position=position)
    return replace(
        dataset,
        position=position,
        io_facets=tuple(facets.raw),
        rows=dataset.rows if (rows := row_count_of(facets)) is None else rows,
        checks=tuple(facets[ASSERTED]) or dataset.checks,
    )


def _dataset(name: DatasetName, facets: Facets) -> EventDataset:
    dataset, claims, other_names, tables = identity_of(name, facets)
    model = facets[DBT_MODEL]
    has_kind = facets[DATASET_TYPE] or model.materialized
    return EventDataset(
        dataset=dataset,
        position=0,
        claims=claims,
        other_names=other_names,
        schema=DatasetSchema((), {}) if facets.is_deleted(SCHEMA) else facets[SCHEMA],
        column_lineage=facets[COLUMN_LINEAGE],
        lineage=facets[DATASET_LINEAGE],
        lineage_deleted=facets.is_deleted(DATASET_LINEAGE),
        change=facets[LIFECYCLE_CHANGE],
        change_deleted=facets.is_deleted(LIFECYCLE_CHANGE),
        source=facets[DATA_SOURCE],
        tags=tuple(chain(*facets[TAGS].values())),
        facets=tuple(facets.raw),
        io_facets=(),
        facet_digests={
            each: short_digest(facets.raw[each]) for each in SEARCHED if each in facets.raw
        },
        table_links=tables,
        catalog=facets[CATALOG],
        warehouse=facets[WAREHOUSE],
        is_temporary=is_temporary(facets),
        is_view=(is_view(facets) or model.materialized == "view") if has_kind else None,
        materialized=model.materialized,
        exposures=facets[DBT_EXPOSURES],
        model_owners=tuple(names_in(model.owner)),
        rows=row_count_of(facets),
        checks=tuple(facets[ASSERTED]),
    )
