"""How large a run or an event is. The size of a run is at most the sum of its events' sizes."""

from typing import NamedTuple

# Work of more rows than this is wide: it is done in steps, and only its sender waits for it.
WIDE = 5000
# A pair whose summary is larger, or a location with more followers, is slow to change.
WIDE_PAIR_BYTES = 30_000
MANY_FOLLOWERS = 100
# An event weighs about its rows, and a character of new SQL one. This is under a second of work.
WEIGHT_OF_A_BATCH = 60_000
# An event of this weight takes longer to apply than its sender needs to send the next.
HEAVY = 2000


class Size(NamedTuple):
    """`other_edges` are column edges and declared ones."""

    inputs: int
    outputs: int
    other_edges: int

    @property
    def edges(self) -> int:
        return self.inputs * self.outputs + self.other_edges

    @property
    def rows(self) -> int:
        return self.edges + self.inputs + self.outputs
