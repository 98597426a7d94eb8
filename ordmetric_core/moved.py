"""Keeps the modules that a released manual's examples import at their old names."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

_NEW_NAMES = {
    "ordmetric_core.reporting.evidence_figures": "ordmetric_core.reporting.figures.evidence",
    "ordmetric_core.sites.demos": "ordmetric_core.project.demos",
    "ordmetric_core.sites.surroundings": "ordmetric_core.features",
    "ordmetric_core.sites.surroundings.features": "ordmetric_core.features.surroundings",
    "ordmetric_core.sites.surroundings.points": "ordmetric_core.features.points_of_interest",
}


class MovedModules:
    """An import finder and loader, for ``sys.meta_path``."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in _NEW_NAMES else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Python makes a blank one."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(_NEW_NAMES[module.__name__])
