"""dbt's own facets, `dbt_model` and `dbt_exposures`, and the kind of node that a job is."""

from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct

from lineage_backend.naming.keys import key_part
from .reading import Facet, Facets, Warn, saved_facet, text_facet

EXPOSURE_KEYS = "dbt_dashboard://"
# The kinds of node that build a table.
MODEL_KINDS = ("MODEL", "SNAPSHOT", "SEED")


class Exposure(NamedTuple):
    """A dashboard, an application or the like, which dbt's project says is made from a table."""

    project: str
    name: str
    type: str
    url: str

    @property
    def key(self) -> str:
        return f"{EXPOSURE_KEYS}{key_part(self.project)}.exposures/{key_part(self.name)}"


class ModelConfig(Struct, frozen=True):
    materialized: str | None = None
    owner: Any = None


class _Model(Struct):
    config: ModelConfig | None = None


class _Exposure(Struct):
    name: str
    unique_id: str | None = None
    type: str | None = None
    url: str | None = None


class _Exposures(Struct):
    exposures: list[_Exposure] | None = None


class _Snapshot(Struct):
    columns: tuple[Annotated[str, Meta(pattern=r"^\w+$")], ...]


class _JobType(Struct, rename="camel"):
    integration: str | None = None
    job_type: str | None = None


def _exposures(facet: _Exposures, _: Warn) -> tuple[Exposure, ...]:
    found = set()
    for each in facet.exposures or []:
        project = [*(each.unique_id or "").split("."), "dbt"][1]
        if name := each.name.strip():
            found.add(Exposure(project, name, each.type or "", each.url or ""))
    return tuple(sorted(found))


def _kind(facet: _JobType, _: Warn) -> str | None:
    return (facet.job_type or "").upper() if (facet.integration or "").upper() == "DBT" else None


DBT_MODEL = Facet(
    "dbt_model", _Model, lambda facet, _: facet.config or ModelConfig(), ModelConfig(), ["dataset"]
)
DBT_EXPOSURES = Facet("dbt_exposures", _Exposures, _exposures, on=["dataset"])
SNAPSHOT_COLUMNS = ("dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to")
DBT_SNAPSHOT = Facet(
    "lineageBackend_dbtSnapshot", _Snapshot, lambda f, _: f.columns, SNAPSHOT_COLUMNS
)
DBT_INVOCATION = text_facet("dbt_run", "invocation_id", on=())
DBT_PROJECT = saved_facet("lineageBackend_dbtProject")
_DBT_KIND = Facet("jobType", _JobType, _kind)


def dbt_kind_of(job_facets: Facets) -> str | None:
    """Return MODEL, TEST, SQL or the like, and None unless the job is dbt's."""
    return job_facets[_DBT_KIND]
