"""Running the dashboard's server as a child process, for as long as this one lives."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ordmetric_core.errors import InputError
from ordmetric_core.resources import APP_FOLDER

_HOST = "127.0.0.1"
_USUAL_PORTS = range(8501, 8601)
_SERVER = "pages.components.runtime.server"
_START_SECONDS = 120
_STOP_SECONDS = 5

# Flags outrank the user's own Streamlit files and environment, which may be set up for sharing.
_FLAGS = (
    f"--server.address={_HOST}",
    f"--browser.serverAddress={_HOST}",
    *(f"--server.allowedHosts={name}" for name in (_HOST, "localhost")),
    f"--server.corsAllowedOrigins=http://{_HOST}",
    "--server.enableCORS=true",
    "--server.enableXsrfProtection=true",
    "--server.baseUrlPath=",
    "--server.headless=true",
    "--server.fileWatcherType=none",
    "--browser.gatherUsageStats=false",
    "--logger.hideWelcomeMessage=true",
)


def choose_port(wanted: int | None) -> int:
    """``wanted`` if it is free; without one, the first free port from 8501."""
    for port in _USUAL_PORTS if wanted is None else [wanted]:
        with suppress(OSError), socket.socket() as probe:
            # A port that was just given up counts as free. On Windows the option means more.
            if os.name == "posix":
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind((_HOST, port))
            # Some systems let two programs bind one port, if one takes all addresses.
            if not _is_listening(port):
                return port
    raise InputError(
        f"Port {port} is in use or reserved. If Ordmetric is running there already, open "
        f"http://{_HOST}:{port}; otherwise choose another port with --port."
    )


def serve(port: int, projects: Path, page: str = "", *, open_browser: bool = True) -> None:
    """Serve the dashboard on the ``projects`` folder until Ctrl-C or a signal to stop."""
    address = f"http://{_HOST}:{port}/{page}"
    script = str(APP_FOLDER / "app.py")
    with _stop_requests() as stopping, TemporaryDirectory() as folder:
        # The server makes this file. An answer on the port could be another program's.
        started = Path(folder, "started")
        # Streamlit reads .streamlit/config.toml beside the script. Starting there as well keeps
        # the modules and Streamlit settings of the user's working directory out.
        server = subprocess.Popen(
            [
                sys.executable,
                "-m",
                _SERVER,
                started,
                "run",
                script,
                f"--server.port={port}",
                *_FLAGS,
            ],
            cwd=APP_FOLDER,
            env=os.environ | {"ORDMETRIC_HOME": str(projects)},
            stdin=subprocess.DEVNULL,
        )
        try:
            deadline = time.monotonic() + _START_SECONDS
            ready = False
            while not stopping and server.poll() is None:
                if not ready and (ready := started.exists()):
                    _announce(address, open_browser)
                if not ready and time.monotonic() > deadline:
                    raise InputError(
                        f"The dashboard did not start within {_START_SECONDS} seconds. "
                        "Close other programs and try again."
                    )
                time.sleep(0.1)
        finally:
            _stop(server)
    if server.returncode and not stopping:
        raise InputError(
            f"The dashboard's server stopped (status {server.returncode}). "
            "Your projects are saved: start Ordmetric again."
        )


@contextmanager
def _stop_requests() -> Iterator[list[int]]:
    """Collect signals to stop instead of dying of them, which would leave the server behind."""
    received: list[int] = []
    numbers = [
        getattr(signal, name)
        for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
        if hasattr(signal, name)
    ]
    earlier = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in numbers
        # Under nohup, a closed terminal is no reason to stop.
        if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield received
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _is_listening(port: int) -> bool:
    with suppress(OSError), socket.create_connection((_HOST, port), timeout=1):
        return True
    return False


def _announce(address: str, open_browser: bool) -> None:
    print(f"Ordmetric is running at {address}\nPress Ctrl-C to stop it.", flush=True)
    if open_browser:
        # Some browsers' commands return only when their window closes.
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()


def _stop(server: subprocess.Popen[bytes]) -> None:
    server.terminate()
    try:
        server.wait(_STOP_SECONDS)
    except subprocess.TimeoutExpired:
        server.kill()
        server.wait()
