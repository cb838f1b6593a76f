"""`parent`: the run that started this one, such as an Airflow task for its Spark job."""

from msgspec import Struct

from lineage_backend.naming.names import JobName
from .reading import Facet, Facets


class _Run(Struct, rename="camel"):
    run_id: str


class _Job(Struct):
    namespace: str
    name: str


class RunLink(Struct):
    """Another run, or only its job."""

    run: _Run | None = None
    job: _Job | None = None

    @property
    def run_id(self) -> str | None:
        return self.run.run_id.lower() if self.run and self.run.run_id.strip() else None

    @property
    def job_name(self) -> JobName | None:
        return JobName(self.job.namespace.strip(), self.job.name.strip()) if self.job else None


class Parent(RunLink):
    root: RunLink | None = None


PARENT = Facet("parent", Parent, lambda facet, _: facet, on=["run"])
# Early Airflow integrations used this name.
PARENT_RUN = Facet("parentRun", Parent, PARENT.meaning, on=["run"])


def parent_of(facets: Facets) -> Parent:
    return facets[PARENT] or facets[PARENT_RUN] or Parent()
