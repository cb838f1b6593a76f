"""One real Kafka node on loopback, with a plain listener and one that wants TLS and SASL."""

import os
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path

import platformdirs
import trustme
from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_pem_private_key,
)

from lineage_backend.server.neo4j import jars
from lineage_backend.server.neo4j.java import find_java
from lineage_backend.server.processes import end_with_parent
from tests.support.programs import free_port, wait_until

USER, PASSWORD = "lineage", "only-for-kafka"


class Broker:
    def __init__(self, folder):
        self.address, self.secure_address = (f"127.0.0.1:{free_port()}" for _ in range(2))
        self.authority = folder / "authority.pem"
        self._reach = {"bootstrap.servers": self.address, "log_level": 0}

    def new_topic(self, name=None, partitions=1, **config):
        name, admin = name or f"events-{uuid.uuid4().hex}", AdminClient(self._reach)
        topic = NewTopic(name, partitions, 1, config=config)
        admin.create_topics([topic], request_timeout=120)[name].result()
        return name

    def write(self, topic, values, partitions=1):
        producer = Producer(self._reach | {"message.max.bytes": 10**8, "compression.type": "gzip"})
        for number, value in enumerate(values):
            producer.produce(topic, value, partition=number % partitions)
        assert producer.flush(60) == 0

    def read(self, topic, count):
        consumer, messages = self._consumer("reader"), []
        consumer.assign([TopicPartition(topic, 0, 0)])
        wait_until(lambda: messages.extend(consumer.consume(500, 0.2)) or len(messages) >= count)
        consumer.close()
        return messages

    def committed(self, topic, partitions=1):
        """Count the messages that the group with the topic's name has done with."""
        consumer = self._consumer(topic)
        places = consumer.committed([TopicPartition(topic, n) for n in range(partitions)], 60)
        consumer.close()
        return sum(max(place.offset, 0) for place in places)

    def coordinates(self):
        """A new broker refuses groups until it has made and loaded its topic of offsets."""
        try:
            return self.committed(self.new_topic()) == 0
        except KafkaException:
            return False

    def _consumer(self, group):
        return Consumer(self._reach | {"group.id": group, "enable.auto.commit": False})


@contextmanager
def running_broker(folder):
    broker, settings = Broker(folder), folder / "server.properties"
    settings.write_text("".join(f"{k}={v}\n" for k, v in _settings(broker, folder).items()))
    java = [find_java(None), "-Xmx512m", "-XX:TieredStopAtLevel=1", "-cp", _class_path()]
    prepare = ["kafka.tools.StorageTool", "format", "-t", "q1Sh-9_ISia_zwGINzRvyQ", "-c", settings]
    subprocess.run([*java, *prepare], check=True, capture_output=True)
    with subprocess.Popen([*java, "kafka.Kafka", settings], preexec_fn=end_with_parent) as process:
        try:
            wait_until(broker.coordinates)
            yield broker
        finally:
            process.kill()


def _class_path():
    cache = os.environ.get("LINEAGE_CACHE_DIR") or platformdirs.user_cache_dir("lineage-backend")
    folder, locked = Path(cache, "kafka"), jars.locked_jars(Path(__file__).with_name("kafka.lock"))
    mirror = os.environ.get("LINEAGE_MAVEN_REPOSITORY")
    jars.fetch_jars(jars.missing_jars(locked, folder), folder, mirror, lambda _: None)
    return os.pathsep.join(str(jar.file_in(folder)) for jar in locked)


def _settings(broker, folder):
    authority = trustme.CA(key_type=trustme.KeyType.RSA)
    authority.cert_pem.write_to_path(broker.authority)
    own = authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA)
    key = load_pem_private_key(own.private_key_pem.bytes(), None)
    # Kafka reads only PKCS #8.
    pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    (folder / "broker.pem").write_bytes(pem + own.cert_chain_pems[0].bytes())
    controller = f"127.0.0.1:{free_port()}"
    listeners = f"PLAINTEXT://{broker.address},SASL_SSL://{broker.secure_address}"
    login = "org.apache.kafka.common.security.plain.PlainLoginModule"
    user = f'user_{USER}="{PASSWORD}"'
    protocols = "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT"
    return {
        "process.roles": "broker,controller",
        "node.id": 1,
        "controller.quorum.voters": f"1@{controller}",
        "controller.listener.names": "CONTROLLER",
        "listeners": f"{listeners},CONTROLLER://{controller}",
        "advertised.listeners": listeners,
        "listener.security.protocol.map": protocols,
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": f"{login} required {user};",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": folder / "broker.pem",
        "log.dirs": folder / "data",
        "offsets.topic.replication.factor": 1,
        "offsets.topic.num.partitions": 1,
        "group.initial.rebalance.delay.ms": 0,
        "group.min.session.timeout.ms": 1000,
    }
