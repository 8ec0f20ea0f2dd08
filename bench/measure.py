"""Runs the installed command, and measures it from outside."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import psutil

NEARKB = str(Path(sys.executable).with_name("nearkb"))


class Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    """Of the command and all its children, start-up included."""
    peak_bytes: int
    """Of its largest process."""
    report: str

    @property
    def tokens(self) -> int:
        return int(re.search(r"tokens: ([\d,]+)", self.report)[1].replace(",", ""))


def measure(*arguments: object, stdin: Path | None = None, cores: int | None = None) -> Cost:
    command = [NEARKB, *map(str, arguments)]
    if cores:
        command = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores])), *command]
    started = time.perf_counter()
    with (
        Path(stdin or os.devnull).open() as source,
        subprocess.Popen(
            command, stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as process,
    ):
        report = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(report)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, report)


def cpu_seconds(*pids: int) -> float:
    return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in pids)


def spread(seconds: list[float], share: float) -> str:
    median, tail = (1000 * sorted(seconds)[int(part * (len(seconds) - 1))] for part in (0.5, share))
    return f"median {median:.2f} ms, {share:.0%} within {tail:.2f} ms"


def grown(name: str, seconds_for: Callable[[int], float], size: int, unit: str) -> str:
    small, large = seconds_for(size), seconds_for(10 * size)
    return f"{name}: {size:,} {unit} in {small:.3g} s, ten times that in {large:.3g} s: {large / small:.1f} times"
