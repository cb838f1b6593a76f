"""Joins the statements of one session that make sense only together.

A temporary table belongs to its session, so a statement that uses one is sent with those that
filled it. A table that is built and then swapped in, or emptied and then filled, is one script too.
"""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from .steps import Step

_MOST_HELD = 200


class Ran(NamedTuple):
    """`texts` are the ids of its statements. `since` is as in a LoggedQuery."""

    texts: tuple[int, ...]
    time: int
    user: str
    database: str
    schema: str
    job: str
    times: int
    since: int | None
    only_reads: bool = False


class _Held(NamedTuple):
    ran: Ran
    step: Step


class Session:
    """Is given the statements in their order."""

    def __init__(self) -> None:
        self._database = self._schema = ""
        self._temporary: dict[str, tuple[int, ...]] = {}
        self._held: deque[_Held] = deque()

    def add(self, ran: Ran, step: Step) -> Iterator[Ran]:
        if step.kind == "database":
            self._database, _, self._schema = step.target.partition(".")
        elif step.kind == "schema":
            database, _, self._schema = step.target.rpartition(".")
            self._database = database or self._database
        elif step.kind == "drop" and step.target in self._temporary:
            del self._temporary[step.target]
        elif step.kind != "nothing":
            yield from self._with_its_session(ran, step)

    def end(self) -> Iterator[Ran]:
        return (each.ran for each in self._held)

    def _with_its_session(self, ran: Ran, step: Step) -> Iterator[Ran]:
        if self._database or self._schema:
            # Some logs keep the database of the login, whatever the session has used since.
            database, schema = self._database or ran.database, ran.schema or self._schema
            ran = ran._replace(database=database, schema=schema)
        if self._temporary:
            own = {step.target} if step.kind == "temporary" else set()
            used = sorted((step.words & self._temporary.keys()) - own)
            ran = _after([self._temporary[each] for each in used], ran)
        if is_temporary := step.kind == "temporary" or step.target in self._temporary:
            self._temporary[step.target] = ran.texts
        if step.kind == "read" or (is_temporary and step.is_alone):
            yield ran._replace(only_reads=True)
            return
        self._hold(ran, step)
        if len(self._held) > _MOST_HELD:
            yield self._held.popleft().ran

    def _hold(self, ran: Ran, step: Step) -> None:
        if parts := self._parts_before(step):
            for each in parts:
                self._held.remove(each)
            ran = _after([each.ran.texts for each in parts], ran)
            swaps = [e.words for e in (step, *(p.step for p in parts)) if e.kind == "swap"]
            step = step._replace(kind="swap" if swaps else "write", words=step.words.union(*swaps))
        self._held.append(_Held(ran, step))

    def _parts_before(self, step: Step) -> list[_Held]:
        if step.kind == "swap":
            return self._building_of(step)
        if step.kind not in ("write", "drop"):
            return []
        last = next((e for e in reversed(self._held) if step.target in e.step.words), None)
        if last and step.kind == "write":
            return [last] * ((last.step.kind, last.step.target) == ("empty", step.target))
        return [last] if last and last.step.kind == "swap" else []

    def _building_of(self, swap: Step) -> list[_Held]:
        """Return all that was done to the table that is swapped in, and to make room for it."""
        held = list(self._held)
        for start in reversed(range(len(held))):
            if (made := held[start].step).kind == "create" and made.target in swap.words:
                return [
                    each
                    for each in held[start:]
                    if made.target in each.step.words
                    or (each.step.kind in ("swap", "drop") and each.step.target in swap.words)
                ]
        return []


def _after(earlier: list[tuple[int, ...]], ran: Ran) -> Ran:
    if not earlier:
        return ran
    texts = dict.fromkeys(text for some in (*earlier, ran.texts) for text in some)
    return ran._replace(texts=tuple(texts))
