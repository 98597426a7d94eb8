"""Run the tests at one end of the dependency ranges, with the Python that runs this file.

`oldest` installs every requirement, and those of the extras, at exactly its lower bound. `newest`
installs the latest releases that the ranges allow. Other arguments go to pytest.
"""

import argparse
import os
import re
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LOWER_BOUND = re.compile(r"([\w.-]+)(?:\[[^]]*\])?\s*(?:>=|==)\s*([\w.]+)")


def extras() -> dict[str, list[str]]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return dict(project["optional-dependencies"])


def requirements() -> list[str]:
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    listed = [line.partition("#")[0].strip() for line in lines]
    listed += [requirement for extra in extras().values() for requirement in extra]
    # One extra may name another, as in `ordmetric[dask]`.
    return [line for line in listed if line and not line.startswith("ordmetric[")]


def oldest_release(requirement: str) -> str:
    found = LOWER_BOUND.match(requirement)
    if not found:
        sys.exit(f"{requirement} has no lower bound. Write one first, as in name>=1.2.")
    return f"{found[1]}=={found[2]}"


def install(end: str, folder: Path) -> str:
    """Bring the environment in `folder` to that end of the ranges, and return its Python."""
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    if end == "oldest":
        # Exact releases, so that a bound which another library rules out is an error.
        choice = [oldest_release(requirement) for requirement in requirements()]
    else:
        choice = ["--upgrade", "--upgrade-strategy=eager"]
    project = f"{ROOT}[{','.join(extras())}]"
    if subprocess.call(
        [python, "-m", "pip", "install", "-q", "--no-compile", *choice, "-e", project]
    ):
        sys.exit(f"The {end} releases could not be installed together. See pip's reason above.")
    return str(python)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("end", choices=["oldest", "newest"])
    parser.add_argument("--env", type=Path, help="its environment, by default build/END")
    options, for_pytest = parser.parse_known_args()
    python = install(options.end, (options.env or ROOT / "build" / options.end).resolve())
    subprocess.call([python, "-m", "pip", "freeze", "--exclude-editable"])
    # With CI set, a test that lacks its browser fails where it would otherwise be skipped.
    settings = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", **os.environ, "CI": "true"}
    return subprocess.call([python, "-m", "pytest", *for_pytest], cwd=ROOT, env=settings)


if __name__ == "__main__":
    sys.exit(main())
