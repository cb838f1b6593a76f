"""How raw events and the rules' summaries are kept in properties.

Today's code reads the last release's summaries during an upgrade, so a new field goes last and has
a default. ISA-L writes zlib's format in less than half of zlib's time.
"""

from typing import Generic, TypeVar

from isal import isal_zlib as zlib
from msgspec import msgpack

from lineage_backend.model.datasets import DatasetSummary
from lineage_backend.model.definitions import SameNamed
from lineage_backend.model.edges import PairSummary
from lineage_backend.model.jobs import JobSummary
from lineage_backend.model.order import Stamped
from lineage_backend.model.runs import ResolvedRun
from lineage_backend.model.sql_schemas import SqlPair, SqlTable
from lineage_backend.naming.names import DatasetName

Summary = TypeVar("Summary")
_FASTEST = 1


def pack_text(text: str) -> bytes:
    return zlib.compress(text.encode(), _FASTEST)


def unpack_text(packed: bytes) -> str:
    return zlib.decompress(packed).decode()


class Packing(Generic[Summary]):
    def __init__(self, shape: type[Summary]) -> None:
        self._decoder = msgpack.Decoder(shape)

    def pack(self, summary: Summary) -> bytes:
        return zlib.compress(msgpack.encode(summary), _FASTEST)

    def unpack(self, packed: bytes) -> Summary:
        return self._decoder.decode(zlib.decompress(packed))


RUN = Packing(ResolvedRun)
PAIR = Packing(PairSummary)
DATASET = Packing(DatasetSummary)
JOB = Packing(JobSummary)
CLAIM = Packing(Stamped[DatasetName])
ROUTINES = Packing(SameNamed)
SQL_PAIR = Packing(SqlPair)
SQL_TABLE = Packing(SqlTable)
