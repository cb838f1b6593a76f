"""Reads the effects of a script's statements.

>>> [e.kind for e in effects_of(EffectsQuestion("alter table t add c int not null", ""))]
['required']
"""

import re
from collections.abc import Iterator

from ..effects import Effect, EffectsQuestion
from ..plan import TableName
from ..scripts.blocks import Blocks
from ..scripts.cursor import Cursor, items_of
from ..scripts.nodes import RoutineText
from ..scripts.routines import KINDS
from ..scripts.scanning import scan
from ..scripts.tokens import TSQL, Tokens, outline_of, text_of
from .altering import NO_COLUMNS, OF_A_TABLE, altered_name
from .creating import CREATE, is_column
from .procedures import Procedures
from .script import Script

_AFTER_A_TYPE = frozenset(
    {"not", "null", "default", "using", "collate", "primary", "unique", "references", "check"}
    | {"constraint", "comment", "first", "after", "auto_increment", "identity", "generated", "as"}
    | {"options", "codec", "encode", "character", "charset", "on", "with", "without"}
)
# After ALTER or MODIFY and a name, these start no type.
_NO_TYPES = _AFTER_A_TYPE - {"character"} | {"set", "unset", "drop", "add", "reset", "restart", ""}
_OF_NO_COLUMN = NO_COLUMNS | {"query", "ttl", "order", "sample", "setting", "comment", "sortkey"}
_FILLS_ITSELF = re.compile(
    r"\b(default|identity|generated|auto_?increment|\w*serial\d?|as|rowversion|materialized)\b"
)
_KEYS = ("constraint", "primary", "unique", "index", "key")
_SCHEMAS = ("schema", "database", "catalog", "namespace")
# No query names these, or else their DROP is part of the plan.
_NOT_IN_QUESTION = {"index", "statistics", "policy", "prepare", "temp", "temporary"}
_NOT_IN_QUESTION |= KINDS.keys() - {"package"}
_OBJECTS = ("all tables in schema", "table", "view", "sequence", "type", "object ::", *_SCHEMAS)


def effects_of(asked: EffectsQuestion) -> list[Effect]:
    script, found = Script(asked.dialect), list[Effect]()

    def note_routine(routine: RoutineText) -> None:
        found.append(Effect("creates", _plain_name(routine.name)))

    procedures = Procedures(script, note_routine, lambda own: found.extend(_effects(script, own)))
    procedures.run([node for node, _ in Blocks(scan(asked.text, asked.dialect), asked.dialect)])
    return [each for each in found if not script.tables.is_temporary(each.name)]


def _effects(script: Script, tokens: Tokens) -> Iterator[Effect]:
    cursor, verb = Cursor(tokens[1:]), tokens[0].word
    if verb == "create":
        yield from _created(script, tokens)
    elif verb == "truncate":
        cursor.take("table")
        for each in map(Cursor, items_of(cursor.until())):
            each.take("if exists", "only")
            yield Effect("rows", script.name(each.name()), "it is truncated")
    elif verb in ("revoke", "deny"):
        cursor.seek("on")
        cursor.take(*_OBJECTS, *KINDS)
        yield Effect("unjudged", _plain_name(cursor.name()), "it takes away rights")
    elif verb in ("alter", "drop") and (found := OF_A_TABLE.match(outline_of(tokens[:6]))):
        if verb == "alter" and found[3] == "table":
            yield from _altered(script, Cursor(tokens[len(found[0].split()) :]))
    elif verb == "drop" or (
        verb == "alter" and Cursor(tokens).seek("rename", "set schema", "swap")
    ):
        yield from _taken_away(script, verb, cursor)


def _taken_away(script: Script, verb: str, cursor: Cursor) -> Iterator[Effect]:
    if (kind := cursor.next().word) in ("index", "policy") or (
        verb == "drop" and kind in _NOT_IN_QUESTION
    ):
        return
    cursor.take("if exists")
    for each in map(Cursor, items_of(cursor.until())):
        name = _plain_name(each.name())
        said = f"it {'drops' if verb == 'drop' else 'renames'} the {kind} {'.'.join(name.parts)}"
        if kind in _SCHEMAS:
            is_short = kind == "schema" and not name.parts[1:]
            database = script.tables.default[:-1] if is_short else ()
            yield Effect("drops_schema", TableName((*database, *name.parts)), said)
        else:
            # CASCADE takes along what creating it again does not bring back.
            yield Effect("unjudged", TableName(("",)) if each.seek("cascade") else name, said)


def _created(script: Script, tokens: Tokens) -> Iterator[Effect]:
    if not (found := CREATE.match(outline_of(tokens[:18]))):
        return
    cursor = Cursor(tokens[len(found[0].split()) :])
    cursor.take("if not exists")
    yield Effect("creates", _plain_name(name := cursor.name()))
    if found["kind"] == "table" and cursor.peek(1).word not in ("select", "with", "("):
        for item in filter(is_column, items_of(cursor.bracketed())):
            yield from _defined(script.name(name), item[0].name, item[1:], is_declared=True)


def _altered(script: Script, cursor: Cursor) -> Iterator[Effect]:
    table, verb = script.name(altered_name(cursor)), ""
    for action in map(Cursor, items_of(cursor.until())):
        # T-SQL and Snowflake say the verb only once.
        before = verb if script.dialect in (*TSQL, "snowflake") else ""
        verb = (
            action.take("add", "drop", "alter", "modify", "change", "truncate", "detach") or before
        )
        if switch := action.take("enable", "disable", "force", "no force"):
            yield Effect("rows", table, f"{switch} {text_of(action.until())}")
        is_named = action.take("column", "columns")
        action.take("if not exists", "if exists")
        if verb in ("drop", "truncate", "detach") and not is_named:
            if action.word in _KEYS:
                yield Effect("drops_key", table)
            elif action.word in ("partition", "subpartition", "part"):
                yield Effect("rows", table, "it loses a partition")
        elif verb in ("add", "alter", "modify", "change") and (
            is_named or action.word not in _OF_NO_COLUMN
        ):
            listed = action.bracketed()
            for item in filter(is_column, items_of(listed) if listed else [action.until()]):
                yield from _of_a_column(table, verb, item[verb == "change" :])


def _of_a_column(table: TableName, verb: str, item: Tokens) -> Iterator[Effect]:
    name, cursor = item[0].name, Cursor(item[1:])
    if verb == "add":
        yield from (each for each in _defined(table, name, item[1:]) if each.kind != "type")
    elif cursor.take("set data type", "type") or cursor.word not in _NO_TYPES:
        yield from _defined(table, name, cursor.until())
    elif cursor.take("set not null", "not null", "drop default", "drop identity"):
        yield Effect("required", table, column=name)
    elif cursor.take("set default", "default"):
        yield Effect("rows", table, f"{name} gets the default {text_of(cursor.until())}")


def _defined(
    table: TableName, column: str, rest: Tokens, *, is_declared: bool = False
) -> Iterator[Effect]:
    """`rest` is a type and its constraints."""
    cursor = Cursor(rest)
    cursor.next()
    cursor.until(_AFTER_A_TYPE)
    cursor.take("with time zone", "without time zone", "with local time zone")
    if rest:
        yield Effect("type", table, text_of(rest[: cursor.at]), column, is_declared)
    if cursor.seek("not null", "primary key") and not _FILLS_ITSELF.search(outline_of(rest)):
        yield Effect("required", table, "", column, is_declared)


def _plain_name(tokens: Tokens) -> TableName:
    return TableName(tuple("".join(each.name for each in tokens).lower().split(".")))
