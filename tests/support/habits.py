"""A job with random habits, and what it is going to read."""

from .builders import NAMESPACE, derived, drop, having, query, renamed, run, tagged

HOUR, DAY = 3600, 86_400
DAYS = 24
# Until then no run goes wrong, so that each habit shows twice.
_CALM_DAYS = 15
_NOTHING = {"reads": (), "writes": ()}
_OUTPUTS = ["kept", "none", "staged", "recreated", "swapped", "named anew", "rebuilt by another"]


class Habits:
    """It has sources of its own. Its `turn` is to read `extra`, or the column `refund`, weekly."""

    def __init__(self, rng, letter):
        self._rng, self._weekday, self._offset = rng, rng.randrange(7), HOUR + 60 * ord(letter)
        self.name = f"job_{letter}"
        self.source, self.extra, self.output = (f"s.{e}_{letter}" for e in ("in", "extra", "out"))
        self.every = rng.choice([DAY, DAY, DAY, DAY // 4, 7 * DAY])
        self.turn = rng.choice([None, "table", "column"]) if self.every < 7 * DAY else None
        self.naming = rng.choice(["plain", "plain", "dated", "mapped", "mapped under a parent"])
        self.form = rng.choice(["sql", "sql and names", "names", "column lineage"])
        self.named_by = rng.choice(["both", "start", "end"])
        self.fate = rng.choice(_OUTPUTS)

    def __repr__(self):
        return str({name: each for name, each in vars(self).items() if name[0] != "_"})

    @property
    def uses(self):
        """Each as a table, its column, and the column of the output that this goes into."""
        found = [(self.source, None, None), (self.source, "total", "total")]
        found += [(self.extra, None, None), (self.extra, "id", "id")] * (self.turn == "table")
        return found + [(self.source, "refund", "total")] * (self.turn == "column")

    def events(self):
        source = tagged(self.source, "refund", "id", "total", tag=self.name)
        yield run(f"make {self.name}", writes=[source, having(self.extra, "id")]).completed(-DAY)
        for at in range(self._offset, DAYS * DAY, self.every):
            yield from self._one_run(at)
        for at in range(20 * HOUR, DAYS * DAY, DAY) if self.fate == "rebuilt by another" else ():
            yield drop(self.output, at=at)
            yield run(f"rebuild {self.name}", ["s.other"], [self.output]).completed(at + HOUR)

    def _one_run(self, at):
        written = {
            "none": None,
            "swapped": f"{self.output}_next",
            "named anew": f"{self.output}_{''.join(self._rng.choices('xyzw', k=9))}",
        }.get(self.fate, self.output)
        if self.fate == "recreated":
            yield drop(written, at=at - 20)
        job = self._job(at, written, self.turn if at // DAY % 7 == self._weekday else None)
        goes_wrong = at > _CALM_DAYS * DAY and self._rng.random() < 0.2
        fault = self._rng.choice(["fails", "is silent", "has no work"]) if goes_wrong else None
        if fault == "has no work":
            yield job.completed(at, facets=None, **_NOTHING)
            return
        yield job.started(at - 5, **(_NOTHING if self.named_by == "end" else {}))
        if fault != "is silent":
            named = _NOTHING if fault or self.named_by == "start" else {}
            yield job.event("FAIL" if fault else "COMPLETE", at, **named)
        if self.fate in ("staged", "named anew"):
            yield drop(written, at=at + 20)
        if self.fate == "swapped" and not fault:
            swap = run(f"swap {self.name}", writes=[renamed(written, self.output)])
            yield swap.completed(at + 20)

    def _job(self, at, written, turn):
        reads = [self.source, *[self.extra] * (turn == "table")]
        columns = {"id": [f"{each}.id" for each in reads], "total": [f"{self.source}.total"]}
        columns["total"] += [f"{self.source}.refund"] * (turn == "column")
        dated = f"{self.name}_2026_03_{1 + at // DAY:02}"
        name = {"plain": self.name, "dated": dated}.get(self.naming, self.naming)
        parent = run("dag", run_id=f"dag {at // DAY}").link
        about = {"parent": parent} if "parent" in self.naming else None
        if "sql" not in self.form:
            output = derived(written, **columns) if self.form == "column lineage" else written
            return run(name, reads, [output] if written else [], about=about)
        selected = ", ".join(f"{' + '.join(each)} as {to}" for to, each in columns.items())
        text = f"select {selected} from {', '.join(reads)}"
        text = f"insert into {written} (id, total) {text}" if written else text
        named = (reads, [written] if written else []) if "names" in self.form else ()
        defaults = {"lineageBackend_sqlDefaults": {"namespace": NAMESPACE}}
        return query(name, text, *named, facets=defaults, about=about)
