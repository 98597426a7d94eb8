"""Where results and notices go."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ordmetric_core.errors import InputError

if TYPE_CHECKING:
    from ordmetric_core.reporting.exports import Listing


def check_targets(source: Path, out: Path | None, save: Path | None) -> None:
    """Refuse, before any work, a place to write that cannot be used or would lose something."""
    from ordmetric_core.reporting.exports import format_for

    for option, target in (("--out", out), ("--save", save)):
        if target is None:
            continue
        try:
            if target.exists() and source.exists() and target.samefile(source):
                problem = "is the input file"
            elif target.is_dir():
                problem = "is a folder"
            elif not target.parent.is_dir():
                problem = "is in a folder that does not exist"
            elif target is save and target.exists():
                problem = "exists already, and may hold marks"
            elif target is save and out is not None and target.resolve() == out.resolve():
                problem = "is also the --out file"
            else:
                continue
        except OSError as error:
            problem = f"cannot be used ({error.strerror})"
        raise InputError(f'"{target}" {problem}. Give {option} another name.')
    if out is not None:
        format_for(out)


def deliver(listing: "Listing", out: Path | None) -> None:
    from ordmetric_core.reporting import exports

    if out is None:
        _print_bytes(exports.plain_csv(listing))
    else:
        exports.export(listing, out)
        report([f'Wrote {len(listing.order):,} sites to "{out}".'])


def _print_bytes(data: bytes) -> None:
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python flushes again on exit, and would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A reader such as `head` that has seen enough is no failure.
        if not isinstance(error, BrokenPipeError):
            raise InputError(
                f"The result could not be written: {error.strerror}. Send it somewhere else."
            ) from error


def report(lines: Sequence[str]) -> None:
    for line in lines:
        # Control characters in a user's cell must not steer the terminal.
        shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
        print(shown, file=sys.stderr)
