"""The source keeps its design: imports point only backwards, and each name has one meaning."""

import ast
import subprocess
import sys
from collections import Counter, defaultdict
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

from ordmetric_core import METHODS

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "ordmetric_core"
LAYERS = [
    *("__version__", "arrays", "messages", "errors", "wording", "progress", "resources"),
    *("cache", "jobs", "compiling", "cores", "notebook", "spec_part", "delivery", "demos"),
    *("reading", "geo", "sites", "features", "learners", "ranking", "history", "evaluation"),
    *(
        "planning",
        "spec",
        "storage",
        "results",
        "reporting",
        "study",
        "streaming",
        "cli",
        "__main__",
    ),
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


def parsed_source():
    files = [*PACKAGE.rglob("*.py"), *(ROOT / "pages").rglob("*.py")]
    names = (".".join(file.relative_to(ROOT).with_suffix("").parts) for file in files)
    return {name: ast.parse(file.read_bytes()) for name, file in zip(names, files, strict=True)}


SOURCE = parsed_source()


def nodes(kind):
    return [(name, it) for name in SOURCE for it in ast.walk(SOURCE[name]) if isinstance(it, kind)]


def test_no_import_cycle_not_even_for_types():
    imported = defaultdict(set)
    for name, node in nodes(ast.ImportFrom):
        wanted = {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        imported[name] |= wanted & SOURCE.keys()
    assert len(list(TopologicalSorter(imported).static_order())) > 100


def test_a_class_name_means_one_thing():
    counts = Counter(node.name for _, node in nodes(ast.ClassDef) if node.name[0] != "_")
    assert [name for name, count in counts.items() if count > 1] == []


def test_nothing_outside_the_methods_tests_for_a_methods_class_or_key():
    telling = {*METHODS, *(method.__name__ for method in METHODS.values())}
    checks = [(name, node) for name, node in nodes(ast.Compare)]
    checks += [(n, it) for n, it in nodes(ast.Call) if getattr(it.func, "id", "") == "isinstance"]
    found = {
        f"{name}: {ast.unparse(node)}"
        for name, node in checks
        for part in ast.walk(node)
        if (getattr(part, "id", None) or ast.unparse(part).strip("'")) in telling
        and not name.startswith(("ordmetric_core.ranking.methods", "ordmetric_core.learners"))
    }
    assert found == set()


def test_every_error_of_the_library_has_a_code():
    """The command line's own errors are only ever printed."""
    bare = [
        f"{name}:{node.lineno}"
        for name, node in nodes(ast.Call)
        if getattr(node.func, "id", "") in ("InputError", "ProjectError", "OpenQuestionError")
        and isinstance(node.args[0], ast.Constant | ast.JoinedStr)
        and "code" not in [keyword.arg for keyword in node.keywords]
        and not name.startswith("ordmetric_core.cli")
    ]
    assert bare == []
