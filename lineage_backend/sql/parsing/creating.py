"""CREATE of a table, a view, or whatever else stands for one.

Every engine has options of its own here, so this reads the tokens, and leaves only queries and
names to sqlglot.
"""

import re
from itertools import pairwise

from msgspec.structs import replace

from ..plan import AllColumns, ChangeKind, Select, Selected, Source, TableName, Write
from ..scripts.cursor import Cursor, items_of
from ..scripts.tokens import POSTGRES, Token, Tokens, outline_of, string_in
from .expressions import Expressions, column
from .flow import all_of
from .script import STARTS_A_QUERY, Script
from .statements import column_names
from .tables import NotUnderstood, file_named

CREATE = re.compile(
    r"(?P<how>(create|replace|cache)( \S+){0,14}?) (?P<kind>table|view|stream|synonym|dictionary|"
    r"(?P<other>index|schema|database|role|user|login|sequence|secret|stage|extension|type|domain"
    r"|statistics|format|aggregate|operator|cast|collation|server|wrapper|publication|policy"
    r"|tablespace|warehouse|tag|language|search|trigger|integration|directory|partition))( |$)"
)
_NO_COLUMNS = re.compile(
    r"(constraint|primary key|foreign key|unique|check|exclude|fulltext|spatial|period for|like"
    r"|projection \S+ \(|supplemental|watermark for)( |$)|(key|index)( \S+)?( using \w+)? \( [^0-9]"
    r"|index \S+ (non)?clustered|index .* type "
)
_AFTER_A_QUERY = (
    *("with no data", "with data", "with no schema binding", "with read only"),
    *("with check option", "with cascaded check option", "with local check option"),
)
_MAY_MOVE_DATA = {"select", "table", "from", "into", "call", "like", "on", "to", "for", "using"}
_FOLLOW_RENAMES = (*POSTGRES, "sqlite")
_READ_ELSEWHERE = re.compile(
    r"\b(engine( =)? (mysql|postgresql|merge|url|jdbc|odbc|mongodb|federated|connect)|using jdbc)\b"
)


def add_create(script: Script, tokens: Tokens) -> None:
    cursor, found = Cursor(tokens), CREATE.match(outline_of(tokens[:18]))
    if not found or found["other"]:
        words = {each.word for each in tokens}
        if words & {"clone", "replica"} or (not found and words & _MAY_MOVE_DATA):
            raise NotUnderstood("this form of CREATE is not known")
        return
    cursor.at = len(found[0].split())
    may_exist, how = cursor.take("if not exists"), found["how"].split()
    name = script.name(cursor.name())
    is_temporary = not {"temp", "temporary", "volatile", "cache"}.isdisjoint(how)
    if is_temporary and script.dialect == "oracle":
        # Only its rows are temporary.
        is_temporary = "global" not in how
    if cursor.take("on cluster"):
        cursor.next()
    if found["kind"] in ("table", "view"):
        table = _Table(script, cursor, name, is_temporary, may_exist=bool(may_exist))
        (table.read_view if found["kind"] == "view" else table.read_table)()
    elif found["kind"] == "dictionary":
        _add_dictionary(script, cursor, name)
    elif cursor.take("for"):
        stands_for(script, name, script.name(cursor.name()))
    elif cursor.seek("table", "view", "stage", "clone"):
        rows = all_of(script.tables.read(script.name(cursor.name())))
        script.tables.create(name, [Write(rows, "defines")], kind="redefine")
        script.views[name] = False
    else:
        raise NotUnderstood(f"this form of CREATE {found['kind'].upper()} is not known")


def stands_for(script: Script, name: TableName, other: TableName) -> None:
    """What is written under one name is read under the other, as with a synonym or a partition."""
    moves(script, other, name)
    moves(script, name, other)


def moves(script: Script, source: TableName, target: TableName) -> None:
    script.tables.write(target, Write(all_of(script.tables.read(source)), "by_name"))


def location_in(script: Script, options: Tokens) -> list[TableName]:
    """Return the files that an external table is over."""
    cursor = Cursor(options)
    for cursor.at, token in enumerate(options):
        if token.word in ("location", "external_location", "uris", "path") or (
            token.word in ("s3", "hdfs") and cursor.peek(-1).word in ("=", "engine")
        ):
            cursor.next()
            while cursor.take("=", "[", "("):
                pass
            if cursor.word.startswith("@"):
                return [script.name(cursor.name())]
            paths = []
            while cursor.peek().kind == "string":
                paths.append(file_named(string_in(cursor.next(), script.dialect)))
                cursor.take("," if token.word == "uris" else "")
            if paths:
                return paths
    return []


def add_generated(script: Script, table: TableName, item: Tokens) -> None:
    """Read a column's definition. If the column is generated, it comes from others of its table."""
    cursor = Cursor(item[1:])
    if not cursor.seek(
        "as", *(("materialized", "alias") if script.dialect == "clickhouse" else ())
    ):
        return
    given = cursor.bracketed() if cursor.word == "(" and script.dialect != "tsql" else None
    given = given or cursor.until(("persisted", "comment", "codec", "not", "constraint", "primary"))
    if given and given[0].word not in ("identity", "row"):
        value = Expressions(script.queries).value(
            script.parse(given, "select (", ")").expressions[0].this
        )
        own = Select((Selected(item[0].name, value),), (Source(script.tables.read(table)),))
        script.tables.write(table, Write(own, "by_name"))


def is_column(item: Tokens) -> bool:
    outline = " ".join(each.word or each.text for each in item[:12])
    return bool(item) and item[0].is_name and not _NO_COLUMNS.match(outline)


class _Table:
    def __init__(
        self,
        script: Script,
        cursor: Cursor,
        name: TableName,
        is_temporary: bool,
        *,
        may_exist: bool,
    ) -> None:
        self._script, self._cursor, self._name = script, cursor, name
        self._is_temporary, self._may_exist = is_temporary, may_exist

    def read_view(self) -> None:
        script, cursor = self._script, self._cursor
        # ClickHouse's materialized view may write into another table.
        target = script.name(cursor.name()) if cursor.take("to") else None
        listed, (_, query) = column_names(cursor.bracketed()), self._options_and_query()
        if not query:
            raise NotUnderstood("this form of CREATE VIEW is not known")
        script.tables.is_in_view = not self._is_temporary
        try:
            rows = script.query(query)
        finally:
            script.tables.is_in_view = False
        if script.dialect == "clickhouse":
            listed = ()
        name = self._create([Write(rows, "defines", listed)], "redefine")
        is_bound = "no schema binding" not in outline_of(cursor.tokens[-4:])
        script.views[name] = is_bound and script.dialect in _FOLLOW_RENAMES
        if target:
            moves(script, name, target)

    def read_table(self) -> None:
        script, cursor = self._script, self._cursor
        if cursor.take("partition of"):
            parent = script.name(cursor.name())
            self._create([Write(all_of(script.tables.read(parent)), "defines")])
            moves(script, self._name, parent)
            return
        is_listed = cursor.word == "(" and cursor.peek(1).word not in (*STARTS_A_QUERY, "(")
        items = list(items_of(cursor.bracketed())) if is_listed else []
        (options, query), columns = self._options_and_query(), list(filter(is_column, items))
        if Cursor(options).seek("as") and not query:
            # ClickHouse's word for LIKE.
            options = [t._replace(word="like") if t.word == "as" else t for t in options]
        listed = tuple(each[0].name for each in columns)
        if query:
            listed = () if script.dialect in ("mysql", "clickhouse") else listed
            name = self._create([Write(script.query(query), "defines", listed)])
            for path in location_in(script, options):
                moves(script, name, path)
        elif cursor.tokens[0].word != "cache":
            self._read_columns(
                listed, options, [each for each in items if each[:1] and each[0].word == "like"]
            )
            for each in columns:
                add_generated(script, self._name, each)
            self._read_sources(options)

    def _read_columns(self, listed: tuple[str, ...], options: Tokens, likes: list[Tokens]) -> None:
        script, cursor = self._script, Cursor(options)
        if cursor.seek("partitioned by"):
            listed += tuple(
                e[0].name for e in items_of(cursor.bracketed()) if e[1:] and e[1].is_name
            )
        own = tuple(map(Selected, dict.fromkeys(listed)))
        cursor = Cursor(likes[0] if likes else options)
        copies = cursor.seek("like", "clone", "copy", "inherits")
        if copies == "copy" and cursor.word == "grants":
            copies = ""
        if not copies:
            self._create([Write(Select(own), "declares")])
            return
        names = items_of(cursor.bracketed()) if copies == "inherits" else [cursor.name()]
        parents = list(map(script.name, names))
        sources = tuple(Source(script.tables.read(each)) for each in parents)
        rows = Select((AllColumns(), *own), sources)
        self._create([Write(rows, "like" if copies == "like" else "defines")])
        for parent in parents if copies == "inherits" else ():
            moves(script, self._name, parent)

    def _read_sources(self, options: Tokens) -> None:
        script, cursor, name = self._script, Cursor(options), self._name
        for path in location_in(script, options):
            moves(script, path, name)
        if (
            engine := cursor.seek("distributed (", "buffer (")
            if script.dialect == "clickhouse"
            else ""
        ):
            cursor.at -= 1
            given = list(items_of(cursor.bracketed()))[engine != "buffer (" :]
            stands_for(script, name, _table_of(script, given[0], given[1], name))
        elif cursor.seek("server"):
            cursor.seek("options")
            named = {e[0].word: e[1:] for e in items_of(cursor.bracketed()) if e}
            parts = (named.get(each) for each in ("schema_name", "table_name"))
            remote = tuple(string_in(each[0], script.dialect) for each in parts if each)
            own = remote if "table_name" in named else (*remote, name.parts[-1])
            if not location_in(script, options):
                moves(script, TableName(own, "remote"), name)
        elif _READ_ELSEWHERE.search(outline_of(options)):
            raise NotUnderstood("its rows are those of a table elsewhere")

    def _options_and_query(self) -> tuple[Tokens, Tokens]:
        cursor, start = self._cursor, self._cursor.at
        while cursor.reach(("as", "select")) and cursor.word == "as":
            cursor.next()
            if cursor.word in (*STARTS_A_QUERY, "("):
                break
        if cursor.tokens[start:] and cursor.tokens[start].word == "(" and cursor.is_at_end:
            cursor.at = start
        options, query = cursor.tokens[start : cursor.at], cursor.until()
        if (ending := Cursor(query)).seek(*_AFTER_A_QUERY):
            last_with = max(n for n, each in enumerate(query[: ending.at]) if each.word == "with")
            query = query[:last_with]
        return options, query

    def _create(self, writes: list[Write], kind: ChangeKind = "create") -> TableName:
        script = self._script
        # A table that takes the place of a view leaves nothing of the view's sources.
        kind = "redefine" if self._name in script.views else kind
        kind = "create_if_absent" if self._may_exist else kind
        self._name = script.tables.create(self._name, writes, self._is_temporary, kind)
        script.views.pop(self._name, None)
        return self._name


def _add_dictionary(script: Script, cursor: Cursor, name: TableName) -> None:
    """Read ClickHouse's `(columns) ... SOURCE(CLICKHOUSE(DB 'raw' TABLE 'users'))`."""
    listed = column_names(cursor.bracketed())
    cursor.seek("source")
    source = Cursor(cursor.bracketed() or [])
    is_local, given = source.next().word == "clickhouse", source.bracketed() or []
    named = {a.word: [b] for a, b in pairwise(given)}
    if "query" in named and is_local:
        text = string_in(named["query"][0], script.dialect)
        rows = script.query([Token("word", text)])
    elif "table" in named:
        table = _table_of(script, named.get("db", []), named["table"], name)
        own = script.tables.read(table if is_local else replace(table, kind="remote"))
        rows = Select(tuple(Selected(each, column(each)) for each in listed), (Source(own),))
    else:
        raise NotUnderstood("the source of the dictionary is not read")
    script.tables.create(name, [Write(rows, "defines")], kind="redefine")
    script.views[name] = False


def _table_of(script: Script, database: Tokens, table: Tokens, beside: TableName) -> TableName:
    """With `currentDatabase()` or nothing, it is in the database of the other table."""
    named = string_in(database[0], script.dialect) if len(database) == 1 else ""
    place = (named,) if named else beside.parts[:-1]
    return TableName((*place, string_in(table[0], script.dialect)))
