"""Set Ordmetric up in .venv, then open the dashboard or run the tests.

    python run.py [ARGUMENTS]         the `ordmetric` command; alone, it opens the dashboard
    python run.py test [ARGUMENTS]    pytest, browser tests included
    python run.py setup               only install, with the development tools

This file needs only the standard library, and keeps to syntax that older Pythons can read, so
that they get as far as the message about the version.
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
OLDEST_PYTHON = (3, 11)
LIBRARY_TESTS = r"site-packages.*[/\\]tests[/\\]"

BROWSER_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
BROWSER_PLACES = (
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "%ProgramFiles%/Google/Chrome/Application/chrome.exe",
    "%ProgramFiles(x86)%/Google/Chrome/Application/chrome.exe",
    "%LocalAppData%/Google/Chrome/Application/chrome.exe",
    "%ProgramFiles(x86)%/Microsoft/Edge/Application/msedge.exe",
)
ASK_PLAYWRIGHT = """
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    print(playwright.chromium.executable_path)
"""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: str) -> bool:
    """Run a step of the set-up. Standard output stays free for `run.py rank ... > file`."""
    try:
        return subprocess.call(command, stdout=sys.stderr) == 0
    except OSError:
        return False


def install(dev: bool) -> None:
    """Bring .venv up to date, unless nothing has changed since it was last."""
    lists = [(ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml")]
    digest = hashlib.sha256(b"".join(lists) + os.fsencode(ROOT)).hexdigest()
    stamp = VENV / ("installed-dev" if dev else "installed")
    if Path(PYTHON).exists() and stamp.exists() and stamp.read_text() == digest:
        return

    say("Setting up Ordmetric in .venv. The first time, this takes a few minutes.")
    has_pip = Path(PYTHON).exists() and succeeds(PYTHON, "-c", "import pip")
    if not has_pip and not succeeds(sys.executable, "-m", "venv", "--clear", str(VENV)):
        sys.exit(
            "Python could not make the folder .venv. Check that you may write here; "
            "on Debian and Ubuntu, install the package python3-venv."
        )
    target = str(ROOT) + ("[dev]" if dev else "")
    # An older wheel is better than a newer source, which would need a compiler.
    pip = (PYTHON, "-m", "pip", "install", "--disable-pip-version-check")
    if not succeeds(*pip, "--no-compile", "--prefer-binary", "-qe", target):
        sys.exit("The libraries could not be installed. Check the network and run this again.")
    # pip would compile on one core, and the libraries' own tests too. A failure here only leaves
    # a file to be compiled when it is imported, which is quicker in all for a single CI run.
    if not os.environ.get("CI") or sys.dont_write_bytecode:
        succeeds(PYTHON, "-m", "compileall", "-qq", "-j0", "-x", LIBRARY_TESTS, str(VENV))
    (VENV / "installed").write_text(digest)
    stamp.write_text(digest)


def find_chromium() -> "str | None":
    """A Chromium that is here already, or else one that Playwright downloads."""
    chosen = os.environ.get("ORDMETRIC_CHROMIUM")
    if chosen:
        return shutil.which(chosen) or sys.exit(
            "ORDMETRIC_CHROMIUM is " + chosen + ", which is not a program. Correct or unset it."
        )
    for candidate in BROWSER_COMMANDS + BROWSER_PLACES:
        found = shutil.which(os.path.expandvars(candidate))
        if found:
            return found
    asked = subprocess.run([PYTHON, "-c", ASK_PLAYWRIGHT], capture_output=True, text=True)
    place = asked.stdout.strip()
    if not shutil.which(place):
        say("No Chromium was found. Downloading one for the browser tests.")
        succeeds(PYTHON, "-m", "playwright", "install", "chromium")
    return shutil.which(place)


def hand_over(*arguments: str) -> None:
    """Become .venv's Python, so that signals and the exit status need no passing on."""
    if os.name == "posix":
        os.execv(PYTHON, [PYTHON, *arguments])
    # Windows cannot replace a process. It sends Ctrl-C to the child as well.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call([PYTHON, *arguments]))


def run_tests(arguments: "list[str]") -> None:
    chromium = find_chromium()
    if chromium:
        os.environ["ORDMETRIC_CHROMIUM"] = chromium
    else:
        say("The browser tests cannot run: install Chromium, or set ORDMETRIC_CHROMIUM to one.")
    # Two workers that each start a thread for every core would only slow each other down.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    os.chdir(ROOT)
    # In the folders' order the long browser tests come first, so no worker is left with them.
    sharing = ("--numprocesses=2", "--dist=loadfile", "--no-loadscope-reorder")
    hand_over("-m", "pytest", *sharing, *arguments)


def main(arguments: "list[str]") -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(
            "Ordmetric needs Python 3.11 or newer, and this is "
            + sys.version.split()[0]
            + ". Install a newer Python and run this file with it."
        )
    task = arguments[0] if arguments else ""
    install(dev=task in ("setup", "test"))
    if task == "test":
        run_tests(arguments[1:])
    elif task != "setup":
        # -P keeps files in the user's working directory from standing in for libraries.
        hand_over("-P", "-m", "ordmetric_core", *arguments)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("Stopped. Run this again to carry on.")
