"""The built wheel works away from the checkout."""

import io
import os
import signal
import socket
import subprocess
import sys
import sysconfig
import venv
import zipfile
from http.client import HTTPConnection
from pathlib import Path

import pandas as pd
import pytest

from ordmetric_core.demos import DEMOS

ROOT = Path(__file__).resolve().parent.parent


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """The paths of a new environment that holds the wheel and borrows this one's libraries."""
    home = tmp_path_factory.mktemp("environment")
    venv.create(home, symlinks=os.name == "posix")
    paths = sysconfig.get_paths("venv", vars={"base": home, "platbase": home})
    python = Path(paths["scripts"], "python.exe" if os.name == "nt" else "python")
    pip = [sys.executable, "-m", "pip", "--python", python, "--disable-pip-version-check"]
    run(*pip, "install", "--no-deps", "--no-index", wheel, cwd=home)
    # A folder named in a .pth file is not searched for more of them, so the checkout stays out.
    libraries = {sysconfig.get_path("purelib"), sysconfig.get_path("platlib")}
    Path(paths["purelib"], "libraries.pth").write_text("\n".join(libraries))
    return paths


@pytest.fixture
def ordmetric(installed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("ORDMETRIC_HOME", str(tmp_path / "projects"))
    return Path(installed["scripts"], "ordmetric")


def test_the_wheel_holds_the_whole_dashboard_and_no_litter(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    files = [ROOT / "app.py", ROOT / ".streamlit/config.toml"]
    files += [*(ROOT / "pages").rglob("*.py"), *(ROOT / "assets").rglob("[!.]*.*")]
    wanted = {
        f"ordmetric_core/dashboard/{file.relative_to(ROOT).as_posix()}"
        for file in files
        if file.is_file()
    }
    assert wanted - names == set()
    assert [n for n in names if "__pycache__" in n or not n.startswith("ordmetric_core/")] == []


def test_the_installed_command_ranks_king_county(ordmetric, installed):
    demo = DEMOS["king_county"]
    table = Path(installed["purelib"], "ordmetric_core/dashboard/assets/demos", demo.file)
    marks = ["--good", ",".join(demo.good), "--bad", ",".join(demo.bad)]
    ranked = pd.read_csv(io.StringIO(run(ordmetric, "rank", table, *marks, "--outcome", "price")))
    assert len(ranked) == 21_613
    assert ranked["score"].is_monotonic_decreasing
    assert ranked["price"][:2000].median() > 2 * ranked["price"][-2000:].median()


@pytest.mark.skipif(os.name != "posix", reason="stops the server with POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_the_installed_command_serves_and_leaves_no_orphan(ordmetric, stop):
    Path("streamlit.py").write_text("raise SystemExit('The working directory leaked in.')")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [ordmetric, "--no-browser", f"--port={port}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, process_group=0) as process:
        try:
            assert f"http://127.0.0.1:{port}/" in process.stdout.readline()
            connection = HTTPConnection("127.0.0.1", port, timeout=30)
            connection.request("GET", "/")
            assert b'id="root"' in connection.getresponse().read()
            connection.close()
        finally:
            process.send_signal(stop)
        assert process.wait(30) == 0
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
