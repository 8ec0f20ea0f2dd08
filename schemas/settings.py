"""Settings. The commands fill them from options and from `NEARKB_*` variables."""

import os
import ssl
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from nearkb.schemas.errors import NearKBError
from nearkb.schemas.topics import Topics

ConceptParser = Literal["full", "bigram", "naive"]
ConceptWords = Literal["lemma", "lancaster"]
SimilarityMethod = Literal["vectors", "syntactic", "semantic", "cluster", "ensemble"]


@dataclass(frozen=True)
class Cluster:
    """How to reach Kafka, and where nearkb lives on it."""

    brokers: str = "127.0.0.1:9092"
    prefix: str = "nearkb"
    text_topics: tuple[str, ...] = ()
    text_field: str = "text"
    partitions: int = 4
    replication: int = -1
    """-1 leaves it to the broker."""
    security_protocol: str = "PLAINTEXT"
    sasl_mechanism: str = "PLAIN"
    sasl_username: str | None = None
    sasl_password: str | None = field(default=None, repr=False)
    ssl_ca_location: Path | None = None
    ssl_certificate_location: Path | None = None
    ssl_key_location: Path | None = None

    def __post_init__(self) -> None:
        if self.uses_sasl != bool(self.sasl_username or self.sasl_password) or (
            self.uses_sasl and not self.sasl_password
        ):
            raise NearKBError(
                "SASL needs --security-protocol SASL_SSL or SASL_PLAINTEXT, --sasl-username and NEARKB_SASL_PASSWORD."
            )
        if (self.ssl_ca_location or self.ssl_certificate_location) and not self.uses_tls:
            raise NearKBError("Certificates need --security-protocol SSL or SASL_SSL. Nothing was sent in plain text.")

    @classmethod
    def from_environment(cls) -> "Cluster":
        """From the `NEARKB_*` variables that the commands read."""
        values: dict[str, Any] = {"text_topics": tuple(os.environ.get("NEARKB_TEXT_TOPIC", "").split())}
        for each in fields(cls):
            if value := os.environ.get(f"NEARKB_{each.name.upper()}"):
                values[each.name] = int(value) if each.type is int else Path(value) if "ssl" in each.name else value
        return cls(**values)

    @property
    def uses_sasl(self) -> bool:
        return self.security_protocol.startswith("SASL")

    @property
    def uses_tls(self) -> bool:
        return self.security_protocol.endswith("SSL")

    @property
    def topics(self) -> Topics:
        return Topics(self.prefix, self.text_topics or (f"{self.prefix}.text",))

    def client_options(self) -> dict[str, Any]:
        """Keyword arguments that kafka-python's and aiokafka's clients both take."""
        options: dict[str, Any] = {
            "bootstrap_servers": [broker.strip() for broker in self.brokers.split(",")],
            "client_id": "nearkb",
            "security_protocol": self.security_protocol,
        }
        if self.uses_tls:
            options["ssl_context"] = context = ssl.create_default_context(cafile=self.ssl_ca_location)
            if self.ssl_certificate_location:
                context.load_cert_chain(self.ssl_certificate_location, self.ssl_key_location)
        if self.uses_sasl:
            options["sasl_mechanism"] = self.sasl_mechanism
            options["sasl_plain_username"] = self.sasl_username
            options["sasl_plain_password"] = self.sasl_password
        return options


@dataclass(frozen=True)
class Mining:
    """What the stages do, with or without a broker."""

    model: Path | None = None
    """A folder that `nearkb train` wrote, in place of the shipped models."""
    objects: Path | None = None
    device: str = "auto"
    evidence: bool = True
    mix_models: bool = False
    fact_threshold: int | None = None
    """With one, the paper's rule decides what is a fact: f3 reaches it."""
    concept_parser: ConceptParser = "full"
    concept_words: ConceptWords = "lemma"

    def __post_init__(self) -> None:
        for name in ("model", "objects"):
            if isinstance(path := getattr(self, name), str):
                object.__setattr__(self, name, Path(path))


@dataclass(frozen=True)
class Service:
    """How a worker runs."""

    metrics_host: str = "127.0.0.1"
    metrics_port: int | None = None
    batch_bytes: int = 4_000_000
    batch_wait_ms: int = 10
    session_timeout: int = 20
    skip_lost_input: bool = False
    log_format: str = "text"


@dataclass(frozen=True)
class Reading:
    """How to read files."""

    input_format: str = "auto"
    encoding: str = "utf-8"


@dataclass(frozen=True)
class Training:
    """What `nearkb train` learns from, and where it writes."""

    out: Path = Path("trained")
    data: Path | None = None
    labels: Path | None = None
    assertions: tuple[Path, ...] = ()
    model: Path | None = None
    wordnet: Path = Path("/usr/share/wordnet")
    pipeline: str = "en_core_web_md"
    teacher: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    word_vectors: str = "en_core_web_lg"
    sentence_encoder: str = "sentence-transformers/all-mpnet-base-v2"
    device: str = "auto"


@dataclass(frozen=True)
class Http:
    """Where `serve` listens."""

    http_host: str = "127.0.0.1"
    http_port: int | None = None
    allowed_hosts: tuple[str, ...] = ()
