"""Writes messages to a topic, and waits to hear what became of each."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from confluent_kafka import KafkaError, KafkaException, Producer

from lineage_backend.connectors.kafka.clients import new_client
from lineage_backend.connectors.kafka.properties import Properties

_DEFAULTS = {
    "acks": "all",
    "compression.type": "gzip",
    "message.timeout.ms": 10_000,
    # The topic's own limit decides, and that counts compressed bytes.
    "message.max.bytes": 1_000_000_000,
}


class OutgoingMessage(NamedTuple):
    key: bytes | None
    value: bytes
    headers: Sequence[tuple[str, str | bytes | None]] = ()


class Topic:
    def __init__(self, name: str, properties: Properties) -> None:
        self.name, self._producer = name, new_client(Producer, _DEFAULTS | properties)

    def write(self, letters: Sequence[OutgoingMessage]) -> list[KafkaError | None]:
        """Return None for each that the brokers have taken."""
        outcomes: dict[int, KafkaError | None] = {}

        def note(index: int, error: KafkaError | None, _: object) -> None:
            outcomes[index] = error

        for index, (key, value, headers) in enumerate(letters):
            try:
                self._producer.produce(
                    self.name, value, key, headers=list(headers), on_delivery=partial(note, index)
                )
            except KafkaException as error:
                outcomes[index] = error.args[0]
        while len(outcomes) < len(letters):
            self._producer.flush(0.2)
        return [outcomes[index] for index in range(len(letters))]


def is_too_large(error: KafkaError) -> bool:
    return error.code() in (KafkaError.MSG_SIZE_TOO_LARGE, KafkaError.RECORD_LIST_TOO_LARGE)
