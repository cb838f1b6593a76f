"""The events that stand for what people do over the API, so that a replay repeats it."""

from base64 import b32encode
from hashlib import blake2b

from lineage_backend.core.times import format_time
from lineage_backend.naming.names import MANUAL, DatasetName, JobName, dataset_name
from .facets import DROP

JOB_DELETED = "lineageBackend_deleted"

_PRODUCER = "urn:lineage-backend"
_SPEC = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs"
_LIFECYCLE_SPEC = (
    "https://openlineage.io/spec/facets/1-0-1/LifecycleStateChangeDatasetFacet.json"
    "#/$defs/LifecycleStateChangeDatasetFacet"
)


def dataset_deletion(dataset: DatasetName, time: int) -> dict[str, object]:
    return dataset_change(dataset, time, DROP)


def dataset_change(dataset: DatasetName, time: int, change: str) -> dict[str, object]:
    facet = {"_producer": _PRODUCER, "_schemaURL": _LIFECYCLE_SPEC, "lifecycleStateChange": change}
    changed = _spelling_of(dataset)._asdict() | {"facets": {"lifecycleStateChange": facet}}
    return _event("DatasetEvent", time) | {"dataset": changed}


def job_deletion(job: JobName, time: int) -> dict[str, object]:
    facet = {"_producer": _PRODUCER, "_schemaURL": f"{_SPEC}/JobFacet"}
    return _event("JobEvent", time) | {"job": job._asdict() | {"facets": {JOB_DELETED: facet}}}


def manual_job(source: DatasetName, target: DatasetName) -> JobName:
    """The letters keep apart the edges whose names differ only in a namespace or a date."""
    letters = b32encode(blake2b(repr((*source, *target)).encode(), digest_size=5).digest()).decode()
    return JobName(MANUAL, f"{source.name} to {target.name} ({letters})")


def manual_edge(source: DatasetName, target: DatasetName, time: int) -> dict[str, object]:
    ends = {"inputs": [_spelling_of(source)._asdict()], "outputs": [_spelling_of(target)._asdict()]}
    return _event("JobEvent", time) | {"job": manual_job(source, target)._asdict(), **ends}


def _event(kind: str, time: int) -> dict[str, object]:
    return {"eventTime": format_time(time), "producer": _PRODUCER, "schemaURL": f"{_SPEC}/{kind}"}


def _spelling_of(dataset: DatasetName) -> DatasetName:
    """A path can end in a space, which survives trimming only with its slash beside it."""
    spellings = (
        DatasetName(namespace, name)
        for namespace in (dataset.namespace, f"{dataset.namespace}/")
        for name in (dataset.name, f"{dataset.name}/", f"/{dataset.name}/")
    )
    return next((each for each in spellings if dataset_name(*each) == dataset), dataset)
