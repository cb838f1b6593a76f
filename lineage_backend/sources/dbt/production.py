"""Where the graph has each node of a project, whatever this manifest's target calls it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from more_itertools import map_reduce

from lineage_backend.naming.hosts import plain_namespace
from lineage_backend.naming.names import DatasetName, JobName, unified_namespace
from lineage_backend.naming.tables import name_parts
from lineage_backend_client.replies.sql import DbtJob, DbtLoad, DbtProject
from .manifest import BUILT, Manifest, Metadata, package_of

# As the client's `dbt_project`.
AskForProject = Callable[..., DbtProject]
_ENDINGS = {
    "MODEL": r"\.build\.run\Z",
    "SNAPSHOT": r"(\.build)?\.snapshot\Z",
    "TEST": r"(\.build)?\.test\Z",
}
_PREFIXES = {"MODEL": "model", "SNAPSHOT": "snapshot", "SEED": "seed"}


class SavedNode(NamedTuple):
    """All after `job` is empty if only `dbt-ol` has reported the node. The texts are digests."""

    id: str
    namespace: str
    table: str
    job: Sequence[str] | None
    code: str = ""
    rows_settings: str = ""
    place: str = ""
    enforced_types: Sequence[tuple[str, str]] = ()

    @property
    def dataset(self) -> DatasetName:
        return DatasetName(self.namespace, self.table)


class Production(NamedTuple):
    """One of the places where the project is built. `tests` are digests of their ids."""

    nodes: dict[str, SavedNode]
    tests: frozenset[str]
    jobs: list[DbtJob]
    load: DbtLoad | None

    def jobs_of(self, node: SavedNode) -> list[JobName]:
        """Return it under all the names that dbt's commands give it, with its tests."""
        place = node.table.rpartition(".")[0].lower()
        stem = (
            node.id.removeprefix("model.")
            if node.id.startswith(("model.", "source."))
            else node.id.partition(".")[2]
        )
        names = {f"{place}.{stem}".lower(), node.id.lower()}
        found = {JobName(e.namespace, e.name) for e in self.jobs if stem_of(e).lower() in names}
        return sorted(found | ({JobName(*node.job)} if node.job else set()))


def known_of(
    manifest: Manifest, ask: AskForProject, run: Metadata | None
) -> tuple[DbtProject, list[str]]:
    """Also return the packages that were asked about. `run` is the invocation to look for."""
    packages = sorted({manifest.project, *map(package_of, manifest.of_kind(*BUILT))})
    found = [
        ask(each, invocation=run and run.invocation_id, ended=run and run.generated_at)
        for each in packages
    ]
    return DbtProject(
        [job for each in found for job in each.jobs], found[packages.index(manifest.project)].loads
    ), packages


def is_same_table(a: SavedNode, b: SavedNode) -> bool:
    return _folded(a.dataset) == _folded(b.dataset)


def stem_of(job: DbtJob) -> str:
    return re.sub(_ENDINGS.get(job.kind, r"\Z"), "", job.name)


def loaded_before(
    known: DbtProject, packages: Iterable[str], tables: set[DatasetName]
) -> Production:
    """Return the place that has these tables, or those beside them."""
    own = {_folded(each) for each in tables}
    places = {(namespace, name.rpartition(".")[0]) for namespace, name in own}

    def shared(load: DbtLoad) -> int:
        return sum(
            _folded(each.dataset) in own
            for each in _saved(load).values()
            if each.id.startswith(tuple(_PREFIXES.values()))
        )

    load = max(filter(shared, known.loads), key=shared, default=None)
    reported = (
        e
        for e in _reported(known, packages)
        if (e.namespace.lower(), e.table.lower().rpartition(".")[0]) in places
    )
    return _production(known, load, reported)


def to_compare_with(
    known: DbtProject, packages: Iterable[str], namespace: str | None, place: Sequence[str | None]
) -> Production:
    """Of several places, production is taken to be the one with the most runs."""

    def is_asked_for(node: SavedNode) -> bool:
        parts = node.table.lower().split(".")[:-1]
        is_there = all(each.lower() in parts for each in place if each)
        return is_there and (
            not namespace or _folded(DatasetName(namespace, "")).namespace == node.namespace.lower()
        )

    runs = Counter[DatasetName]()
    for job in known.jobs:
        runs.update(
            {_folded(DatasetName(each.namespace, each.name)): job.runs for each in job.outputs}
        )
    loads = (each for each in known.loads if any(map(is_asked_for, _saved(each).values())))
    load = max(
        loads,
        key=lambda e: (sum(runs[_folded(n.dataset)] for n in _saved(e).values()), e.updated_at),
        default=None,
    )
    if load:
        built = {each.dataset for each in _saved(load).values() if each.job}
        return loaded_before(DbtProject(known.jobs, [load]), packages, built)
    reported = sorted(
        filter(is_asked_for, _reported(known, packages)), key=lambda e: runs[_folded(e.dataset)]
    )
    return _production(known, None, reported)


def _production(
    known: DbtProject, load: DbtLoad | None, reported: Iterable[SavedNode]
) -> Production:
    nodes = {each.id: each for each in reported} | (_saved(load) if load else {})
    return Production(nodes, frozenset(load.saved["tests"] if load else ()), known.jobs, load)


def _saved(load: DbtLoad) -> dict[str, SavedNode]:
    return {row[0]: SavedNode(*row) for row in load.saved["nodes"]}


def _reported(known: DbtProject, packages: Iterable[str]) -> list[SavedNode]:
    """A job's name ends in the id of its node."""
    ending = re.compile(rf".*\.((?:{'|'.join(map(re.escape, packages))})\.\w+(?:\.v[\w.]+)?)")
    return [
        SavedNode(
            f"{_PREFIXES[job.kind]}.{found[1]}",
            job.outputs[0].namespace,
            job.outputs[0].name,
            (job.namespace, job.name),
        )
        for job in known.jobs
        if job.kind in _PREFIXES
        and len(job.outputs) == 1
        and (found := ending.fullmatch(stem_of(job)))
    ]


def _folded(table: DatasetName) -> DatasetName:
    return DatasetName(
        plain_namespace(unified_namespace(table.namespace)).lower(),
        table.name.replace('"', "").lower(),
    )


def names_in_production(manifest: Manifest, production: Production) -> dict[str, tuple[str, ...]]:
    """Return the parts of each table's name there. A new one goes where those beside it are."""
    found, moves = {}, list[tuple[tuple[str, ...], tuple[str, ...]]]()
    own = {key: node for key, node in manifest.tables.items() if node.schema}
    for key, node in own.items():
        if saved := production.nodes.get(key):
            there = tuple(part.strip('"') for part in name_parts(saved.dataset))
            is_same = (
                saved.place == node.place
                if saved.place
                else there[-1].lower() == node.parts[-1].lower()
            )
            found.update({key: there} if is_same else {})
            moves += [(node.parts[:-1], there[:-1])] * (is_same or not saved.place)
    usual = map_reduce(
        moves, lambda m: m[0], lambda m: m[1], lambda to: Counter(to).most_common(1)[0][0]
    )
    databases = {given[0]: there[0] for given, there in usual.items() if given[1:] and there[1:]}
    for key, node in own.items():
        *place, name = node.parts
        in_database = [databases.get(place[0], place[0]), *place[1:]] if place[1:] else place
        is_built = node.resource_type != "source"
        found.setdefault(
            key, (*(usual.get(tuple(place), in_database) if is_built else in_database), name)
        )
    return found
