"""Runs the installed command, and measures it from outside."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

NEARKB = str(Path(sys.executable).with_name("nearkb"))


class Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    """Of the command and all its children, start-up included."""
    peak_bytes: int
    """Of its largest process."""
    report: str


def measure(*arguments: object) -> Cost:
    started = time.perf_counter()
    with subprocess.Popen([NEARKB, *map(str, arguments)], stderr=subprocess.PIPE, text=True) as process:
        report = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(report)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, report)
