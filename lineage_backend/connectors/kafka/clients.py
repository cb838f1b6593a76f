"""Makes confluent-kafka's clients, with their log in ours."""

import logging
from typing import Any, TypeVar

from confluent_kafka import Consumer, KafkaException, Producer

from lineage_backend.core.errors import BadInput

_Client = TypeVar("_Client", Consumer, Producer)


def new_client(kind: type[_Client], settings: dict[str, Any]) -> _Client:
    # One set of settings serves both kinds, and each would warn of the other's.
    quiet = {"log_level": 3, "logger": logging.getLogger("kafka"), "client.id": "lineage-backend"}
    try:
        return kind(quiet | settings)
    except KafkaException as error:
        raise BadInput(f"Kafka's settings: {error.args[0].str()}") from None
