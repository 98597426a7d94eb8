"""Whether a data set can be read whole, and whether it should be."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ordmetric_core.errors import InputError
from ordmetric_core.reading import limits
from ordmetric_core.streaming.dataset import DataSet

# What reading, scoring and writing a table at once take, measured on benchmarks/national_grid.py.
_BYTES_A_CELL, _COPIES, _BYTES_A_BATCH = 24, 4, 3 * 10**8
# From here on, batches take less memory on the same table, and about as long.
_FEWEST_ROWS_FOR_BATCHES = 100_000
# A container's own limit, under each of Linux's two interfaces.
_GROUP_LIMITS = ("/sys/fs/cgroup{}/memory.max", "/sys/fs/cgroup/memory{}/memory.limit_in_bytes")


def passes_limits(data: DataSet) -> bool:
    """Whether the reader of whole files would refuse this one."""
    try:
        limits.check_bytes(data.path.stat().st_size)
        limits.check_unpacked(data.unpacked_bytes)
        limits.check_shape(data.rows, len(data.schema))
    except InputError:
        return True
    return False


def are_batches_better(data: DataSet) -> bool:
    return data.rows >= _FEWEST_ROWS_FOR_BATCHES


def fits_in_memory(data: DataSet) -> bool:
    """A small table always does, as batches would take no less."""
    needed = data.rows * (_BYTES_A_CELL * len(data.schema) + _COPIES * data.row_bytes)
    return needed <= max(_free_bytes() - _BYTES_A_BATCH, _BYTES_A_BATCH / 3)


def _free_bytes() -> float:
    """The least that the machine, a container or `ulimit` leaves. Windows does not tell."""
    free = [float("inf")]
    with suppress(AttributeError, ValueError, OSError):
        free.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    status, own_limits = _text("/proc/self/status"), _text("/proc/self/limits")
    if available := _number("MemAvailable:", _text("/proc/meminfo")):
        free.append(1024 * available)
    for limit, used in (("Max address space", "VmSize:"), ("Max data size", "VmData:")):
        if most := _number(limit, own_limits):
            free.append(most - 1024 * _number(used, status))
    groups = re.findall(r"^\d+:(?:memory)?:(.*)", _text("/proc/self/cgroup"), re.MULTILINE)
    for group in {"", *(str(g) for name in groups for g in (name, *Path(name).parents))}:
        for path in _GROUP_LIMITS:
            if most := _number("", _text(path.format(group))):
                free.append(most - 1024 * _number("VmRSS:", status))
    return min(free)


def _text(path: str) -> str:
    try:
        return Path(path).read_text(errors="replace")
    except OSError:
        return ""


def _number(label: str, text: str) -> int:
    """The number that follows a label at the start of a line, or 0."""
    found = re.search(rf"^{label}[ \t]*(\d+)", text, re.MULTILINE)
    return int(found[1]) if found else 0
