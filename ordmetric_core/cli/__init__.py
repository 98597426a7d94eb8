"""The ``ordmetric`` command. Heavy modules load inside the commands, so that help is instant."""

from ordmetric_core.cli.program import main

__all__ = ["main"]
