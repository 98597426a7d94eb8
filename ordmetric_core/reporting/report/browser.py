"""The user's own Chrome, Chromium or Edge, with no network, to draw images and print."""

import asyncio
import os
from collections.abc import Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from choreographer.browsers import Chromium
from choreographer.errors import BrowserClosedError, BrowserFailedError, ChannelClosedError

from ordmetric_core.errors import InputError

T = TypeVar("T")


class OfflineChromium(Chromium):
    """A browser for which no host exists."""

    def get_cli(self) -> Sequence[str]:
        return [
            *super().get_cli(),
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--no-proxy-server",
            "--disable-background-networking",
            "--disable-quic",
        ]


def find_browser(other_way: str) -> str:
    chosen = os.environ.get("ORDMETRIC_CHROMIUM")
    path = chosen or Chromium.find_browser(skip_local=False)
    if path and Path(path).is_file():
        return str(path)
    lack = f'ORDMETRIC_CHROMIUM names "{chosen}", which is no file' if chosen else "none was found"
    raise InputError(
        f"Images and PDFs are made by Chrome, Chromium or Edge, and {lack}.",
        f"Install one, or set ORDMETRIC_CHROMIUM to its path. {other_way}",
        code="no_browser",
    )


def finish(work: Coroutine[Any, Any, T], browser: str, other_way: str) -> T:
    try:
        # In a thread of its own, since a notebook's thread runs an event loop already.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work).result()
    except (BrowserClosedError, BrowserFailedError, ChannelClosedError, OSError) as error:
        raise InputError(
            f'The browser "{browser}" did not finish the work.',
            "Try again, or set ORDMETRIC_CHROMIUM to the path of another Chrome, Chromium or Edge. "
            + other_way,
            code="browser_failed",
        ) from error
