"""Runs through a script's blocks. Every branch, loop and handler is taken to run."""

import re
from collections.abc import Callable

from ..plan import Fault, Relation, Select, Selected, TableName, Value, Write
from ..scripts.cursor import Cursor, items_of
from ..scripts.nodes import Block, Branch, Declaration, Loop, Node, Plain, RoutineText, Unreadable
from ..scripts.tokens import TSQL, Token, Tokens, outline_of, string_in, text_of
from . import altering, creating, statements
from .dynamic import texts_in
from .executing import Executing, one_of
from .flow import rows_alone
from .script import STARTS_A_QUERY, Script
from .statements import CHANGES, assign, column_names, variables_at
from .tables import OF_THE_CATALOG, NotUnderstood
from .variables import FOUND, NOT_CONSTANT

# Statements that start with one of these words move no data.
_MOVES_NO_DATA = re.compile(
    r"analy[sz]e|begin|checkpoint|close|cluster|collect|comment|commit|compute|dbcc|deallocate|deny"
    r"|desc(ribe)?|discard|end|explain|flush|grant|install|invalidate|list|listen|lock|move|msck"
    r"|notify|null|optimize|pragma|reassign|refresh|reindex|release|reset|revoke|rollback|save"
    r"|savepoint|security|show|start|truncate|uncache|unlock|unset|vacuum|attach|detach|waitfor"
    r"|enable|disable|purge|abort|go"
)
_READERS: dict[str, Callable[[Script, Tokens], None]] = {
    **dict.fromkeys([*STARTS_A_QUERY, "(", "pivot", "unpivot"], statements.add_query),
    **dict.fromkeys(CHANGES, statements.add_change),
    **dict.fromkeys(["copy", "export"], statements.add_copy),
    **dict.fromkeys(["load", "bulk"], statements.add_load),
    **dict.fromkeys(["create", "cache"], creating.add_create),
    **dict.fromkeys(["rename", "exchange"], altering.add_rename),
    "unload": statements.add_unload,
    "alter": altering.add_alter,
    "drop": altering.add_drop,
    "use": altering.add_use,
}
_LEAVE_A_LOOP = ("exit", "continue", "leave", "iterate", "break")
_MAY_FAIL = ("raise", "raiserror", "throw", "signal", "resignal", "goto", "assert", "print")
_ONLY_TELLS = ("notice", "warning", "info", "log", "debug")
_RESERVED_BY_ORACLE = frozenset(
    {"begin", "commit", "continue", "end", "exit", "null", "raise", "return", "rollback", "select"}
)
_MOST_ROUNDS = 12


class Procedures:
    """`define` is given each routine that it creates, and `watch` each other statement.

    `returned` are a function's results.
    """

    def __init__(
        self,
        script: Script,
        define: Callable[[RoutineText], None],
        watch: Callable[[Tokens], None] = lambda _: None,
    ) -> None:
        self._script, self._define, self._variables = script, define, script.variables
        self._watch = watch
        self._executing = Executing(script, self.run)
        self._cursors: dict[str, tuple[tuple[str, ...], Tokens]] = {}
        self.returned: list[Relation] = []
        self.out_parameters: list[str] = []
        self._loops = 0

    def run(self, nodes: list[Node]) -> None:
        for node in nodes:
            self._run(node)

    def _run(self, node: Node) -> None:
        script = self._script
        if isinstance(node, Block):
            self.run(node.body)
        elif isinstance(node, Branch):
            self._branch(node)
        elif isinstance(node, Loop):
            self._loop(node)
        elif isinstance(node, Unreadable):
            script.note_fault(
                Fault(node.tokens[0].line if node.tokens else 0, node.reason), node.tokens
            )
        elif isinstance(node, Declaration):
            with script.reading(node.rest):
                self._declare(node)
        else:
            with script.reading(node.tokens):
                if isinstance(node, RoutineText):
                    self._define(node)
                elif node.tokens:
                    self._watch(node.tokens)
                    self._plain(node.tokens)

    def _branch(self, node: Branch) -> None:
        of_catalog = [OF_THE_CATALOG.search(text_of(each).lower()) for each in node.conditions]
        # That is how T-SQL says DROP … IF EXISTS.
        if of_catalog and all(of_catalog) and _only_drops(node.body):
            self.run(node.body)
            return
        with self._script.flow.branch(list(map(self.condition, node.conditions))):
            self.run(node.body)

    def condition(self, tokens: Tokens) -> Relation | None:
        """One that is not understood casts doubt on all that depends on it."""
        script, cursor, own = self._script, Cursor(tokens), list(tokens)
        for cursor.at, token in enumerate(tokens):
            if cursor.sees("update (") and "new" in self._variables:
                own[cursor.at : cursor.at + 2] = token._replace(text="("), Token("word", "new.")
        script.tables.is_in_condition = True
        try:
            with script.reading(tokens):
                return script.evaluate(own)
        finally:
            script.tables.is_in_condition = False
        return script.flow.doubtful(str(script.faults[-1]))

    def _loop(self, node: Loop) -> None:
        script = self._script
        for name in node.variables:
            self._variables.declare(name)
        self._loops += 1
        for _ in script.flow.rounds(_MOST_ROUNDS):
            rows = None
            if node.variables:
                with script.reading(node.over):
                    rows = self._rows_of(_as_list(node.over))
                    self._variables.assign_each(node.variables, rows)
                    self._variables.texts |= dict.fromkeys(node.variables, (NOT_CONSTANT,))
            condition = rows and rows_alone(rows) if node.variables else self.condition(node.over)
            with script.flow.branch([condition]):
                self.run(node.body)
        self._loops -= 1

    def _rows_of(self, tokens: Tokens) -> Relation | None:
        """Read what stands after FOR … IN, OPEN … FOR or RETURN QUERY."""
        cursor = Cursor(tokens)
        inside = cursor.bracketed()
        cursor = Cursor(inside) if inside and cursor.is_at_end else Cursor(tokens)
        if cursor.word == "execute" or cursor.peek().kind == "string":
            cursor.take("execute immediate", "execute")
            return self._executing.dynamic(cursor)
        if cursor.word in CHANGES:
            return self._executing.results_of([Plain(cursor.tokens)])
        if cursor.peek().name.lower() not in self._cursors:
            return self._script.evaluate(cursor.tokens)
        parameters, query = self._cursors[cursor.next().name.lower()]
        for name, given in zip(parameters, items_of(cursor.bracketed()), strict=False):
            self._set([name.lower()], given)
        return self._script.evaluate(query)

    def _declare(self, node: Declaration) -> None:
        script, cursor, [name, *_] = self._script, Cursor(node.rest), node.names
        cursor.take("as")
        if cursor.take("table") and name.startswith("@"):
            listed = filter(creating.is_column, items_of(cursor.bracketed()))
            columns = Select(tuple(Selected(each[0].name) for each in listed))
            script.tables.create(TableName((name,)), [Write(columns, "declares")])
            return
        for each in node.names:
            self._variables.declare(each)
        if cursor.seek("cursor"):
            parameters = column_names(cursor.bracketed())
            if cursor.seek("for", "is"):
                query = cursor.until()
                ending = Cursor(query)
                if ending.seek("for update", "for read"):
                    query = query[: ending.at - 2]
                self._cursors[name] = parameters, query
                # A package's cursors are not all those of each of its routines.
                if script.dialect != "oracle" and not parameters:
                    self._variables.assign(name, self._rows_of([Token("word", name, name)]))
            return
        if cursor.seek("% type"):
            self._read_anchor(node.rest[: cursor.at - 2])
        if cursor.seek(":=", "=", "default", "alias for"):
            given = cursor.until()
            for each in node.names:
                self._set([each], given, adds=True)

    def _read_anchor(self, name: Tokens) -> None:
        """A variable of `orders.total%type` needs that column."""
        name = name[name[0].word == "constant" :]
        if name[2:] and not self._variables.own_name([name[0].name]):
            query = self._script.parse(name[:-2], f"select {name[-1].text} from ")
            self._script.flow.keep(self._script.queries.relation(query))

    def _set(self, names: list[str], given: Tokens, *, adds: bool = False) -> None:
        script, texts = self._script, tuple[str, ...]([NOT_CONSTANT])
        rows: Relation | None
        if len(given) == 1 and given[0].kind in ("string", "number"):
            rows, texts = None, (string_in(given[0], script.dialect),)
        elif given[0].word == "cursor" or (given[0].word == "(" and given[1].word == "execute"):
            rows = self._rows_of(given[2:] if given[0].word == "cursor" else given)
        else:
            rows = script.evaluate(given)
            if any(t.kind == "string" or t.name.lower() in self._variables.texts for t in given):
                node = script.as_query(given)
                texts = (
                    texts_in(node.expressions[0], self._variables) if node.expressions else texts
                )
        self._variables.note_texts(names[0], texts)
        if adds:
            self._variables.assign(names[0], rows, adds=True)
        else:
            assign(script, names, rows, is_query=False)

    def _plain(self, tokens: Tokens) -> None:
        script, cursor, word = self._script, Cursor(tokens), tokens[0].word
        if (word not in _READERS or word in self._variables) and self._assigns(tokens):
            return
        if script.dialect == "oracle" and word not in _RESERVED_BY_ORACLE and _is_a_call(tokens):
            self._executing.bare_call(tokens)
            return
        cursor.at = 1
        if tokens[0].kind == "unclosed":
            script.parse(tokens)
        elif word == "explain" and cursor.take("analyze", "analyse"):
            cursor.take("verbose")
            self._plain(cursor.until())
        elif word == "insert" and script.dialect in TSQL and cursor.reach(("exec", "execute")):
            rows = self._executing.execute(Cursor(tokens[cursor.at :]))
            statements.add_change(script, tokens[: cursor.at], rows or Select())
        elif word == "select" and (call := self._executing.lone_function(tokens)):
            script.results.append(call)
        elif word == "refresh" and cursor.take("materialized view"):
            cursor.take("concurrently")
            script.tables.write(script.name(cursor.name()), Write(Select(), "by_name"))
        elif word in _READERS:
            _READERS[word](script, tokens)
        elif word in ("call", "exec", "execute", "prepare", "gexec"):
            self._executing.execute(Cursor(tokens))
        elif not (self._procedural(word, cursor) or _MOVES_NO_DATA.fullmatch(word)):
            script.parse(tokens)
            raise NotUnderstood("it is no statement that is known")

    def _assigns(self, tokens: Tokens) -> bool:
        """Read `a := 1`, `r.a = 1` or `list(i) := 1`. The variable may be of another package."""
        cursor = Cursor(tokens)
        cursor.take(":")
        name = cursor.name()
        while cursor.bracketed() is not None or cursor.take("["):
            if cursor.peek(-1).word == "[":
                cursor.seek("]")
            if cursor.word == ".":
                cursor.name()
        parts = [each.name.lower() for each in name if each.is_name]
        if not (parts and cursor.take(":=", *["="] * bool(self._variables.own_name(parts)))):
            return False
        own = self._variables.own_name(parts) or tuple(parts[:1])
        self._variables.declare(own[0])
        self._set([".".join(own[:2])], cursor.until(), adds=tokens[len(name)].word in ("(", "["))
        return True

    def _procedural(self, word: str, cursor: Cursor) -> bool:
        """Return whether it is one of the statements that only a routine has."""
        script = self._script
        if word == "set":
            self._set_each(cursor)
        elif word == "let":
            self._declare(Declaration([cursor.next().name.lower()], cursor.until()))
        elif word in ("perform", "do"):
            own = [Token("word", "select", "select", line=cursor.peek().line), *cursor.until()]
            rows = self._executing.lone_function(own) or script.evaluate(own)
            self._variables.note_rows(rows or Select())
        elif word == "open":
            name, start = cursor.peek().name.lower(), cursor.at
            given = cursor.until() if cursor.seek("for") else cursor.tokens[start:]
            self._variables.assign(name, self._rows_of(given))
        elif word == "fetch":
            self._fetch(cursor)
        elif word == "get" and cursor.seek("diagnostics"):
            for item in filter(None, items_of(cursor.until())):
                is_count = item[-1].word == "row_count"
                self._variables.assign(
                    item[0].word, self._variables.rows_of(FOUND) if is_count else None
                )
        elif word in ("return", "pipe"):
            self._return(word, cursor)
        elif word in (*_LEAVE_A_LOOP, *_MAY_FAIL):
            self._jump(word, cursor)
        else:
            return False
        return True

    def _set_each(self, cursor: Cursor) -> None:
        script = self._script
        cursor.take("local", "session", "variable", "var")
        if cursor.take("search_path"):
            cursor.take("to", "=")
            names = [e[0].name.strip("'") for e in items_of(cursor.until()) if e]
            listed = [each.strip() for name in names for each in name.split(",")]
            if own := [
                e for e in listed if e not in ("", "$user", "pg_catalog", "pg_temp", "default")
            ]:
                if "{" in own[0]:
                    raise NotUnderstood("the schema's name is a variable")
                altering.use_schema(script, own[0])
            return
        for item in map(Cursor, items_of(cursor.until())):
            listed_names = Cursor(item.bracketed() or [])
            names = variables_at(script, item if listed_names.is_at_end else listed_names)
            if not names and script.dialect in ("snowflake", "duckdb") and item.peek(1).word == "=":
                names = [f"@{item.next().word}"]
            operator = item.until(("=", ":="))
            if names and item.take("=", ":="):
                # `@a += 1` is `@a = @a + 1`.
                earlier = [item.tokens[0], *operator] if operator else []
                self._set(names, [*earlier, *item.until()])

    def _fetch(self, cursor: Cursor) -> None:
        before = cursor.until(("into", "bulk"))
        name = before[-1].name.lower()
        if name not in self._variables and self._script.calls.is_in_routine:
            raise NotUnderstood("it fetches from a cursor that is declared elsewhere")
        rows = self._variables.rows_of(name)
        if cursor.take("into", "bulk collect into"):
            names = variables_at(self._script, cursor)
            assign(self._script, names, rows)
            self._variables.texts |= dict.fromkeys(names, (NOT_CONSTANT,))
        if rows and self._loops:
            # The loop goes round once for each row.
            self._script.flow.leave(rows_alone(rows))

    def _return(self, word: str, cursor: Cursor) -> None:
        script = self._script
        goes_on = cursor.take("query", "next") or (word == "pipe" and cursor.take("row"))
        cursor.take("table" if cursor.peek(1).word == "(" else "")
        if given := cursor.until():
            is_query = goes_on == "query"
            rows = self._rows_of(given) if is_query else script.evaluate(given, by_position=True)
            if rows and (goes_on or text_of(given).lower() not in ("new", "old")):
                self.returned.append(script.flow.guarded(rows))
        elif goes_on:
            self.returned.append(self.row_of_parameters())
        if not goes_on:
            script.flow.leave()

    def row_of_parameters(self) -> Select:
        values = ((name, self._variables.references((name,))) for name in self.out_parameters)
        return Select(tuple(Selected(name, Value(own, keeps_fields=True)) for name, own in values))

    def _jump(self, word: str, cursor: Cursor) -> None:
        only_tells = word == "print" or cursor.word in _ONLY_TELLS
        given = cursor.until() if word == "assert" or cursor.seek("when") else []
        condition = self.condition(Cursor(given).until((",", "as"))) if given else None
        while not cursor.is_at_end:
            # A message may show the result of a query.
            if cursor.sees("( select"):
                self._script.evaluate(cursor.bracketed() or [])
            else:
                cursor.next()
        if not only_tells:
            self._script.flow.leave(condition)

    def result(self) -> Relation | None:
        return one_of(self.returned)


def _is_a_call(tokens: Tokens) -> bool:
    """In PL/SQL a procedure's name is a statement."""
    cursor = Cursor(tokens)
    name, _ = cursor.name(), cursor.bracketed()
    return bool(name) and name[0].is_name and cursor.is_at_end


def _only_drops(body: list[Node]) -> bool:
    return all(
        _only_drops(each.body)
        if isinstance(each, Block)
        else isinstance(each, Plain) and outline_of(each.tokens[:1]) in ("drop", "print")
        for each in body
    )


def _as_list(over: Tokens) -> Tokens:
    """`reverse 1 .. n by 2` and `array a` become lists of their expressions."""
    cursor = Cursor(over)
    if cursor.word in (*STARTS_A_QUERY, *CHANGES, "execute"):
        return over
    cursor.take("reverse", "array", "indices of", "values of")
    found = []
    while not cursor.is_at_end:
        found += cursor.until(("..", "to", "by"))
        found += [] if cursor.is_at_end else [cursor.next()._replace(text=",", word=",")]
    return found
