"""The statements that read or move rows: queries, INSERT and the like, COPY and its kin."""

import re

from sqlglot import exp

from ..plan import Relation, Select, Selected, Source, TableName, Value, Write
from ..scripts.cursor import Cursor, items_of
from ..scripts.tokens import TSQL, Tokens, string_in
from . import changes
from .dynamic import texts_in
from .expressions import column
from .flow import all_of
from .script import Script
from .tables import NotUnderstood, file_named

CHANGES = ("insert", "update", "delete", "merge", "replace", "upsert")
_AFTER_OUTPUT = ("into", "from", "where", "select", "values", "default", "option", "output")
_ASSIGNS = re.compile(r"@\w+ [-+*/]? ?=")


def add_query(script: Script, tokens: Tokens) -> None:
    """A query may put its result into variables, a new table or a file."""
    cursor = Cursor(tokens)
    if cursor.word == "with":
        cursor.until(("select", *CHANGES))
    if cursor.word in CHANGES:
        add_change(script, tokens)
        return
    tokens, names, path = _without_into(script, tokens)
    if script.dialect in TSQL and not names:
        tokens, names = _without_assignments(tokens)
    node = script.parse(tokens)
    if isinstance(node, exp.Insert | exp.MultitableInserts):
        script.change(node)
        return
    first, rows = _first_select(node), script.queries.relation(node)
    if path:
        script.tables.write(file_named(path), Write(rows, "defines"))
    elif into := first.args.get("into"):
        name, is_temporary = script.tables.name_of(into.this), into.args.get("temporary")
        if is_temporary and script.dialect in TSQL:
            name = TableName((f"#{into.this.name}",))
        script.tables.create(name, [Write(rows, "defines")], bool(is_temporary))
    elif names:
        for variable, each in zip(names, first.expressions, strict=False):
            script.variables.note_texts(variable, texts_in(each, script.variables))
        assign(script, names, script.flow.keep(rows))
    else:
        script.results.append(script.flow.guarded(rows))
        # MySQL's `@a := x` may stand anywhere in a query.
        for each in node.find_all(exp.PropertyEQ) if script.dialect == "mysql" else ():
            script.variables.assign(f"@{each.this.name.lower()}", rows, adds=True)


def assign(
    script: Script, names: list[str], rows: Relation | None, *, is_query: bool = True
) -> None:
    """A trigger that sets a field of NEW writes that column of its table."""
    script.variables.assign_each(names, rows)
    if rows and is_query:
        script.variables.note_rows(rows)
    for name in names:
        record, _, field = name.partition(".")
        if record == "new" and field and script.calls.is_in_routine:
            script.variables.assign_each([n if n != name else "@new" for n in names], rows)
            value = Value(script.variables.references(("@new",)), keeps_fields=True)
            own = Select((Selected(field, value),))
            script.tables.write(TableName((record,), "rows"), Write(own, "by_name"))


def variables_at(script: Script, cursor: Cursor) -> list[str]:
    """Take the list after INTO, unless it names something other than variables."""
    start, names = cursor.at, list[str]()
    cursor.take("strict")
    while not names or cursor.take(","):
        cursor.take(":")
        parts = [each.name.lower() for each in cursor.name() if each.word != "."]
        if not (own := parts and script.variables.own_name(parts)):
            cursor.at = start
            return []
        names.append(".".join(own[:2]))
        if script.dialect == "oracle":
            cursor.bracketed()
    return names


def _without_into(script: Script, tokens: Tokens) -> tuple[Tokens, list[str], str]:
    cursor = Cursor(tokens)
    if script.dialect in TSQL or not (into := cursor.seek("bulk collect into", "into")):
        return tokens, [], ""
    start = cursor.at - len(into.split())
    if cursor.take("outfile", "dumpfile"):
        path = string_in(cursor.next(), script.dialect)
        cursor.until(("from",))
        return [*tokens[:start], *tokens[cursor.at :]], [], path
    names = variables_at(script, cursor)
    return [*tokens[:start], *tokens[cursor.at :]] if names else tokens, names, ""


def _without_assignments(tokens: Tokens) -> tuple[Tokens, list[str]]:
    """`select @a = x, @b += y` becomes `select x, @b + y`."""
    cursor, kept, names = Cursor(tokens), list(tokens), list[str]()
    cursor.seek("select")
    while not cursor.is_at_end and cursor.word != "from":
        ahead = [cursor.peek(n).word for n in range(3)]
        if _ASSIGNS.match(" ".join(ahead)):
            names.append(ahead[0])
            for n in (0, 1) if ahead[1] == "=" else (2,):
                kept[cursor.at + n] = kept[cursor.at + n]._replace(text="", word="")
            cursor.until((",", "from"))
        elif cursor.bracketed() is None:
            cursor.next()
    return kept, names


def _first_select(node: exp.Expr) -> exp.Expr:
    while isinstance(node, exp.SetOperation | exp.Subquery):
        node = node.this
    return node


def add_change(script: Script, tokens: Tokens, rows: Relation | None = None) -> None:
    """`rows` stand in for the query of an INSERT."""
    tokens, cursor = list(tokens), Cursor(tokens)
    if cursor.word in ("replace", "upsert"):
        tokens[0] = tokens[0]._replace(text="insert")
    cursor = Cursor(tokens)
    if script.dialect == "oracle" and cursor.seek("values") and cursor.peek().is_name:
        # A whole record, as in `values r` and `values rows(i)`.
        rows, tokens = (
            script.evaluate([cursor.peek()], by_position=True) or Select(),
            tokens[: cursor.at - 1],
        )
    cursor, listed, names, table = Cursor(tokens), None, list[str](), None
    if cursor.seek("output" if script.dialect in TSQL else "returning"):
        start, given = cursor.at - 1, cursor.until((*_AFTER_OUTPUT, "bulk"))
        if cursor.take("into", "bulk collect into"):
            names = [] if script.dialect in TSQL else variables_at(script, cursor)
            table = None if names else (cursor.name(), cursor.bracketed())
        tokens[start : cursor.at] = []
        listed = script.parse(given, "select ").expressions
    node = script.parse(tokens, after=" select 1" if rows else "")
    returned = script.change(node, listed, rows)
    if table:
        write = Write(returned, "by_position", column_names(table[1]))
        script.tables.write(script.name(table[0]), write)
    elif names:
        assign(script, names, script.flow.keep(returned))
    elif listed and script.calls.is_in_routine:
        script.results.append(returned)
    elif listed:
        script.flow.keep(returned, whole=True)


def column_names(listed: Tokens | None) -> tuple[str, ...]:
    return tuple(each[0].name for each in items_of(listed) if each and each[0].is_name)


def add_load(script: Script, tokens: Tokens) -> None:
    """Read BULK INSERT and MySQL's LOAD DATA, whose files have no names for their columns."""
    cursor = Cursor(tokens)
    if cursor.take("bulk insert") or (cursor.seek("infile") and cursor.seek("into table")):
        name = cursor.name()
    elif cursor.take("load data"):
        add_copy(script, tokens)
        return
    else:
        return
    if not (path := next((each for each in tokens if each.kind == "string"), None)):
        raise NotUnderstood("a file's name is a variable")
    rows = script.tables.read(file_named(string_in(path, script.dialect)))
    script.tables.write(script.name(name), Write(all_of(rows), "by_name"))


def add_unload(script: Script, tokens: Tokens) -> None:
    cursor = Cursor(tokens[1:])
    if not ((given := cursor.bracketed()) and cursor.take("to")):
        raise NotUnderstood("this form of UNLOAD is not known")
    if given[0].kind == "string":
        given = [given[0]._replace(text=string_in(given[0], script.dialect))]
    path = string_in(cursor.next(), script.dialect)
    script.tables.write(file_named(path), Write(script.query(given), "defines"))


def add_copy(script: Script, tokens: Tokens) -> None:
    """A file's columns are called as the table's are."""
    cursor = Cursor(tokens)
    if cursor.seek("from", "to") and cursor.take("program"):
        tokens = [*tokens[: cursor.at - 1], tokens[cursor.at - 1]._replace(text="stdin")]
    node = script.parse(tokens)
    if isinstance(node, exp.Export):
        options = node.args["options"].expressions
        uris = [each.args["value"] for each in options if each.name.lower() == "uri"]
        sources, targets = [node.this], uris
    elif isinstance(node, exp.LoadData):
        given = node.args.get("inpath") or node.args["files"].find(exp.Array)
        sources, targets = given.expressions or [given], [node.this]
    elif node.args.get("kind"):
        sources, targets = node.args["files"], [node.this]
    else:
        sources, targets = [node.this], node.args["files"]
    for source in (each for each in sources if not isinstance(each, exp.Identifier)):
        rows = _copied(script, source, targets[0])
        for target in targets:
            if isinstance(target, exp.Identifier):
                script.results.append(rows)
            elif (name := script.tables.name_of(target)).kind != "table":
                script.tables.write(name, Write(rows, "defines"))
            elif isinstance(source, exp.Query):
                listed = changes.column_names_in(target)
                script.tables.write(name, Write(rows, "by_position", listed))
            else:
                script.tables.write(name, Write(rows, "by_name"))


def _copied(script: Script, source: exp.Expr, target: exp.Expr) -> Select:
    if isinstance(source, exp.Query):
        return all_of(script.queries.relation(source))
    rows = script.tables.read(script.tables.name_of(source))
    listed = changes.column_names_in(source) or changes.column_names_in(target)
    selected = tuple(Selected(name, column(name)) for name in listed)
    return Select(selected, (Source(rows),)) if listed else all_of(rows)
