"""Imports point only backwards along the way that data flows."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "ordmetric_core"
LAYERS = [
    *("moved", "__version__", "arrays", "messages", "errors", "wording", "progress", "resources"),
    *("cache", "jobs", "reading", "geo", "sites", "features", "learners", "ranking", "evaluation"),
    *("planning", "project", "reporting", "streaming", "cli", "__main__"),
]
# The estimators work on arrays alone.
TABLE_LAYERS = {"reading", "geo", "sites", "features"}
MODULES = sorted(
    path.relative_to(PACKAGE).as_posix()
    for path in PACKAGE.rglob("*.py")
    if path != PACKAGE / "__init__.py"
)


def forbidden_imports(module, source):
    *folders, stem = module.removesuffix(".py").split("/")
    layer = [*folders, stem][0]
    allowed = set(LAYERS[: LAYERS.index(layer) + 1]) - (
        TABLE_LAYERS if layer == "learners" else set()
    )
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            written = "." * node.level + (node.module or "")
            base = resolve_name(written, ".".join([PACKAGE.name, *folders]))
            names += [f"{base}.{alias.name}" for alias in node.names]
    forbidden = []
    for name in names:
        top, second, *_ = [*name.split("."), ""]
        outside = top.startswith("streamlit") or top in ("app", "pages", "benchmarks")
        if outside or (top == PACKAGE.name and second not in allowed):
            forbidden.append(name)
    return forbidden


def test_imports_point_backwards():
    assert "cli/rank.py" in MODULES
    found = {name: forbidden_imports(name, (PACKAGE / name).read_bytes()) for name in MODULES}
    assert {name: imports for name, imports in found.items() if imports} == {}


@pytest.mark.parametrize(
    ("module", "source"),
    [
        ("sites/a.py", "from ordmetric_core.ranking.marks import Mark"),
        ("sites/a.py", "from ordmetric_core import rank_sites"),
        ("learners/a.py", "from ..sites import table"),
        ("cli/rank.py", "def late():\n    import streamlit"),
    ],
)
def test_a_wrong_import_is_noticed(module, source):
    assert len(forbidden_imports(module, source)) == 1


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "ordmetric_core", "--help"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "rank" in done.stdout and "typer" in loaded
    assert not loaded & {"numpy", "pandas", "scipy", "sklearn", "streamlit"}
