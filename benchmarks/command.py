"""Running the ``ordmetric`` command in a process of its own, and what that took. POSIX only."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from tempfile import TemporaryFile


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_bytes: int
    messages: str


def run_ordmetric(*arguments: object) -> Usage:
    """The peak is never below this process's own size, so keep large tables out of the caller."""
    command = [sys.executable, "-m", "ordmetric_core", *map(str, arguments)]
    with TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        messages = errors.read()
    if child.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{messages}")
    return Usage(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), messages)
