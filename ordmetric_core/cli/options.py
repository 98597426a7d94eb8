"""Options that several commands share, and reading their values."""

import csv
from pathlib import Path
from typing import Annotated

import typer

Out = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write here; the ending picks the format.")
]


def column_option(help: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="COLUMN", help=help)


def split(values: list[str] | None) -> list[str]:
    """The items of comma-separated lists. An item that holds a comma is in double quotes."""
    rows = csv.reader(
        (line for value in values or [] for line in value.splitlines()), skipinitialspace=True
    )
    return [item.strip() for row in rows for item in row if item.strip()]


def project_name(file: Path) -> str:
    return Path(file.name.removesuffix(".gz")).stem.strip() or "Sites"
