"""Large bodies take turns at a worker's memory."""

import threading

import pytest

from lineage_backend.api.body_room import BodyRoom
from lineage_backend.core.errors import Unavailable
from lineage_backend.intake.waiting import poll


class Senders:
    """The room holds 12 MB. Each sender keeps its share until it is told to finish."""

    def __init__(self):
        self.room, self.inside, self._told = BodyRoom(60), [], {}

    def send(self, name, megabytes):
        def hold():
            with self.room.taken(megabytes << 20):
                self.inside.append(name)
                self._told[name].wait()

        queued, self._told[name] = len(self.room._bodies), threading.Event()
        threading.Thread(target=hold, daemon=True).start()
        self._settle(queued + 1)

    def finish(self, name):
        queued = len(self.room._bodies)
        self.inside.remove(name)
        self._told[name].set()
        self._settle(queued - 1)

    def _settle(self, count):
        def is_settled():
            with self.room._changed:
                let_in = [each.is_let_in for each in self.room._bodies]
            return (len(let_in), sum(let_in)) == (count, len(self.inside))

        assert poll(is_settled, 30)


def test_like_bodies_are_let_in_as_they_came():
    senders = Senders()
    for number in range(12):
        senders.send(number, 5)
    for number in range(10):
        senders.finish(number)
        assert set(senders.inside) == {number + 1, number + 2}


def test_a_large_body_is_passed_only_by_those_that_do_not_delay_it():
    senders = Senders()
    for name, megabytes in (("a", 3), ("b", 3), ("large", 8), ("c", 3), ("d", 3)):
        senders.send(name, megabytes)
    assert senders.inside == ["a", "b", "c"]
    senders.finish("a")
    assert senders.inside == ["b", "c"]
    senders.finish("b")
    assert senders.inside == ["c", "large"]
    senders.finish("c")
    assert senders.inside == ["large", "d"]


def test_a_small_body_never_waits_and_one_that_gave_up_takes_no_room():
    room = BodyRoom(0)
    for _ in range(2):
        with room.taken(8 << 20), room.taken(4 << 20), room.taken(1000), pytest.raises(Unavailable):
            room.taken(1 << 20).__enter__()
