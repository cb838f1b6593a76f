"""The ids of nodes. They are hashes, since a name can be longer than an index entry."""

import hashlib
from functools import lru_cache

from lineage_backend.events.keys import table_key
from lineage_backend.events.names import DatasetName, JobName, loosely
from lineage_backend.rules.order import Stamp
from lineage_backend.rules.statements import Pair


def digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=16).hexdigest()


def key_id(key: str) -> str:
    return digest(key.encode())


@lru_cache(maxsize=8192)
def dataset_id(dataset: DatasetName) -> str:
    return key_id(table_key(dataset))


def column_id(dataset: str, identity: str) -> str:
    """`dataset` is an id, which has a fixed length: so no two columns give one text."""
    return digest(f"{dataset}{identity}".encode())


@lru_cache(maxsize=8192)
def job_id(job: JobName) -> str:
    return digest(f"{len(job.namespace)}:{job.namespace}{job.name}".encode())


def pair_id(pair: Pair) -> str:
    return digest(f"{dataset_id(pair.output)}{job_id(pair.job) if pair.job else ''}".encode())


def statement_id(stamp: Stamp) -> str:
    """A run goes by its run id, a job event or a dataset event by the event's."""
    return digest(stamp.run_id.encode()) if stamp.run_id else stamp.event_id


def loose_id(name_or_key: str) -> str:
    return digest(loosely(name_or_key).encode())
