"""The launcher's server refuses pages from elsewhere, whatever the user's own settings say."""

import os
import socket
import subprocess
import sys
import time
from http.client import HTTPConnection

from ordmetric_core.cli.launcher import _FLAGS
from ordmetric_core.resources import APP_FOLDER

# Streamlit's look-ups of this computer's address are replaced by a mock that leaves a trace.
SERVER = """
import runpy
from pathlib import Path
from streamlit import net_util
net_util.get_external_ip = net_util.get_internal_ip = lambda: Path("looked up").touch()
runpy.run_module("pages.components.runtime.server", run_name="__main__")
"""


def status_for(port, origin):
    connection = HTTPConnection("127.0.0.1", port, timeout=30)
    headers = {"Origin": origin, "Connection": "Upgrade", "Upgrade": "websocket"}
    headers |= {"Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": "A" * 22 + "=="}
    try:
        connection.request("GET", "/_stcore/stream", headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


def test_a_foreign_page_is_refused_without_a_look_up(tmp_path):
    (tmp_path / ".streamlit").mkdir()
    loose = '[server]\nenableCORS = false\ncorsAllowedOrigins = ["http://other.example"]\n'
    (tmp_path / ".streamlit" / "config.toml").write_text(loose)
    environment = os.environ | {"HOME": str(tmp_path), "PYTHONPATH": str(APP_FOLDER)}
    environment |= {"STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION": "false"}
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-c", SERVER, "started", "run", APP_FOLDER / "app.py"]
    command += [f"--server.port={port}", *_FLAGS]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            while not (tmp_path / "started").exists():
                assert server.poll() is None
                time.sleep(0.1)
            assert status_for(port, f"http://127.0.0.1:{port}") == 101
            assert status_for(port, "http://other.example") == 403
        finally:
            server.terminate()
    assert not (tmp_path / "looked up").exists()
