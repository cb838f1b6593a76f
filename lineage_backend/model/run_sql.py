"""What a run's SQL says of its datasets. This needs no schema, so it is part of the run."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from lineage_backend.naming.names import DatasetName
from lineage_backend.openlineage.facets import ChartFacts, SqlDefaults
from lineage_backend.sql.mentions import Mentions
from lineage_backend.sql.plan import Fault
from .definitions import RoutineKey
from .order import merged_by_key
from .table_history import Alteration

# Whether that is a fault depends on other jobs, and so only the run's own RunSql tells.
CALLS_A_PROCEDURE = "it calls a procedure"
_NO_DATASETS = frozenset[DatasetName]()


class RunQuery(NamedTuple):
    """`parsed` is a packed ParsedSql."""

    parsed: bytes
    defaults: SqlDefaults | None = None
    is_from_engine: bool = False
    # It is one of the statements that dbt sends as runs under a model's.
    is_of_child: bool = False
    # If it is from a log: the last words of the tables that it empties.
    empties: tuple[str, ...] | None = None
    chart: ChartFacts | None = None

    @property
    def may_not_have_run(self) -> bool:
        return bool(self.defaults and self.defaults.may_not_have_run)


class PairQuery(NamedTuple):
    """A packed Plan, with the dataset that each of its table numbers means.

    With a `doubt` it may not be all that was done, and it may have no plan. If the producer is an
    engine, its own column lineage is then worth more.
    """

    plan: bytes = b""
    tables: tuple[tuple[int, DatasetName], ...] = ()
    doubt: str = ""
    is_from_engine: bool = False
    # The sources that the producer did not name.
    unlisted: tuple[DatasetName, ...] = ()
    # In the place of SQL: the source columns that the producer's column lineage may mean.
    possible: tuple[tuple[DatasetName, str], ...] = ()
    # It stands in a routine or a file, so no run will state it again after its output is dropped.
    outlasts_drops: bool = False
    # It is from a log, where an edited query is a new job.
    is_logged: bool = False
    # The title of its chart, which starts the name of each column that it writes.
    chart: str = ""


class OutputSql(NamedTuple):
    """If it `is_defined` by a query, no sources means "none"."""

    sources: frozenset[DatasetName]
    queries: frozenset[PairQuery]
    is_defined: bool

    def plus(self, other: "OutputSql") -> "OutputSql":
        both = self.sources | other.sources, self.queries | other.queries
        return OutputSql(*both, self.is_defined or other.is_defined)


class AsItRan(NamedTuple):
    """What a run read and wrote, before a routine was changed or a table renamed."""

    reads: frozenset[DatasetName]
    outputs: frozenset[DatasetName]
    written: frozenset[DatasetName]


class RunSql(Struct, frozen=True, array_like=True):
    outputs: dict[DatasetName, OutputSql] = {}
    reads: frozenset[DatasetName] = _NO_DATASETS
    # The statements that read a table and make no edge of it.
    other_queries: frozenset[PairQuery] = frozenset()
    # What CREATE TABLE says.
    declared: dict[DatasetName, tuple[str, ...]] = {}
    # The datasets that no event of the run names, and those of them that a table may claim.
    unlisted: frozenset[DatasetName] = _NO_DATASETS
    claimable: frozenset[DatasetName] = _NO_DATASETS
    # The settings hide these, and lineage leads through them.
    passed_through: frozenset[DatasetName] = _NO_DATASETS
    # The datasets of the events that are only the script's temporary tables.
    temporary: frozenset[DatasetName] = _NO_DATASETS
    fault: str | None = None
    is_from_engine: bool = False
    # The names in what was not understood, and the namespace of their tables if that is known.
    mentions: Mentions = Mentions()
    namespace: str | None = None
    # Whether each table that it creates is a view.
    is_view: dict[DatasetName, bool] = {}
    # Each statement that is not understood, and the outputs on which those cast doubt.
    faults: tuple[Fault, ...] = ()
    in_doubt: frozenset[DatasetName] = _NO_DATASETS
    unknown_functions: frozenset[str] = frozenset()
    # The routines that it creates, packed, or drops; and the outputs that only those write.
    routines: dict[RoutineKey, bytes] = {}
    of_routines: frozenset[DatasetName] = _NO_DATASETS
    alterations: dict[DatasetName, tuple[Alteration, ...]] = {}
    # The tables that it leaves dropped, and those that it creates and that have been dropped.
    dropped: frozenset[DatasetName] = _NO_DATASETS
    brought_back: frozenset[DatasetName] = _NO_DATASETS
    # The routines and the tables whose changes change it.
    follows: frozenset[DatasetName] = _NO_DATASETS
    as_it_ran: AsItRan | None = None
    # The routines that it calls, and of which no known body takes so many arguments.
    unmatched_calls: frozenset[str] = frozenset()

    @property
    def written(self) -> frozenset[DatasetName]:
        """Return the outputs that its run has written."""
        if self.as_it_ran:
            return self.as_it_ran.written
        return frozenset(self.outputs.keys() - self.of_routines)

    def unread(self) -> PairQuery:
        """Stand for the query of an output that the SQL does not account for."""
        doubt = not_understood(self.fault) if self.fault else "its SQL does not write this table"
        return PairQuery(doubt=doubt, is_from_engine=self.is_from_engine)

    def with_names(self, meant: Callable[[DatasetName], DatasetName]) -> "RunSql":
        def names(given: Iterable[DatasetName]) -> frozenset[DatasetName]:
            return frozenset(map(meant, given))

        def queries(given: Iterable[PairQuery]) -> frozenset[PairQuery]:
            return frozenset(
                each._replace(
                    tables=tuple((number, meant(name)) for number, name in each.tables),
                    unlisted=tuple(map(meant, each.unlisted)),
                )
                for each in given
            )

        outputs = (
            (meant(name), OutputSql(names(each.sources), queries(each.queries), each.is_defined))
            for name, each in self.outputs.items()
        )
        return replace(
            self,
            outputs=merged_by_key(outputs, OutputSql.plus),
            reads=names(self.reads),
            other_queries=queries(self.other_queries),
            declared={meant(name): each for name, each in sorted(self.declared.items())},
            is_view={meant(name): each for name, each in sorted(self.is_view.items())},
            unlisted=names(self.unlisted),
            temporary=names(self.temporary),
            in_doubt=names(self.in_doubt),
            of_routines=names(self.of_routines),
            alterations={meant(name): each for name, each in sorted(self.alterations.items())},
            dropped=names(self.dropped),
            brought_back=names(self.brought_back),
            as_it_ran=self.as_it_ran and AsItRan(*map(names, self.as_it_ran)),
        )


def not_understood(fault: str) -> str:
    return f"its SQL is not understood ({fault})"
