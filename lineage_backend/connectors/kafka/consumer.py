"""Reads events in a consumer group. An offset is committed only after its event is."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Self

from confluent_kafka import Consumer, KafkaException, Message, TopicPartition
from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_exponential

from lineage_backend.core.errors import BadInput, LineageError, Unavailable
from lineage_backend.openlineage.documents import JsonDocument, single_document
from .clients import Topic, new_client
from .dead_letters import set_aside
from .properties import Properties

_log = logging.getLogger(__name__)
_BATCH_MESSAGES = 500
_BATCH_BYTES = 4 << 20
_POLL_S = 0.5
_LONGEST_WAIT_S = 5
_REPORT_EVERY_S = 60
_DEFAULTS = {"auto.offset.reset": "earliest", "topic.metadata.refresh.interval.ms": "10000"}

# Stores events, and returns why it refused some, by index. It raises Unavailable in an outage.
Sink = Callable[[Sequence[JsonDocument]], dict[int, str]]


@dataclass(frozen=True)
class Subscription:
    topics: list[str]
    group: str
    dead_letter_topic: str
    properties: Properties = field(repr=False)


class EventConsumer:
    def __init__(self, subscription: Subscription, sink: Sink) -> None:
        fixed = {"group.id": subscription.group, "enable.auto.commit": False}
        self._consumer = new_client(Consumer, _DEFAULTS | subscription.properties | fixed)
        self._dead_letters = Topic(subscription.dead_letter_topic, subscription.properties)
        self._topics, self._sink = subscription.topics, sink
        self._held: list[Message] = []
        self._stored, self._reported = 0, float("-inf")

    def __enter__(self) -> Self:
        self._consumer.subscribe(self._topics, on_assign=_log_assignment)
        return self

    def __exit__(self, *_: object) -> None:
        self._consumer.close()

    def step(self, check_for_stop: Callable[[], None]) -> None:
        """Store one batch. In an outage it is held, and tried again until it is stored."""
        self._gather()
        if not self._held:
            return
        retrying = Retrying(
            retry=retry_if_exception_type(Unavailable),
            wait=wait_exponential(_POLL_S, max=_LONGEST_WAIT_S),
            before=lambda _: check_for_stop(),
            before_sleep=self._log_outage,
            sleep=self._wait,
        )
        retrying(self._store)
        self._commit()
        if retrying.statistics["attempt_number"] > 1:
            self._consumer.resume(self._consumer.assignment())
        self._held = []

    def _log_outage(self, state: RetryCallState) -> None:
        error = state.outcome and state.outcome.exception()
        _log.warning("Waiting, with %d messages held: %s", len(self._held), error)

    def _gather(self) -> None:
        size = 0
        while len(self._held) < _BATCH_MESSAGES and size < _BATCH_BYTES:
            if (message := self._poll(0 if self._held else _POLL_S)) is None:
                return
            size += len(message)

    def _wait(self, seconds: float) -> None:
        """Go on polling, or the group would take this member for dead."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self._consumer.pause(self._consumer.assignment())
            self._poll(_POLL_S)

    def _poll(self, seconds: float) -> Message | None:
        message = self._consumer.poll(seconds)
        if message is not None and (error := message.error()):
            if error.fatal():
                raise LineageError(f"Kafka: {error.str()}")
            _log.warning("Kafka: %s", error.str())
            return None
        if message is not None:
            self._held.append(message)
        return message

    def _store(self) -> None:
        readable, refused = [], []
        for message in self._held:
            try:
                readable.append((message, single_document(message.value() or b"")))
            except BadInput as error:
                refused.append((message, str(error)))
        reasons = self._sink([document for _, document in readable]) if readable else {}
        set_aside(
            refused + [(readable[i][0], why) for i, why in reasons.items()], self._dead_letters
        )
        self._stored += len(readable) - len(reasons)
        if time.monotonic() > self._reported + _REPORT_EVERY_S:
            _log.info("Events stored so far: %d", self._stored)
            self._reported = time.monotonic()

    def _commit(self) -> None:
        last = {(m.topic() or "", m.partition() or 0): m.offset() or 0 for m in self._held}
        offsets = [TopicPartition(*partition, offset + 1) for partition, offset in last.items()]
        try:
            self._consumer.commit(offsets=offsets, asynchronous=False)
        except KafkaException as error:
            _log.warning("These messages may come again, harmlessly: %s", error.args[0].str())


def _log_assignment(_: Consumer, partitions: list[TopicPartition]) -> None:
    _log.info("Reading %d partitions", len(partitions))
