"""Puts the bodies of routines in the place of their calls, so that a caller does what they do.

A routine's plan is not rewritten. It is nested in the caller's, with new numbers for its tables.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from lineage_backend.core.walk import Path, walk
from .mentions import Mentions, mentions_in
from .outputs import output_of
from .plan import (
    PLANS,
    READS,
    RESULT,
    WRITES,
    Body,
    Callee,
    CallSite,
    Fault,
    Output,
    ParsedSql,
    Routine,
    TableName,
)

DEEPEST = 30
_MOST_STEPS = 3_000_000
_BYTES_A_STEP, _STEPS_A_CALL = 4, 50


class Routines(Protocol):
    """Those that other jobs have created."""

    def called(self, callee: Callee) -> Sequence[Routine]: ...

    def is_outdated(self, routine: Routine) -> bool: ...

    def spend(self, steps: int) -> None:
        """Is told of the work as it goes, and may end it."""


class Linked(NamedTuple):
    """`unknown` are the functions that are no built-ins, and whose bodies are not known.

    `unmatched` are the routines of any kind of which no known body takes so many arguments.
    """

    parsed: ParsedSql
    unknown: frozenset[str] = frozenset()
    unmatched: frozenset[str] = frozenset()


class _TooMany(Exception):
    pass


def linked(parsed: ParsedSql, routines: Routines) -> Linked:
    if not parsed.callees:
        return Linked(parsed)
    linker = _Linker(parsed.routines, routines)
    try:
        whole = linker.link(parsed, ())
        return Linked(whole, frozenset(linker.unknown), frozenset(linker.unmatched))
    except _TooMany:
        fault = Fault(0, "it calls too many routines to follow")
        outputs = tuple(replace(each, doubt=fault.reason) for each in parsed.outputs)
        mentions = linker.mentions_below(parsed)
        return Linked(_with_faults(replace(parsed, outputs=outputs), [fault], mentions))


def is_named_alike(a: Sequence[str], b: Sequence[str]) -> bool:
    ends = zip(reversed(a), reversed(b), strict=False)
    return all(not (x and y) or x.strip('"').lower() == y.strip('"').lower() for x, y in ends)


def that_fit(routines: Sequence[Routine], callee: Callee) -> Sequence[Routine]:
    """Overloads are told apart by the number of their arguments, and not by their types."""
    return [each for each in routines if _fits(each, callee)] or routines


def _fits(routine: Routine, callee: Callee) -> bool:
    return routine.least_arguments <= callee.arguments <= routine.most_arguments


class _Linker:
    def __init__(self, own: Sequence[Routine], routines: Routines) -> None:
        self._all_own, self._routines = own, routines
        self._own: dict[str, list[Routine]] = defaultdict(list)
        for each in own:
            self._own[each.name.word] += [each] if each.body and not each.is_trigger else []
        self.unknown, self.unmatched, self.steps = set[str](), set[str](), 0

    def link(self, parsed: ParsedSql, callers: tuple[Routine, ...]) -> ParsedSql:
        if not parsed.callees:
            return parsed
        if len(callers) >= DEEPEST:
            raise _TooMany
        self._spend(_STEPS_A_CALL * len(parsed.callees))
        found = [self._called(site.callee) for site in parsed.callees]
        bodies = [[*self._bodies(routines, callers)] for routines in found]
        named = {name.word for some in bodies for _, body in some for name in body.tables}
        if parsed.sharing and not named.isdisjoint(parsed.temporary):
            parsed = replace(parsed.sharing, routines=parsed.routines, changes=parsed.changes)
        caller = _Caller(parsed)
        for number, site in enumerate(parsed.callees):
            is_a_call = site.callee.kind not in ("creates", "maybe_built_in")
            if is_a_call and not any(_fits(each, site.callee) for each in found[number]):
                self.unmatched.add(_shown(site.callee))
            if not found[number] and site.callee.kind == "function":
                self.unknown.add(_shown(site.callee))
            elif not found[number] and site.callee.kind in ("procedure", "source"):
                caller.note_unknown(number, site)
            for routine, body in bodies[number]:
                caller.add(number, site, routine, body)
        outputs = []
        for output, steps in caller.outputs():
            self._spend(steps + len(output.plan) // _BYTES_A_STEP)
            outputs.append(output)
        return caller.result(outputs)

    def _bodies(
        self, routines: Sequence[Routine], callers: tuple[Routine, ...]
    ) -> Iterator[tuple[Routine, ParsedSql]]:
        """One round of a recursion is followed, since it may pass on other arguments."""
        has_recurred = len(set(map(id, callers))) < len(callers)
        for routine in routines:
            if routine.body and not (has_recurred and any(each is routine for each in callers)):
                yield routine, self.link(routine.body, (*callers, routine))

    def _called(self, callee: Callee) -> Sequence[Routine]:
        if callee.kind == "creates":
            routine = self._all_own[callee.arguments]
            return [] if self._routines.is_outdated(routine) else [routine]
        alike = self._own.get(callee.name.word, ())
        own = [each for each in alike if is_named_alike(each.name.parts, callee.name.parts)]
        if own and (not callee.is_lasting or any(each.is_temporary for each in own)):
            return that_fit(own, callee)
        return that_fit(self._routines.called(callee) or own, callee)

    def mentions_below(self, parsed: ParsedSql) -> Mentions:
        bodies = [parsed]

        def called_by(callees: list[Callee], _: int) -> dict[Callee, list[Callee]]:
            own = {c: [r.body for r in self._called(c) if r.body] for c in callees}
            bodies.extend(body for some in own.values() for body in some)
            return {c: [s.callee for body in some for s in body.callees] for c, some in own.items()}

        walk((Path(site.callee) for site in parsed.callees), called_by)
        names = {".".join(table.parts) for body in bodies for table in body.tables}
        names.update(name for body in bodies for listed in body.mentions for name in listed)
        return mentions_in(" ; ".join(names))

    def _spend(self, steps: int) -> None:
        self._routines.spend(steps)
        self.steps += steps
        if self.steps > _MOST_STEPS:
            raise _TooMany


class _Caller:
    """Gathers what the routines of one script give it."""

    def __init__(self, parsed: ParsedSql) -> None:
        self._parsed = parsed
        self._numbers = {name: number for number, name in enumerate(parsed.tables)}
        self._shared = {parsed.tables[number].word: number for number in parsed.shared}
        self._passed_through = set(parsed.shared)
        self._given: dict[tuple[int, str], list[Body]] = defaultdict(list)
        self._doubts: dict[tuple[int, str], str] = {}
        self._effects: dict[int, list[tuple[int | None, Output, Body]]] = defaultdict(list)
        self._faults, self._mentions = list[Fault](), list[Mentions]()
        self._calls_unknown = False

    def note_unknown(self, number: int, site: CallSite) -> None:
        kind = "procedure" if site.callee.kind == "procedure" else "function"
        reason = (
            f"it calls a {kind} whose body is not known; load the CREATE of {_shown(site.callee)}"
        )
        self._calls_unknown |= kind == "procedure"
        self._faults.append(fault := Fault(site.line, reason))
        self._doubts[number, RESULT] = str(fault)
        self._mentions.append(Mentions(site.words, site.words))

    def add(self, number: int, site: CallSite, routine: Routine, body: ParsedSql) -> None:
        callee = site.callee
        own = ((n, self._number_of(name, callee)) for n, name in enumerate(body.tables))
        numbers = {n: each for n, each in own if each is not None}
        self._passed_through.update(numbers[n] for n in body.shared if n in numbers)
        positions = {name: position for position, name in routine.out_parameters.items()}
        for output in body.outputs:
            tables = {n: numbers[n] for n in output.tables if n in numbers}
            given = Body(PLANS.decode(output.plan), tables)
            if output.table is not None:
                self._effects[number].append((numbers.get(output.table), output, given))
            elif output.gives != READS:
                for key in {output.gives, positions.get(output.gives, output.gives)}:
                    self._given[number, key].append(given)
                    self._doubts[number, key] = output.doubt
            elif callee.kind in ("procedure", "creates"):
                self._effects[number].append((None, output, given))
        if callee.kind == "creates":
            self._faults += body.faults
        elif body.faults:
            reason = f"it calls {_shown(callee)}, in which {body.faults[0].reason}"
            self._faults.append(Fault(site.line, reason))
        self._calls_unknown |= body.calls_unknown
        if body.faults:
            self._mentions += body.mentions, Mentions(site.words, site.words)

    def _number_of(self, name: TableName, callee: Callee) -> int | None:
        is_bare = len(name.parts) == 1
        if name.kind == "rows" or (is_bare and name.word in callee.rows):
            if callee.table is not None or callee.kind == "creates":
                return callee.table
        elif name.word in self._shared and (is_bare or self._is_shared(name)):
            return self._shared[name.word]
        elif name.word.startswith("#") and callee.kind == "creates":
            return None
        return self._numbers.setdefault(name, len(self._numbers))

    def _is_shared(self, name: TableName) -> bool:
        own = self._parsed.tables[self._shared[name.word]].parts
        return len(own) > 1 and is_named_alike(own, name.parts)

    def outputs(self) -> Iterator[tuple[Output, int]]:
        """Each comes with the steps that it took."""
        for output in self._parsed.outputs:
            if any(key in self._given for key in output.calls):
                new, steps = self._with_bodies(output.table, output, {})
                new = replace(new, declared=output.declared, is_view=output.is_view)
                yield (
                    replace(new, gives=output.gives, follows_renames=output.follows_renames),
                    steps,
                )
            else:
                yield replace(output, doubt=self._doubt_of(output)), 0
        for call in self._parsed.calls:
            [number] = (n for n, gives in call.calls if gives == WRITES)
            kind = self._parsed.callees[number].callee.kind
            for table, output, body in self._effects[number]:
                new, steps = self._with_bodies(table, call, {(number, WRITES): (body,)})
                new = replace(new, is_defined=output.is_defined, doubt=new.doubt or output.doubt)
                yield replace(new, gives=READS, is_routines_own=kind == "creates"), steps

    def _with_bodies(
        self, table: int | None, output: Output, more: dict[tuple[int, str], tuple[Body, ...]]
    ) -> tuple[Output, int]:
        bodies = {key: tuple(self._given[key]) for key in output.calls if key in self._given}
        plan = replace(PLANS.decode(output.plan), bodies=bodies | more)
        new, steps = output_of(table, plan, list(self._numbers))
        return replace(new, doubt=self._doubt_of(output)), steps

    def _doubt_of(self, output: Output) -> str:
        return output.doubt or next(filter(None, map(self._doubts.get, output.calls)), "")

    def result(self, outputs: list[Output]) -> ParsedSql:
        whole = replace(
            self._parsed,
            tables=tuple(self._numbers),
            outputs=tuple(dict.fromkeys(outputs)),
            shared=tuple(sorted(self._passed_through)),
            callees=(),
            calls=(),
            sharing=None,
            calls_unknown=self._calls_unknown,
        )
        return _with_faults(whole, self._faults, Mentions().plus(*self._mentions))


def _with_faults(parsed: ParsedSql, faults: list[Fault], mentions: Mentions) -> ParsedSql:
    every = tuple(sorted({*parsed.faults, *faults}))
    fault = str(every[0]) if every else None
    return replace(parsed, fault=fault, faults=every, mentions=parsed.mentions.plus(mentions))


def _shown(callee: Callee) -> str:
    return ".".join(filter(None, callee.name.parts))
