"""Matches the tables in a run's SQL with datasets, which gives its table edges."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec import msgpack
from msgspec.structs import replace

from lineage_backend.naming.names import DatasetName
from lineage_backend.naming.rules import Rules
from lineage_backend.naming.tables import folded_parts, name_parts
from lineage_backend.openlineage.facets import ChartFacts
from lineage_backend.sql.linking import linked
from lineage_backend.sql.mentions import Mentions, is_among, mentions_in
from lineage_backend.sql.plan import PARSED, PLANS, READS, RESULT, Fault, Output, ParsedSql
from .definitions import RoutineKey
from .order import merged_by_key
from .run_sql import AsItRan, OutputSql, PairQuery, RunQuery, RunSql, not_understood
from .sql_links import LinkedRoutines, Links, Setting
from .sql_names import EventTables, SqlNames
from .table_history import Alteration

_UNPLACED = Fault(0, "nothing says which database its tables are in")
_NO_CHART = ChartFacts("")
_CREATES = ("create", "create_if_absent", "redefine")


def run_sql(
    queries: Iterable[RunQuery],
    inputs: frozenset[DatasetName],
    outputs: frozenset[DatasetName],
    other_names: Mapping[DatasetName, Iterable[DatasetName]],
    rules: Rules,
    setting: Setting,
) -> RunSql:
    sides = EventTables(inputs, other_names), EventTables(outputs, other_names)
    ordered = sorted(queries, key=lambda each: each.parsed)

    def read(links: Links) -> RunSql:
        reading = _Reading(*sides, rules, links)
        for query in ordered:
            reading.add(PARSED.decode(query.parsed), query)
        return reading.result()

    now = read(links := Links(setting))
    if not links.has_changed or setting.until <= setting.time:
        return now
    then = read(Links(setting._replace(until=setting.time)))
    return replace(
        now,
        as_it_ran=AsItRan(then.reads, frozenset(then.outputs), then.written),
        follows=now.follows | then.follows,
        unlisted=now.unlisted | then.unlisted,
        claimable=now.claimable | then.claimable,
    )


class _Reading:
    def __init__(
        self, inputs: EventTables, outputs: EventTables, rules: Rules, links: Links
    ) -> None:
        self._inputs, self._outputs, self._rules, self._links = inputs, outputs, rules, links
        self._listed = {*inputs.datasets, *outputs.datasets}
        self._written: list[tuple[DatasetName, OutputSql]] = []
        self._reads, self._others = set[DatasetName](), set[PairQuery]()
        self._declared: dict[DatasetName, tuple[str, ...]] = {}
        self._temporary: set[str] = set()
        self._faults: list[Fault] = []
        self._is_from_engine, self._mentions = False, Mentions()
        self._namespace: str | None = None
        self._is_view: dict[DatasetName, bool] = {}
        self._in_doubt, self._shared = set[DatasetName](), set[DatasetName]()
        self._unknown, self._unmatched = set[str](), set[str]()
        self._routines: dict[RoutineKey, bytes] = {}
        self._by_the_run, self._by_calls = set[DatasetName](), set[DatasetName]()
        self._alterations, self._is_logged, self._chart = _Alterations(), False, _NO_CHART

    def add(self, parsed: ParsedSql, query: RunQuery) -> None:
        names = SqlNames(
            self._inputs, self._outputs, query.defaults, query.is_from_engine, self._rules
        )
        parsed, self._is_from_engine = self._linked(parsed, names, query), query.is_from_engine
        self._is_logged, self._chart = query.empties is not None, query.chart or _NO_CHART
        for dashboard in self._outputs.datasets if query.chart else ():
            self._alterations.redefine(dashboard)
        if self._chart.doubt:
            self._faults.append(Fault(0, self._chart.doubt))
        self._faults += parsed.faults or ([Fault(0, parsed.fault)] if parsed.fault else [])
        self._temporary.update(() if parsed.shared else parsed.temporary)
        self._mentions = self._mentions.plus(parsed.mentions)
        is_local = query.defaults and all(each.kind != "remote" for each in parsed.tables)
        self._namespace = (
            self._rules.namespace(query.defaults.namespace) if query.defaults and is_local else None
        )
        # A script's last SELECT is what a job with one output has put there.
        results = [each for each in parsed.outputs if each.table is None and each.gives == RESULT]
        is_copied = len(self._outputs.datasets) == 1 and all(
            o.table is None for o in parsed.outputs
        )
        for output in parsed.outputs:
            target = None
            if output.table is not None:
                target = self._target(parsed, output, names)
            elif is_copied and results and output is results[-1]:
                [target] = self._outputs.datasets
            if target and output.table in parsed.shared:
                self._shared.add(target)
            self._add_output(parsed, output, target, names)
            if target and _replaces_rows(parsed, output, query, names):
                self._alterations.of_tables[target].append(Alteration(0, "replace_rows"))
        # An engine reports its own DDL, and dbt's comes in no order.
        if not (query.is_from_engine or query.is_of_child):
            self._alterations.add(parsed, names, has_run=not query.may_not_have_run)

    def _linked(self, parsed: ParsedSql, names: SqlNames, query: RunQuery) -> ParsedSql:
        if not (parsed.callees or parsed.routines):
            return parsed
        routines = LinkedRoutines(self._links, names, parsed)
        parsed, unknown, unmatched = linked(parsed, routines)
        self._unknown |= unknown
        self._unmatched |= unmatched
        has_run = not query.may_not_have_run
        self._routines |= {key: body for key, body in routines.given.items() if body or has_run}
        return parsed

    def _note_unplaced(self, parsed: ParsedSql, output: Output) -> None:
        """An engine's other names are its views. All the statement's tables are then in doubt."""

        def spelled(numbers: Iterable[int | None]) -> tuple[str, ...]:
            tables = (parsed.tables[number] for number in numbers if number is not None)
            return mentions_in(" ; ".join(".".join(table.parts) for table in tables)).read

        if not self._is_from_engine:
            self._faults += [] if _UNPLACED in self._faults else [_UNPLACED]
            unplaced = Mentions(spelled(output.tables), spelled([output.table]))
            self._mentions = self._mentions.plus(unplaced)

    def _target(self, parsed: ParsedSql, output: Output, names: SqlNames) -> DatasetName | None:
        assert output.table is not None
        if (found := names.written(parsed.tables[output.table])) is None:
            self._note_unplaced(parsed, output)
        if found is None or found.ignored_by:
            return None
        return found.dataset if found.dataset in self._listed or not self._is_from_engine else None

    def _add_output(
        self,
        parsed: ParsedSql,
        output: Output,
        target: DatasetName | None,
        names: SqlNames,
    ) -> None:
        tables, is_whole = self._tables(parsed, output, target, names)
        plan, setting = output.plan, self._links.setting
        if output.follows_renames:
            plan, tables = self._as_renamed(parsed, output, tables)
        sources = {tables[number] for number in output.sources if number in tables}
        values = {tables[number] for number in output.value_sources if number in tables}
        # A table that is read only to find which of its rows to write is not its own source.
        if target and target in tables.values() and target in self._inputs.datasets:
            sources |= {target}
        elif target and target not in values:
            sources -= {target}
        elif target and not sources:
            sources = {target}
        doubt = not_understood(output.doubt) if output.doubt else self._chart.doubt
        # A producer that names a table may know that the procedure writes it.
        is_open = parsed.calls_unknown and target in self._listed
        if parsed.fault and target and (is_open or _may_write(parsed.mentions, output, target)):
            doubt = doubt or not_understood(parsed.fault)
        if target and doubt:
            self._in_doubt.add(target)
        if target and not output.is_routines_own:
            self._by_the_run.add(target)
        if target and output.gives == READS and not output.is_routines_own:
            self._by_calls.add(target)
        if self._is_from_engine and output.table is None and target:
            doubt = doubt or "its SQL may be only a part of what the job does"
        unlisted = tuple(sorted(sources - self._listed))
        is_filled = not (setting.is_run or output.is_defined or output.declared)
        query = PairQuery(
            *(plan, (*tables.items(),), doubt, self._is_from_engine, unlisted),
            outlasts_drops=output.is_routines_own or (is_filled and not self._is_logged),
            is_logged=self._is_logged,
            chart=self._chart.title,
        )
        is_defined = output.is_defined and is_whole and not doubt
        self._reads |= sources if target and sources else set(tables.values())
        if target and output.table is not None and (output.is_defined or output.declared):
            self._is_view[target] = output.is_view
        if target and output.declared:
            self._declared[target] = output.declared
        if target and (sources or is_defined):
            self._written.append(
                (target, OutputSql(frozenset(sources), frozenset([query]), is_defined))
            )
            return
        self._others.add(query)
        if target:
            self._written.append((target, OutputSql(frozenset(), frozenset(), False)))

    def _as_renamed(
        self, parsed: ParsedSql, view: Output, tables: dict[int, DatasetName]
    ) -> tuple[bytes, dict[int, DatasetName]]:
        own = (n for n, each in enumerate(parsed.changes) if each.table == view.table)
        since = self._links.setting.time, max(own, default=0)
        now = {number: self._links.as_renamed(name, since) for number, name in tables.items()}
        plan, earlier = view.plan, {number: each for number, (_, each) in now.items() if each}
        if earlier:
            plan = msgpack.encode(replace(PLANS.decode(plan), earlier_names=earlier))
        return plan, {number: name for number, (name, _) in now.items()}

    def _tables(
        self, parsed: ParsedSql, output: Output, target: DatasetName | None, names: SqlNames
    ) -> tuple[dict[int, DatasetName], bool]:
        """Return the datasets by number, and whether every table is among them."""
        found, is_placed = {}, True
        for number in output.tables:
            name = parsed.tables[number]
            is_own = name.kind == "target"
            meant = (
                names.written(name) if is_own else names.read(name, target, output.table is None)
            )
            is_placed = is_placed and meant is not None
            # Only the tool that is building a table reads it under that name.
            if meant and not (meant.ignored_by or meant.is_build_name):
                found[number] = meant.dataset
        if not is_placed:
            self._note_unplaced(parsed, output)
        if self._is_from_engine and not set(self._inputs.datasets) <= {*found.values()}:
            # The other names are views, over the inputs that are left.
            found = {number: each for number, each in found.items() if each in self._listed}
        return found, len(found) == len(output.tables)

    def result(self) -> RunSql:
        outputs = merged_by_key(self._written, OutputSql.plus)
        named = self._reads | outputs.keys()
        unlisted, others = frozenset(named - self._listed), self._listed - named
        setting, dropped = (
            self._links.setting,
            self._alterations.dropped(self._mentions, self._by_calls),
        )
        created = () if setting.is_run else self._alterations.created
        # A file's CREATE is no write, so it counts only where it must undo a DROP.
        brought_back = (
            n for n in created if self._rules.may_be_claimed(n) or self._links.facts(n).was_dropped
        )
        unlisted |= self._alterations.of_tables.keys() - self._listed
        return RunSql(
            faults=tuple(self._faults),
            in_doubt=frozenset(self._in_doubt),
            unknown_functions=frozenset(self._unknown),
            unmatched_calls=frozenset(self._unmatched),
            routines=self._routines,
            of_routines=frozenset(outputs.keys() - self._by_the_run),
            alterations={name: tuple(each) for name, each in self._alterations.of_tables.items()},
            dropped=dropped,
            brought_back=frozenset(brought_back),
            follows=frozenset(self._links.follows),
            outputs=outputs,
            reads=frozenset(self._reads),
            other_queries=frozenset(self._others),
            declared=self._declared,
            unlisted=unlisted,
            claimable=frozenset(filter(self._rules.may_be_claimed, unlisted)),
            passed_through=frozenset(
                n
                for n in unlisted
                if n in self._shared or self._rules.resolved(n).passed_through_by
            ),
            temporary=frozenset(filter(self._is_temporary, others if self._temporary else ())),
            fault=str(self._faults[0]) if self._faults else None,
            is_from_engine=self._is_from_engine,
            mentions=self._mentions,
            namespace=self._namespace,
            is_view=self._is_view,
        )

    def _is_temporary(self, dataset: DatasetName) -> bool:
        return folded_parts(dataset)[-1] in self._temporary


class _Alterations:
    """The DDL of a run, by dataset."""

    def __init__(self) -> None:
        self.of_tables: dict[DatasetName, list[Alteration]] = defaultdict(list)
        self._exists: dict[DatasetName, bool] = {}

    def add(self, parsed: ParsedSql, names: SqlNames, *, has_run: bool) -> None:
        def whole(number: int) -> DatasetName | None:
            """What is done to a shard, or under a name that is only for building, is not."""
            found = names.written(parsed.tables[number]) if number >= 0 else None
            is_whole = found and not (found.is_part or found.is_build_name or found.ignored_by)
            return found.dataset if found and is_whole else None

        for position, change in enumerate(parsed.changes):
            takes_away = change.kind.startswith(("drop", "rename"))
            if not (table := whole(change.table)) or (takes_away and not has_run):
                continue
            if change.kind == "rename" and not whole(change.new_table):
                continue
            own = change.kind, change.column, change.new_column, whole(change.new_table)
            self.of_tables[table].append(Alteration(position, *own))
            if not change.column:
                self._exists[table] = change.kind in _CREATES

    def redefine(self, dashboard: DatasetName) -> None:
        """The charts that come with one time are all that it has from then on."""
        self.of_tables[dashboard].append(Alteration(0, "redefine"))
        self._exists[dashboard] = True

    @property
    def created(self) -> list[DatasetName]:
        return [name for name, exists in self._exists.items() if exists]

    def dropped(self, unread: Mentions, written: set[DatasetName]) -> frozenset[DatasetName]:
        """A routine, or a statement that is not understood, may have created the table again."""
        gone = (name for name, exists in self._exists.items() if not exists)
        return frozenset(
            n for n in gone if not is_among(name_parts(n), unread.written) and n not in written
        )


def _replaces_rows(parsed: ParsedSql, output: Output, query: RunQuery, names: SqlNames) -> bool:
    """Tell whether a query from a log has left none of the rows that the table had."""
    if query.empties is None or output.table is None or output.is_routines_own or parsed.fault:
        return False
    name = parsed.tables[output.table]
    may_have_stayed = any(
        (each.kind, each.table) == ("create_if_absent", output.table) for each in parsed.changes
    )
    is_whole = (found := names.written(name)) is not None and not found.is_part
    return is_whole and (name.word in query.empties or (output.is_defined and not may_have_stayed))


def _may_write(unread: Mentions, output: Output, target: DatasetName) -> bool:
    """Where a SELECT is taken to fill the output, any other statement may have a part in that."""
    return output.table is None or is_among(name_parts(target), unread.written)
