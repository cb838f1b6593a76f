"""`jobType`: whether a job streams, and whether each of its events replaces the last."""

from msgspec import Struct

from .reading import Facet, Facets, Warn


class JobType(Struct, frozen=True, array_like=True):
    streaming: bool = False
    snapshots: bool = False


class _EmissionPattern(Struct, rename="camel"):
    event_content_mode: str | None = None


class _Shape(Struct, rename="camel"):
    processing_type: str | None = None
    emission_pattern: _EmissionPattern | None = None


def _job_type(facet: _Shape, _: Warn) -> JobType | None:
    mode = facet.emission_pattern and facet.emission_pattern.event_content_mode
    return JobType(facet.processing_type in ("STREAMING", "SERVICE"), mode == "COMPLETE_SNAPSHOT")


JOB_TYPE = Facet("jobType", _Shape, _job_type, on=["job"])


def processing_type(facets: Facets) -> object:
    return facets.raw.get(JOB_TYPE.name, {}).get("processingType")
