"""Progress on standard error: a bar in a terminal, and a line now and then in a log."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ordmetric_core.progress import Progress

# Quicker steps show nothing.
_SECONDS_BEFORE_BAR, _SECONDS_A_FRAME = 0.5, 0.1
_SECONDS_A_LINE = 10.0


@dataclass
class _Step:
    label: str
    share: float | None = None
    started: float = field(default_factory=time.monotonic)
    ended: threading.Event = field(default_factory=threading.Event)

    def advance(self, share: float) -> None:
        self.share = min(max(share, self.share or 0.0), 1.0)

    def __str__(self) -> str:
        done = "" if self.share is None else f"{self.share:.0%}, "
        return f"{printable(self.label)}: {done}{time.monotonic() - self.started:.0f} s"


def printable(text: str) -> str:
    """Control characters in a user's text must not steer the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


@contextmanager
def show_progress(label: str) -> Iterator[Progress]:
    """Show that a step is under way. Call what this gives with the share done, if that is known."""
    step = _Step(label)
    display = threading.Thread(
        target=_draw_bar if sys.stderr.isatty() else _write_lines, args=(step,), daemon=True
    )
    display.start()
    try:
        yield step.advance
    finally:
        step.ended.set()
        display.join()


def _write_lines(step: _Step) -> None:
    while not step.ended.wait(_SECONDS_A_LINE):
        print(step, file=sys.stderr, flush=True)


def _draw_bar(step: _Step) -> None:
    if step.ended.wait(_SECONDS_BEFORE_BAR):
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    with Progress(
        BarColumn(bar_width=24),
        TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        # The result may be on its way to standard output.
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(str(step), total=None)
        while not step.ended.wait(_SECONDS_A_FRAME):
            total = None if step.share is None else 1.0
            bar.update(task, description=str(step), total=total, completed=step.share, refresh=True)
