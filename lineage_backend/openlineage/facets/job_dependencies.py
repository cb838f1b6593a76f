"""`jobDependencies`: the runs that this one waits for, and those that wait for it."""

from msgspec import Struct

from .parent import RunLink
from .reading import ANYWHERE, Facet


class Dependency(RunLink):
    dependency_type: str | None = None
    sequence_trigger_rule: str | None = None
    status_trigger_rule: str | None = None


class JobDependencies(Struct):
    upstream: list[Dependency] | None = None
    downstream: list[Dependency] | None = None
    trigger_rule: str | None = None


JOB_DEPENDENCIES = Facet("jobDependencies", JobDependencies, lambda facet, _: facet, on=ANYWHERE)
