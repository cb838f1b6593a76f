"""ALTER, DROP, RENAME and USE: what becomes of a table, a column or a routine."""

import re

from ..plan import ANY_SIGNATURE, AllColumns, Routine, Select, Selected, Source, TableName, Write
from ..scripts.cursor import Cursor, items_of
from ..scripts.routines import KINDS, parameter_in, signature_of
from ..scripts.scanning import scan
from ..scripts.tokens import POSTGRES, TSQL, Token, Tokens, outline_of
from .creating import add_create, add_generated, is_column, location_in, moves, stands_for
from .script import Script
from .statements import add_change
from .tables import Change, NotUnderstood

OF_A_TABLE = re.compile(
    r"\w+( (materialized|external|foreign|dynamic|temporary|iceberg|public|snapshot))*"
    r" (table|view|stream|synonym|dictionary)(?! function)\b"
)
# After ADD or DROP, these are no columns.
NO_COLUMNS = frozenset(
    {"constraint", "primary", "foreign", "unique", "check", "index", "key", "partition", "default"}
    | {"fulltext", "spatial", "projection", "period", "row", "all", "clustering", "search"}
    | {"system", "exclude", "supplemental", "subpartition", "unused", "detached", "part"}
)
# An action with none of these names no other table.
_NAMES_ANOTHER = re.compile(
    r"\b(table|select|inherit|like|into|swap|merge|split)\b|partition .* from"
)


def add_drop(script: Script, tokens: Tokens) -> None:
    cursor = Cursor(tokens)
    if found := OF_A_TABLE.match(outline_of(tokens[:6])):
        cursor.at = len(found[0].split())
        cursor.take("if exists")
        for each in map(Cursor, items_of(cursor.until())):
            script.tables.drop(name := script.name(each.name()))
            script.views.update({name: False} if found[3] == "view" else {})
    elif cursor.next() and (kind := KINDS.get(cursor.next().word)) and not script.flow.is_in_branch:
        cursor.take("if exists")
        for each in map(Cursor, items_of(cursor.until())):
            name, listed = routine_name(script, each.name()), each.bracketed()
            parameters = [parameter_in(item, script.dialect) for item in items_of(listed) if item]
            table = each.name() if each.take("on") else []
            signature = signature_of(parameters, table, script.dialect)
            is_any = listed is None and not table
            dropped = Routine(name, kind == "trigger", ANY_SIGNATURE if is_any else signature)
            script.routines.append(dropped)


def routine_name(script: Script, tokens: Tokens) -> TableName:
    parts = tuple(filter(None, "".join(each.name for each in tokens).lower().split(".")))
    if not parts or any(each.kind == "placeholder" for each in tokens):
        raise NotUnderstood("a routine's name is a variable")
    default = script.tables.default
    return TableName((*default[: max(len(default) + 1 - len(parts), 0)], *parts))


def add_rename(script: Script, tokens: Tokens) -> None:
    """Read `RENAME TABLE a TO b, c TO d` and `EXCHANGE TABLES a AND b`."""
    cursor = Cursor(tokens[1:])
    cursor.take("table", "tables", "view", "dictionary", "object")
    for each in map(Cursor, items_of(cursor.until())):
        old = script.name(each.name())
        if not (word := each.take("to", "and")):
            raise NotUnderstood("this form of RENAME is not known")
        new = script.name(each.name())
        script.tables.rename((old, new), *([(new, old)] if word == "and" else []))


def add_sp_rename(script: Script, old: str, new: str, kind: str) -> None:
    parts = scan(old, script.dialect, has_client=False)
    if kind.lower() == "column":
        _rename_column(script, script.name(parts[:-2]), parts[-1].name, new)
    elif kind.lower() in ("", "object"):
        script.tables.rename((script.name(parts), TableName((new.strip("[]"),))))


def add_use(script: Script, tokens: Tokens) -> None:
    """Of an engine with schemas, a database alone leaves the schema open."""
    cursor, tables = Cursor(tokens[1:]), script.tables
    if cursor.take("role", "warehouse", "secondary"):
        return
    kind = cursor.take("database", "schema", "catalog") if tokens[2:] else ""
    node = script.parse(cursor.name(), "select 1 from ").args["from_"].this
    parts = tuple(part.name for part in node.parts)
    has_schemas = script.dialect in ("snowflake", *TSQL, *POSTGRES) or kind == "catalog"
    if len(parts) == 1 and kind != "schema" and has_schemas:
        tables.default = (*parts, "public" if script.dialect in POSTGRES else "")
    else:
        use_schema(script, *parts)


def use_schema(script: Script, *parts: str) -> None:
    script.tables.default = (*script.tables.default[: -len(parts)], *parts)


def add_alter(script: Script, tokens: Tokens) -> None:
    cursor = Cursor(tokens)
    if cursor.take("alter session set current_schema ="):
        use_schema(script, cursor.next().name)
    if not (found := OF_A_TABLE.match(outline_of(tokens[:6]))):
        if cursor.seek("swap with", "transfer", "modify as"):
            raise NotUnderstood("this form of ALTER is not known")
        return
    cursor.at = len(found[0].split())
    own = altered_name(cursor)
    if found[3] == "view" and Cursor(tokens).seek("as"):
        add_create(script, [tokens[0]._replace(word="create"), *tokens[1:]])
    elif cursor.word in ("update", "delete") and script.dialect == "clickhouse":
        verb = "update {} set" if cursor.next().word == "update" else "delete from {}"
        start = Token("word", verb.format("".join(each.text for each in own)))
        add_change(script, [start, *cursor.until()])
    else:
        _Alter(script, script.name(own)).read(cursor)


def altered_name(cursor: Cursor) -> Tokens:
    """Take what stands between ALTER TABLE and its first action."""
    cursor.take("if exists")
    cursor.take("only")
    name = cursor.name()
    if cursor.take("on cluster"):
        cursor.next()
    return name


class _Alter:
    def __init__(self, script: Script, table: TableName) -> None:
        self._script, self._table, self._verb = script, table, ""

    def read(self, cursor: Cursor) -> None:
        for action in map(Cursor, items_of(cursor.until())):
            # T-SQL and Snowflake say ADD or DROP only once.
            is_continued = self._script.dialect in (*TSQL, "snowflake") and self._verb
            self._verb = action.take("add", "drop") or (self._verb if is_continued else "")
            if self._verb:
                self._add_or_drop(action)
            elif not (self._read_rename(action) or self._read_move(action)):
                self._read_other(action)

    def _add_or_drop(self, cursor: Cursor) -> None:
        script, is_named = self._script, cursor.take("column", "columns")
        cursor.take("if not exists", "if exists")
        if not is_named and cursor.word in NO_COLUMNS:
            self._verb = self._verb if self._verb == "add" else ""
            self._read_locations(cursor)
            return
        listed = cursor.bracketed()
        for item in filter(is_column, items_of(listed) if listed else [cursor.until()]):
            if self._verb == "drop":
                script.tables.dropped.append((script.tables.number(self._table), item[0].name))
                script.tables.change(Change("drop_column", self._table, item[0].name))
                continue
            place = Cursor(item[1:])
            after = (
                place.next().name if place.seek("after") else "first" * bool(place.seek("first"))
            )
            script.tables.change(Change("add_column", self._table, item[0].name, after))
            if script.tables.is_temporary(self._table):
                script.tables.write(
                    self._table, Write(Select((Selected(item[0].name),)), "by_name")
                )
            add_generated(script, self._table, item)

    def _read_rename(self, cursor: Cursor) -> bool:
        script, table = self._script, self._table
        if cursor.take("change column", "change"):
            _rename_column(script, table, cursor.next().name, cursor.next().name)
        elif cursor.take("set schema"):
            moved = TableName((*table.parts[:-2], cursor.next().name, table.parts[-1]))
            script.tables.rename((table, moved))
        elif cursor.take("swap with"):
            other = script.name(cursor.name())
            script.tables.rename((table, other), (other, table))
        elif not cursor.take("rename") or cursor.word in NO_COLUMNS:
            return False
        elif cursor.take("column if exists", "column") or cursor.peek(1).word == "to":
            _rename_column(script, table, cursor.peek().name, cursor.peek(2).name)
        else:
            cursor.take("to", "as")
            new = script.name(given := cursor.name())
            # A bare name stays in the table's schema, whichever is in use.
            new = TableName(new.parts[-1:]) if len(given) == 1 and "." not in given[0].text else new
            script.tables.rename((table, new))
        return True

    def _read_move(self, cursor: Cursor) -> bool:
        script, table, word = self._script, self._table, cursor.word
        if word == "exchange" and cursor.seek("with table"):
            other = script.name(cursor.name())
            (moves if script.dialect in ("hive", "spark") else stands_for)(script, other, table)
        elif word in ("append", "replace", "attach") and (
            script.dialect not in POSTGRES or word == "append"
        ):
            if cursor.seek("from"):
                moves(script, script.name(cursor.name()), table)
        elif word in ("switch", "move") and cursor.seek("to table", *["to"] * (word == "switch")):
            moves(script, table, script.name(cursor.name()))
        elif cursor.take("attach partition", "inherit"):
            stands_for(script, table, script.name(cursor.name()))
        else:
            return False
        return True

    def _read_other(self, cursor: Cursor) -> None:
        if cursor.take("modify query"):
            rows = self._script.query(cursor.until())
            self._script.tables.create(self._table, [Write(rows, "defines")], kind="redefine")
        elif cursor.word != "no" and _NAMES_ANOTHER.search(outline_of(cursor.tokens)):
            raise NotUnderstood("this form of ALTER TABLE is not known")
        else:
            self._read_locations(cursor)

    def _read_locations(self, cursor: Cursor) -> None:
        for path in location_in(self._script, cursor.until()):
            moves(self._script, path, self._table)


def _rename_column(script: Script, table: TableName, old: str, new: str) -> None:
    tables = script.tables
    if old.lower() == new.lower():
        return
    if tables.is_temporary(table):
        rows = Select((AllColumns(renamed=((old, new),)),), (Source(tables.read(table)),))
        tables.create(table, [Write(rows, "defines")], is_temporary=True)
    else:
        tables.dropped.append((tables.number(table), old))
        tables.change(Change("rename_column", table, old, new))
