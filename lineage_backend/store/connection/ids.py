"""The ids of nodes. They are hashes, since a name can be longer than an index entry."""

import hashlib
import uuid
from functools import lru_cache

from lineage_backend.amundsen.resources import Resource
from lineage_backend.model.order import Stamp
from lineage_backend.model.statements import Pair
from lineage_backend.model.terms import Kind, Term
from lineage_backend.naming.databuilder_keys import joining_key
from lineage_backend.naming.keys import table_key
from lineage_backend.naming.names import DatasetName, JobName, column_identity, loosely
from lineage_backend.naming.rules import DEFAULT_RULES, Rules
from lineage_backend.openlineage.events import Event

_UUIDS = uuid.UUID("0b4f0c1e-6f0d-4c55-9d39-5a1e7c3b8a42")
# Enough to order a list, and short enough for an index entry.
_SORTED_BY = 500


def digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=16).hexdigest()


def stable_uuid(*parts: object) -> uuid.UUID:
    """Return an id for users to keep: no replay changes it."""
    return uuid.uuid5(_UUIDS, "".join(f"{len(str(part))}:{part}" for part in parts))


@lru_cache(maxsize=8192)
def version_uuid(dataset: DatasetName, made_by: Stamp | None) -> uuid.UUID:
    """With no statement, this names the dataset as it was before its first version."""
    return stable_uuid(*dataset, _statement_digest(made_by) if made_by else "")


def resource_id(resource: Resource) -> str:
    """Of no generation: what databuilder loaded and what people wrote outlive a replay."""
    return digest(f"{resource.label}\n{resource.joining_key}".encode())


def sort_name(name: str) -> str:
    return name[:_SORTED_BY]


class Ids:
    """Each id starts with its generation, so a replay can build a graph beside the live one."""

    def __init__(self, generation: int, rules: Rules = DEFAULT_RULES) -> None:
        self.prefix, self.rules = f"{generation:04x}", rules
        self._datasets: dict[DatasetName, str] = {}

    def key(self, key: str) -> str:
        return self._of(joining_key(key))

    def dataset(self, dataset: DatasetName) -> str:
        if not (known := self._datasets.get(dataset)):
            known = self._datasets[dataset] = self.prefix + self._dataset_digest(dataset)
        return known

    def column(self, dataset: DatasetName, identity: str) -> str:
        return self.column_of(self.dataset(dataset), identity)

    def column_of(self, dataset_id: str, identity: str) -> str:
        # A digest has a fixed length, so no two columns give one text.
        return self._of(dataset_id.removeprefix(self.prefix) + identity)

    def outermost_column(self, dataset_id: str, name: str) -> str:
        """A column and the fields that are nested in it share this."""
        return self.column_of(dataset_id, column_identity(name).partition(".")[0])

    def alias(self, dataset: DatasetName, other_name: DatasetName) -> str:
        return self._of(self._dataset_digest(dataset) + _key_digest(table_key(other_name)))

    def search_document(self, resource: Resource) -> str:
        """A table's search document has its dataset's id."""
        if resource.label == "Table":
            return self.key(resource.key)
        return self.about(resource)

    def search_listing(self, label: str) -> str:
        return self.prefix + label

    def job(self, job: JobName) -> str:
        return self.prefix + _job_digest(job)

    def source(self, job_namespace: str, source: str) -> str:
        """Stands for the jobs that were loaded from one repository into one namespace."""
        return self.job(JobName(job_namespace, source))

    def pair(self, pair: Pair) -> str:
        job = _job_digest(pair.job) if pair.job else ""
        return self._of(self._dataset_digest(pair.output) + job)

    def siblings(self, pair: Pair, parent: str) -> str:
        return self._of(self.pair(pair) + parent)

    def about(self, resource: Resource) -> str:
        """Starts the ids of a dashboard's exposures, and of a table's earlier keys."""
        return self.prefix + resource_id(resource)

    def exposure(self, dashboard_key: str, dataset: DatasetName) -> str:
        return self.about(Resource("Dashboard", dashboard_key)) + self._dataset_digest(dataset)

    def statement(self, stamp: Stamp) -> str:
        return self.prefix + _statement_digest(stamp)

    def statement_of(self, event: Event) -> str:
        return self.statement(Stamp(event.time, event.run_id or "", event_id=event.id))

    def run(self, run_id: str) -> str:
        return self._of(run_id)

    def version(self, version: uuid.UUID) -> str:
        return self.prefix + version.hex

    def term(self, term: Term) -> str:
        return self._of(f"{term.kind}:{term.name}")

    def namespace(self, name: str) -> str:
        return self.term(Term("namespace", name))

    def terms(self, kind: Kind) -> str:
        return self._of(kind)

    def loose(self, name_or_key: str) -> str:
        return self._of(loosely(name_or_key))

    def _dataset_digest(self, dataset: DatasetName) -> str:
        return _key_digest(self.rules.key(dataset))

    def _of(self, text: str) -> str:
        return self.prefix + digest(text.encode())


@lru_cache(maxsize=8192)
def _key_digest(key: str) -> str:
    return digest(key.encode())


@lru_cache(maxsize=8192)
def _job_digest(job: JobName) -> str:
    return digest(f"{len(job.namespace)}:{job.namespace}{job.name}".encode())


def _statement_digest(stamp: Stamp) -> str:
    """A run goes by its run id, a job event or a dataset event by the event's."""
    return digest(stamp.run_id.encode()) if stamp.run_id else stamp.event_id
