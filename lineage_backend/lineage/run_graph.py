"""The runs that made the versions which a run read, and so on upstream."""

from typing import NamedTuple

from lineage_backend.catalog.facets import Description
from lineage_backend.catalog.runs import RunDataset, find_run
from lineage_backend.lineage.graph import DEFAULT_LIMIT
from lineage_backend.model.order import Stamp
from lineage_backend.model.statements import Statement
from lineage_backend.naming.names import DatasetName
from lineage_backend.store import statements
from lineage_backend.store.generations import View


class UpstreamRun(NamedTuple):
    statement: Statement
    read: dict[DatasetName, Stamp | None]

    @property
    def inputs(self) -> list[RunDataset]:
        return [RunDataset(name, made_by, Description()) for name, made_by in self.read.items()]


def upstream_runs(view: View, run_id: str, depth: int) -> tuple[list[UpstreamRun], bool]:
    """Return the run and those upstream, by distance and then job, and whether any was cut."""
    level = [find_run(view, run_id)]
    found: list[UpstreamRun] = []
    seen = {level[0].stamp.run_id}
    while level and len(found) <= DEFAULT_LIMIT:
        reads = statements.versions_read(view, level)
        found += map(UpstreamRun, level, reads)
        if (depth := depth - 1) < 0:
            break
        makers = {s.run_id for read in reads for s in read.values() if s and s.run_id} - seen
        seen |= makers
        stored = statements.with_ids(view, map(view.ids.run, makers)).values()
        level = sorted(stored, key=lambda said: (said.job.name if said.job else "", said.stamp))
    return found[:DEFAULT_LIMIT], len(found) > DEFAULT_LIMIT
