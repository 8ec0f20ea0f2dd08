"""A real Kafka broker with plain, slow, TLS and SASL listeners, and plain clients for it."""

import asyncio
import json
import threading
import time
from contextlib import closing
from uuid import uuid4

import trustme
from cryptography.hazmat.primitives import serialization as formats
from kafka import KafkaConsumer, KafkaProducer, TopicPartition

from nearkb.cluster.broker import LOOPBACK, Broker, free_port
from nearkb.cluster.connection import network_creating_no_topics
from nearkb.schemas.settings import Cluster

USER, PASSWORD = "miner", "correct-horse"
RESTRICTED_USER = "guest"
"""Only this one needs ACLs."""


def wait_until(condition, seconds=90, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"{condition} did not come true in {seconds} s"
        time.sleep(pause)
    return result


class SlowLink:
    """Forwards a loopback port, adding `round_trip` seconds."""

    def __init__(self, port, to_port):
        self.round_trip = 0.0
        self._to_port = to_port
        loop = asyncio.new_event_loop()
        self._server = loop.run_until_complete(asyncio.start_server(self._connect, LOOPBACK, port))
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def _connect(self, client_reader, client_writer):
        with closing(client_writer):
            try:
                reader, writer = await asyncio.open_connection(LOOPBACK, self._to_port)
                await asyncio.gather(self._pipe(client_reader, writer), self._pipe(reader, client_writer))
            except OSError:
                pass  # the broker is restarting, or a worker was killed

    async def _pipe(self, reader, writer):
        with closing(writer):
            while data := await reader.read(2**20):
                await asyncio.sleep(self.round_trip / 2)
                writer.write(data)


class Kafka:
    def __init__(self, folder, flushes=False):
        """With `flushes`, each write goes to disk, as in `nearkb up`. Kafka's default leaves that to replicas."""
        folder.mkdir(parents=True, exist_ok=True)
        self.logs = folder / "logs"
        self.ports = {name: free_port() for name in ("PLAINTEXT", "SLOW", "SSL", "SASL_SSL")}
        behind_link = free_port()
        self.link = SlowLink(self.ports["SLOW"], behind_link)
        self.authority, self.client_certificate, keystore = (folder / f"{n}.pem" for n in ("ca", "client", "broker"))
        authority = self.issuer = trustme.CA()
        authority.cert_pem.write_to_path(self.authority)
        authority.issue_cert("miner").private_key_and_cert_chain_pem.write_to_path(self.client_certificate)
        keystore.write_bytes(_pkcs8_chain(authority.issue_cert(LOOPBACK)))
        listening = self.ports | {"SLOW": behind_link}
        del listening["PLAINTEXT"]
        login = "org.apache.kafka.common.security.{}LoginModule required {};"
        users = " ".join(f'user_{name}="{PASSWORD}"' for name in (USER, RESTRICTED_USER))
        properties = {
            "listeners": ",".join(f"{name}://{LOOPBACK}:{port}" for name, port in listening.items()),
            "advertised.listeners": ",".join(f"{name}://{self.address(name)}" for name in self.ports),
            "listener.security.protocol.map": "SLOW:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL",
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": str(keystore),
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": str(self.authority),
            "listener.name.ssl.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512,OAUTHBEARER",
            "listener.name.sasl_ssl.oauthbearer.sasl.jaas.config": login.format(
                "oauthbearer.OAuthBearer", 'unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="kb"'
            ),
            "listener.name.sasl_ssl.oauthbearer.connections.max.reauth.ms": "3600000",
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": f"User:ANONYMOUS;User:{USER};User:certified",
            "ssl.principal.mapping.rules": "RULE:^.*$/certified/",
            "auto.create.topics.enable": "true",  # Kafka's default
            "listener.name.sasl_ssl.plain.sasl.jaas.config": login.format("plain.Plain", users),
            "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": login.format("scram.Scram", ""),
            "group.min.session.timeout.ms": "1000",
            "log.cleaner.backoff.ms": "500",
            "log.initial.task.delay.ms": "0",
            "log.flush.interval.messages": str(1 if flushes else 2**63 - 1),
        }
        self._broker = Broker(folder, self.ports["PLAINTEXT"], properties)

    def __enter__(self):
        self._broker.__enter__()
        return self

    def __exit__(self, *exception):
        self._broker.__exit__()

    def restart(self, while_down):
        self.__exit__()
        try:
            while_down()
        finally:
            self.__enter__()

    def address(self, listener="PLAINTEXT"):
        return f"{LOOPBACK}:{self.ports[listener]}"

    def new_cluster(self, **settings):
        return Cluster(**{"brokers": self.address(), "prefix": f"t{uuid4().hex[:8]}", "partitions": 2} | settings)


def _pkcs8_chain(certificate):
    """Kafka reads only PKCS #8 keys."""
    key = formats.load_pem_private_key(certificate.private_key_pem.bytes(), None)
    pem = key.private_bytes(formats.Encoding.PEM, formats.PrivateFormat.PKCS8, formats.NoEncryption())
    return pem + b"".join(link.bytes() for link in certificate.cert_chain_pems)


def produce(cluster, messages, topic=None, **options):
    """Send (key, value) messages as a user's own program would."""
    options["kafka_client"] = network_creating_no_topics
    with closing(KafkaProducer(bootstrap_servers=cluster.brokers, **options)) as producer:
        futures = [producer.send(topic or cluster.topics.texts[0], value, key) for key, value in messages]
        for future in futures:
            future.get(60)


def read_records(brokers, topic, **options):
    options["kafka_client"] = network_creating_no_topics
    with closing(KafkaConsumer(bootstrap_servers=brokers.split(","), fetch_max_wait_ms=20, **options)) as consumer:
        partitions = [TopicPartition(topic, index) for index in consumer.partitions_for_topic(topic)]
        consumer.assign(partitions)
        consumer.seek_to_beginning()
        ends, records = consumer.end_offsets(partitions), []
        while any(consumer.position(partition) < end for partition, end in ends.items()):
            records += [record for fetched in consumer.poll(50).values() for record in fetched]
        return records


def read_latest(brokers, topic, **options):
    """What a subscriber to a compacted topic ends up with."""
    latest = {record.key.decode(): record.value for record in read_records(brokers, topic, **options)}
    return {key: json.loads(value) for key, value in latest.items() if value is not None}
