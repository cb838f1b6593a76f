"""Each alert rule's open alerts, and its messages that are still to be sent."""

from msgspec import Struct, msgpack

from lineage_backend_client.replies.alerts import Alert
from .cypher_files import cypher
from .database import Runner


class RuleState(Struct):
    open: list[Alert] = []
    unsent: list[Alert] = []


def read(runner: Runner, rule: str) -> RuleState:
    rows = runner.run(cypher("alerts/get"), rule=rule)
    return msgpack.decode(rows[0][0], type=RuleState) if rows else RuleState()


def write(runner: Runner, rule: str, state: RuleState) -> None:
    runner.run(cypher("alerts/set"), rule=rule, state=msgpack.encode(state))
