"""Runs Apache Kafka on this machine, from its own jars on Maven Central."""

import logging
import os
import re
import shutil
import socket
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from typing import Self

import jgo
import psutil
from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from nearkb.cluster.log_files import sync_files, trim_indexes
from nearkb.schemas.errors import NearKBError

logger = logging.getLogger(__name__)

# 4.3 and 4.4 can leave a committed transaction open for ever when a broker stops (KAFKA-20734).
KAFKA_VERSION = "4.2.2"
LOOPBACK = "127.0.0.1"
_ARTIFACTS = f"org.apache.kafka:kafka_2.13:{KAFKA_VERSION}+org.slf4j:slf4j-simple:1.7.36"
_MIN_JAVA = 17
_START_SECONDS = 120
_STOP_SECONDS = 60
_SINGLE_NODE = {
    "node.id": "1",
    "process.roles": "broker,controller",
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT",
    "auto.create.topics.enable": "false",
    "group.initial.rebalance.delay.ms": "0",
    "offsets.retention.minutes": str(10 * 365 * 24 * 60),  # a laptop's workers may rest for weeks
    "offsets.topic.num.partitions": "1",
    "offsets.topic.replication.factor": "1",
    "transaction.state.log.num.partitions": "1",
    "transaction.state.log.replication.factor": "1",
    "transaction.state.log.min.isr": "1",
    # With no replica, what was acknowledged must be on disk, or a power loss leaves the topics at odds.
    "log.flush.interval.messages": "1",
    "log.cleaner.dedupe.buffer.size": str(32 * 2**20),
}


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as server:
        return int(server.getsockname()[1])


class Broker:
    """A single KRaft node on loopback, running while the context is open. Its data outlives it."""

    def __init__(self, data: Path, port: int, extra_properties: Mapping[str, str] | None = None) -> None:
        self.address = f"{LOOPBACK}:{port}"
        self.log = data / "kafka.log"
        self._data = data.resolve()
        self._port = port
        self._controller = f"{LOOPBACK}:{free_port()}"
        self._cluster_id = token_hex(11)
        self._extra_properties = extra_properties or {}
        self._lock = FileLock(self._data / "lock", blocking=False, thread_local=False)

    def __enter__(self) -> Self:
        java = _java_command()
        self._data.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout as error:
            raise NearKBError(
                f"Another broker is using {self._data}. Stop the `nearkb up` or `nearkb broker` that runs it."
            ) from error
        self._stop_orphan()
        if self._is_listening():
            raise NearKBError(f"Port {self._port} is in use. Stop what holds it, or pass another --port.")
        trim_indexes(self._data / "logs")
        properties = self._write_properties()
        with self.log.open("wb") as log:
            if not (self._data / "logs" / "meta.properties").exists():
                formatter = ["kafka.tools.StorageTool", "format", "-t", self._cluster_id, "--config", properties]
                if subprocess.run([*java, *formatter], stdout=log, stderr=log, check=False).returncode:
                    raise NearKBError(f"Kafka could not format {self._data}. See {self.log}.")
            # In its own session, so that Ctrl-C reaches it only after the workers have stopped.
            self._process = subprocess.Popen(
                [*java, "kafka.Kafka", properties],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            self._wait_until_started()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.terminate()
        try:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_STOP_SECONDS)
            self._process.kill()
            self._process.wait()
            sync_files(self._data / "logs")
        finally:
            self._process.kill()
            self._lock.release()

    def check_running(self) -> None:
        if self._process.poll() is not None:
            raise NearKBError(f"Kafka stopped with status {self._process.returncode}. See {self.log}.")

    def _stop_orphan(self) -> None:
        """The lock was free, so whatever started a Kafka that still runs on this folder has been killed."""
        ours = ["kafka.Kafka", str(self._data / "server.properties")]
        for process in psutil.process_iter(["cmdline"]):
            if (process.info["cmdline"] or [])[-2:] == ours:
                logger.info("Stopping the Kafka that was left running on %s", self._data)
                try:
                    _stop(process)
                except psutil.AccessDenied as error:
                    raise NearKBError(f"Another user's Kafka, process {process.pid}, is using {self._data}.") from error

    def _write_properties(self) -> str:
        properties = _SINGLE_NODE | {
            "listeners": f"PLAINTEXT://{self.address},CONTROLLER://{self._controller}",
            "controller.quorum.voters": f"1@{self._controller}",
            "log.dirs": str(self._data / "logs"),
        }
        for name, value in self._extra_properties.items():
            # Listeners add to the two that the node needs.
            adds = name in ("listeners", "listener.security.protocol.map")
            properties[name] = f"{properties[name]},{value}" if adds else value
        path = self._data / "server.properties"
        path.write_text("".join(f"{name}={_java_escaped(value)}\n" for name, value in properties.items()))
        return str(path)

    def _wait_until_started(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while b"Kafka Server started" not in self.log.read_bytes():
            self.check_running()
            if time.monotonic() > deadline:
                raise NearKBError(f"Kafka did not start in {_START_SECONDS} s. See {self.log}.")
            time.sleep(0.1)

    def _is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, self._port)) == 0


def _stop(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        for stop in (process.terminate, process.kill):
            stop()
            deadline = time.monotonic() + _STOP_SECONDS
            while time.monotonic() < deadline:
                # In a container, nothing may reap it.
                if process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1:
                    return
                time.sleep(0.1)


def _java_escaped(value: str) -> str:
    return re.sub(
        r"[^ -\[\]-~]", lambda found: "\\u" + found[0].encode("utf-16-be").hex(" ", 2).replace(" ", "\\u"), value
    )


def _java_command() -> list[str]:
    java = shutil.which("java", path=Path(home) / "bin" if (home := os.environ.get("JAVA_HOME")) else None)
    banner = subprocess.run([java, "-version"], capture_output=True, text=True, check=False).stderr if java else ""
    version = re.search(r'version "(\d+)', banner)
    if not java or not version or int(version[1]) < _MIN_JAVA:
        raise NearKBError(
            f"Kafka needs Java {_MIN_JAVA} or later, on PATH or in JAVA_HOME. Install it with "
            "`apt install default-jre-headless` or `brew install openjdk`."
        )
    # The optimising compiler would take a core from the workers for minutes, and a broker mostly moves bytes.
    modest = "-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"
    return [java, *modest, "-Dorg.slf4j.simpleLogger.showDateTime=true", "-cp", f"{_jars()}/*"]


def _jars() -> Path:
    """The folder of Kafka's jars in the user's cache, fetched on first use."""
    jars = user_cache_path("nearkb", ensure_exists=True) / f"kafka-{KAFKA_VERSION}"
    with FileLock(f"{jars}.lock"):
        if not jars.exists():
            logger.info("Fetching Apache Kafka %s from Maven Central into %s", KAFKA_VERSION, jars)
            unfinished = jars.with_name(f"{jars.name}.part")
            unfinished.mkdir(exist_ok=True)
            try:
                for artifact in jgo.resolve(_ARTIFACTS):
                    shutil.copy(artifact.resolve(), unfinished)
            except (OSError, RuntimeError) as error:
                raise NearKBError(f"Kafka could not be fetched from Maven Central: {error}") from error
            unfinished.rename(jars)
    return jars
