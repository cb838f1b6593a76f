"""Messages that can never be stored go to a topic of their own, whole and with the reason."""

import logging
from collections.abc import Sequence

from confluent_kafka import Message

from lineage_backend.connectors.kafka.producing import OutgoingMessage, Topic, is_too_large
from lineage_backend.core.errors import LineageError, Unavailable

_log = logging.getLogger(__name__)


def set_aside(refused: Sequence[tuple[Message, str]], topic: Topic) -> None:
    errors = topic.write([_letter(*each) for each in refused])
    for (message, reason), error in zip(refused, errors, strict=True):
        place = f"{message.topic()}, partition {message.partition()}, offset {message.offset()}"
        if error is None:
            _log.warning("Sent the message at %s to %s: %r", place, topic.name, reason)
        elif is_too_large(error):
            raise LineageError(
                f"The bad message at {place} is too large for the topic {topic.name}. "
                "Raise that topic's max.message.bytes and start again; nothing is lost."
            )
        else:
            raise Unavailable(f"The dead-letter topic {topic.name} takes nothing: {error.str()}")


def _letter(message: Message, reason: str) -> OutgoingMessage:
    about = {
        "reason": reason,
        "topic": message.topic(),
        "partition": message.partition(),
        "offset": message.offset(),
    }
    headers = [(f"lineage.{k}", str(v).encode(errors="replace")) for k, v in about.items()]
    own = message.headers() or []
    kept = own.items() if isinstance(own, dict) else own
    return OutgoingMessage(message.key(), message.value() or b"", [*kept, *headers])
