"""Running the ``ordmetric`` command in a process of its own, and what that took. Linux only."""

import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import partial

# A child's ru_maxrss starts from its parent's, so it is asked for the kernel's fresh count, in kB.
_PROGRAM = """
import sys
from ordmetric_core.cli import main
status = main(sys.argv[1:])
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0], file=sys.stderr)
sys.exit(status)
"""


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_bytes: int
    messages: str


def run_ordmetric(*arguments: object, most_bytes: int | None = None) -> Usage:
    """Ends the benchmark if the command fails. The kernel holds it to ``most_bytes`` of data."""
    words = list(map(str, arguments))
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", _PROGRAM, *words],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=partial(_limit_data, most_bytes) if most_bytes else None,
    )
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"ordmetric {' '.join(words)} failed:\n{done.stderr}")
    messages, _, peak = done.stderr.rstrip().rpartition("\n")
    return Usage(seconds, 1024 * int(peak), messages)


def _limit_data(most_bytes: int) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))
