"""What is kept of parsed SQL: its tables, and which names each expression refers to.

A plan has no literal and knows no schema. So a text is parsed once, and its plan is bound again
whenever the columns of its tables change. Plans are stored, and are part of the store's format.
"""

from typing import Literal, NamedTuple

from msgspec import Struct, msgpack

from .mentions import Mentions

# The `text` of a value that is a column as it stands.
AS_IT_IS = -1
# A column with no name is called this, with its position.
UNNAMED = "_col"
# What a routine gives, beside its OUT parameters: its result, the rows that it writes into a table,
# and the queries of which nothing comes.
RESULT, WRITES, READS = "", "writes", "reads"


class _Node(Struct, frozen=True, array_like=True, omit_defaults=True):
    pass


class ColumnName(_Node, frozen=True, tag=0):
    """As written: `total`, `o.total` or `o.address.city`."""

    parts: tuple[str, ...]
    # A variable has this name too, so there may be no such column.
    is_variable: bool = False


class AllColumns(_Node, frozen=True, tag=1):
    """`*` or `o.*`. With a `pattern`, only the columns in whose names it is found."""

    qualifier: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    replaced: "tuple[Selected, ...]" = ()
    renamed: tuple[tuple[str, str], ...] = ()
    pattern: str = ""


class Subquery(_Node, frozen=True, tag=2):
    """Under EXISTS, what it selects makes no difference."""

    relation: "Relation"
    is_exists: bool = False


Reference = ColumnName | AllColumns | Subquery


class Value(_Node, frozen=True):
    """An expression. `masked` are hashed or counted, and `indirect` only pick or order its rows.

    It `keeps_fields` if a field of the value is a field of what it refers to.
    """

    direct: tuple[Reference, ...] = ()
    masked: tuple[Reference, ...] = ()
    indirect: tuple[Reference, ...] = ()
    text: int = AS_IT_IS
    keeps_fields: bool = False

    @property
    def references(self) -> tuple[Reference, ...]:
        return self.direct + self.masked + self.indirect


class Selected(_Node, frozen=True, tag=3):
    name: str
    value: Value = Value()


class Table(_Node, frozen=True, tag=4):
    """A place in `ParsedSql.tables`."""

    number: int


class Defined(_Node, frozen=True, tag=5):
    """A common table expression, a temporary table or a variable: a key of `Plan.definitions`."""

    number: int


class Source(_Node, frozen=True):
    """An item of FROM, with how it is joined to those before it. `name` is in lower case."""

    relation: "Relation"
    name: tuple[str, ...] = ()
    column_names: tuple[str, ...] = ()
    using: tuple[str, ...] = ()
    is_natural: bool = False
    # LEFT, RIGHT, FULL, SEMI or nothing.
    side: str = ""
    is_lateral: bool = False


class Select(_Node, frozen=True, tag=6):
    """`others` is the value of any column that it does not list, as of a table function."""

    selected: tuple[Selected | AllColumns, ...] = ()
    sources: tuple[Source, ...] = ()
    filters: tuple[Reference, ...] = ()
    # GROUP BY, HAVING and QUALIFY may use an alias, and ORDER BY prefers one.
    groups: tuple[Reference, ...] = ()
    sorts: tuple[Reference, ...] = ()
    # The selected columns that group or sort, counted from 0. With DISTINCT all of them do.
    positions: tuple[int, ...] = ()
    is_distinct: bool = False
    defines: tuple[int, ...] = ()
    others: Value | None = None
    # Why it may use columns that it does not name.
    doubt: str = ""


class SetOperation(_Node, frozen=True, tag=7):
    kind: Literal["union", "intersect", "except"]
    parts: "tuple[Relation, ...]"
    is_distinct: bool = False
    by_name: bool = False


class Write(_Node, frozen=True):
    """Rows that go into a table. `column_names` are those of `INSERT INTO t (a, b)`.

    One that `defines` the table gives it its columns and its rows. CREATE TABLE `declares` columns,
    or takes them from a table that it is `like`. A `call` writes as its routine does. `fixed` are
    partitions with a value.
    """

    relation: "Relation"
    kind: Literal["defines", "declares", "like", "by_name", "by_position", "call"]
    column_names: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()


class Written(_Node, frozen=True, tag=8):
    """A temporary table or a variable."""

    writes: tuple[Write, ...]


class Call(_Node, frozen=True, tag=9):
    """What one of `ParsedSql.callees` gives. If its body is not known, that is `otherwise`.

    The columns of `arguments` are called `$1`, `$2` and so on, or by their parameters.
    """

    number: int
    gives: str = RESULT
    arguments: Select = Select()
    otherwise: Select = Select(others=Value())


class Argument(_Node, frozen=True, tag=10):
    """In a routine: what its caller gave under one of these names."""

    names: tuple[str, ...]


Relation = Table | Defined | Select | SetOperation | Written | Call | Argument


class Definition(_Node, frozen=True):
    relation: Relation
    column_names: tuple[str, ...] = ()
    is_recursive: bool = False


class Body(_Node, frozen=True):
    """A routine's plan in that of its caller. `tables` gives its tables the caller's numbers."""

    plan: "Plan"
    tables: dict[int, int]


class Plan(_Node, frozen=True):
    """All that a script writes into one table. Some dialects let any clause use an alias."""

    writes: tuple[Write, ...]
    definitions: dict[int, Definition]
    reuses_aliases: bool
    texts: dict[int, str]
    # By the `number` of a Call and what it `gives`. Each overload that fits has one.
    bodies: dict[tuple[int, str], tuple[Body, ...]] = {}
    # For a view: the name by which it knows a column of a table, or "" if that was added since.
    earlier_names: dict[int, dict[str, str]] = {}

    @property
    def gives_all_columns(self) -> bool:
        called = (
            each for (_, gives), some in self.bodies.items() if gives == WRITES for each in some
        )
        return any(write.kind in ("defines", "declares") for write in self.writes) or any(
            each.plan.gives_all_columns for each in called
        )


PLANS = msgpack.Decoder(Plan)


class TableName(_Node, frozen=True):
    """A quoted part keeps its quotes. A file has one part, its path or URL.

    A `target` is the table that an UPDATE, a MERGE or a DELETE changes, and so reads. A `remote`
    one is in another database, and `rows` are a trigger's NEW and OLD. In a stored routine, `home`
    is the namespace and the name that it had where the routine was created.
    """

    parts: tuple[str, ...]
    kind: Literal["table", "target", "file", "stage", "remote", "rows"] = "table"
    home: tuple[str, str] | None = None

    @property
    def word(self) -> str:
        return self.parts[-1].strip('"').lower()


class Output(_Node, frozen=True):
    """A table that a script writes, or with no `table` the result of its SELECT.

    `sources` are the tables that it is made from, and `plan` is a packed Plan.
    """

    table: int | None
    plan: bytes
    tables: tuple[int, ...]
    sources: tuple[int, ...]
    # The tables whose values reach it, and not only its filters.
    value_sources: tuple[int, ...]
    # It has a query that gives all its rows, so no sources means "none".
    is_defined: bool
    # The columns of a CREATE TABLE.
    declared: tuple[str, ...] = ()
    is_view: bool = False
    # With no table: RESULT, READS, or the name of an OUT parameter.
    gives: str = RESULT
    # The keys of `Plan.bodies` that it needs.
    calls: tuple[tuple[int, str], ...] = ()
    # Why it may use more than its plan shows.
    doubt: str = ""
    # It is written by a routine that the script only creates.
    is_routines_own: bool = False
    # A view that stays with its tables and their columns when those are renamed.
    follows_renames: bool = False


class Fault(NamedTuple):
    """Why a statement was not understood. If that is so of the whole text, `line` is 0."""

    line: int
    reason: str

    def __str__(self) -> str:
        return f"line {self.line}: {self.reason}" if self.line else self.reason


ChangeKind = Literal[
    "create", "create_if_absent", "redefine", "drop", "rename", "add_column", "drop_column",
    "rename_column", "replace_rows",
]  # fmt: skip


class TableChange(_Node, frozen=True):
    """DDL that has surely run if the script has. To `redefine` is to create or replace a view.

    A column is added after the `new_column`, or "first", or else last.
    """

    kind: ChangeKind
    table: int
    column: str = ""
    new_column: str = ""
    new_table: int = -1


class Callee(_Node, frozen=True):
    """A routine that is called with so many `arguments`.

    Without the body of a `procedure`, or of a function that is a query's only `source`, the call is
    not understood. A `maybe_built_in` one is worth no mention. A script `creates` those that stand
    for its own routines.
    """

    name: TableName
    arguments: int
    kind: Literal["procedure", "source", "function", "maybe_built_in", "creates"]
    # It stands in a view or a routine, and so calls whichever body is the latest.
    is_lasting: bool = False
    # A trigger's table, and its names for the changed rows.
    table: int | None = None
    rows: tuple[str, ...] = ()


class CallSite(_Node, frozen=True):
    """`words` are in its strings, and may name tables if the routine builds its SQL."""

    callee: Callee
    line: int
    words: tuple[str, ...] = ()


class Routine(_Node, frozen=True):
    """With no `body` it is a DROP, whose `signature` may be ANY_SIGNATURE."""

    name: TableName
    is_trigger: bool
    signature: str
    body: "ParsedSql | None" = None
    least_arguments: int = 0
    most_arguments: int = 0
    is_temporary: bool = False
    # The names of its OUT parameters, by their positions among a call's arguments.
    out_parameters: dict[str, str] = {}


ANY_SIGNATURE = "*"


class ParsedSql(_Node, frozen=True):
    """With a `fault`, some or all of the text was not understood.

    `dropped` has tables and columns that the text removes; a whole table has no column.
    """

    tables: tuple[TableName, ...] = ()
    outputs: tuple[Output, ...] = ()
    fault: str | None = None
    temporary: tuple[str, ...] = ()
    dropped: tuple[tuple[int, str | None], ...] = ()
    # The names in the statements that were not understood.
    mentions: Mentions = Mentions()
    faults: tuple[Fault, ...] = ()
    changes: tuple[TableChange, ...] = ()
    routines: tuple[Routine, ...] = ()
    callees: tuple[CallSite, ...] = ()
    # Each stands for all that the calls of one routine write.
    calls: tuple[Output, ...] = ()
    # The script again, with its temporary tables as outputs, in case a routine uses one of them.
    sharing: "ParsedSql | None" = None
    shared: tuple[int, ...] = ()
    # Once it is linked: whether it calls a procedure whose body is not known.
    calls_unknown: bool = False

    @property
    def all_tables(self) -> list[TableName]:
        """Return its own tables, and those of the routines that it creates."""
        bodies = (each.body for each in self.routines if each.body)
        return [table for each in (self, *bodies) for table in each.tables]


PARSED = msgpack.Decoder(ParsedSql)


def not_understood(reason: str, mentions: Mentions) -> bytes:
    return msgpack.encode(ParsedSql(fault=reason, mentions=mentions, faults=(Fault(0, reason),)))
