"""The libraries that the product imports are the ones that it asks for."""

import ast
import re
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCE = [ROOT / "app.py", *ROOT.glob("pages/**/*.py"), *ROOT.glob("ordmetric_core/**/*.py")]
INSTALLED_AS = {"PIL": "pillow", "pptx": "python-pptx", "sklearn": "scikit-learn"}


def imported_libraries():
    modules = set()
    for node in (node for path in SOURCE for node in ast.walk(ast.parse(path.read_bytes()))):
        if isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules.add(node.module)
    tops = {module.partition(".")[0] for module in modules}
    tops -= {*sys.stdlib_module_names, "ordmetric_core", "pages"}
    return {INSTALLED_AS.get(top, top.replace("_", "-")) for top in tops}


def names_in(requirements):
    return {found[0].lower() for line in requirements if (found := re.match(r"[\w-]+", line))}


def test_every_imported_library_is_listed_and_none_in_vain():
    required = names_in((ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    optional = names_in(line for extra in extras.keys() - {"dev"} for line in extras[extra])
    imported = imported_libraries()
    assert imported - required - optional == set()
    assert required - imported == set()
