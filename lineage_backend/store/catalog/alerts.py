"""Each alert rule's open alerts, and its messages that are still to be sent."""

from msgspec import Struct, msgpack
from msgspec.structs import replace

from lineage_backend.core.passwords import without_passwords
from lineage_backend_client.replies.alerts import Alert
from ..connection.cypher_files import cypher
from ..connection.database import Runner


class RuleState(Struct):
    open: list[Alert] = []
    unsent: list[Alert] = []
    # These are sent again once the rule has another webhook, of which `webhook` is a digest.
    refused: list[Alert] = []
    webhook: str = ""
    # Since when the webhook has taken nothing, and its last answer.
    fault: tuple[int, str] | None = None
    retry_at: int = 0
    looked_at: int | None = None
    # The ids of the recent runs that a look has seen.
    seen: list[str] = []

    @property
    def is_empty(self) -> bool:
        return not (self.open or self.unsent or self.refused)


def failing(runner: Runner) -> list[tuple[str, int, str]]:
    """Return each rule whose webhook fails, with since when, and in words."""
    return [
        (
            rule,
            own.fault[0],
            (
                f"The webhook of the alert rule {rule!r} {own.fault[1]}. Messages not "
                f"delivered: {len(own.unsent) + len(own.refused):,}."
            ),
        )
        for rule, own in of_every_rule(runner).items()
        if own.fault
    ]


def read(runner: Runner, rule: str) -> RuleState:
    rows = runner.run(cypher("alerts/get"), rule=rule)
    return _unpacked(rows[0][0]) if rows else RuleState()


def of_every_rule(runner: Runner) -> dict[str, RuleState]:
    return {rule: _unpacked(packed) for rule, packed in runner.run(cypher("alerts/list"))}


def _unpacked(packed: bytes) -> RuleState:
    """An earlier release may have left a secret in the words of a cause."""

    def cleaned(alert: Alert) -> Alert:
        message = without_passwords(alert.cause.message)
        return replace(alert, cause=replace(alert.cause, message=message))

    state = msgpack.decode(packed, type=RuleState)
    return replace(state, open=[*map(cleaned, state.open)], unsent=[*map(cleaned, state.unsent)])


def write(runner: Runner, rule: str, state: RuleState) -> None:
    runner.run(cypher("alerts/set"), rule=rule, state=msgpack.encode(state))
