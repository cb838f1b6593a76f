"""How far each target has got through the events, in the order of their arrival."""

from typing import Literal

from msgspec import Struct

from lineage_backend.core.errors import UnknownName
from .cypher_files import cypher
from .database import Runner


class TargetState(Struct, frozen=True):
    name: str
    waiting: int
    refused: int
    fault: str | None


def add_target(runner: Runner, name: str) -> None:
    runner.run(cypher("deliveries/add_target"), name=name)


def targets(runner: Runner) -> list[TargetState]:
    return [TargetState(*row) for row in runner.run(cypher("deliveries/list_targets"))]


def claim(runner: Runner, name: str, holder: str, seconds: int, limit: int) -> dict[str, int]:
    """Return the numbers of the next events by id, unless another server is sending them."""
    wanted = {"name": name, "holder": holder, "millis": seconds * 1000, "limit": limit}
    return {event: number for number, event in runner.run(cypher("deliveries/claim"), **wanted)}


def settle(runner: Runner, name: str, sent: int, refused: int, fault: str | None) -> None:
    runner.run(cypher("deliveries/settle"), name=name, sent=sent, refused=refused, fault=fault)


def change(runner: Runner, name: str, action: Literal["skip", "forget"]) -> None:
    if not runner.run(cypher(f"deliveries/{action}"), name=name):
        known = [target.name for target in targets(runner)]
        raise UnknownName(f"name: there is no target {name!r}.", known)
