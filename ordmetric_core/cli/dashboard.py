"""``ordmetric [FILE]``."""

from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

import typer

from ordmetric_core.cli import launcher
from ordmetric_core.cli.options import (
    Crs,
    Decimal,
    Encoding,
    Headings,
    Keep,
    LeaveOut,
    Levels,
    Missing,
    NumberRows,
    Roles,
    Sheet,
    read_given,
    reading_choices,
)
from ordmetric_core.cli.output import print_messages
from ordmetric_core.errors import InputError
from ordmetric_core.project.folder import project_name, projects_folder
from ordmetric_core.project.storage.database import ENDING


def open_dashboard(
    context: typer.Context,
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="A table of sites or a project file.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default, the first free from 8501.")
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    levels: Levels = None,
    crs: Crs = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    headings: Headings = None,
    leave_out: LeaveOut = None,
    keep: Keep = None,
    missing: Missing = None,
    roles: Roles = None,
    number_rows: NumberRows = False,
) -> None:
    """Open the dashboard. The word "open" may be left out."""
    choices = reading_choices(context)
    if choices and (file is None or _is_project(file)):
        raise InputError(
            "Options such as --crs and --sheet say how to read a table. Name a table as FILE, "
            "or leave them out."
        )
    port = launcher.choose_port(port)
    page = ""
    if file is not None:
        from ordmetric_core.project.library import Library
        from ordmetric_core.project.settings import Settings

        library = Library()
        if _is_project(file):
            project = library.add_path(file)
        else:
            source = read_given(file, choices)
            print_messages([*source.sites.notices, str(source.sites)])
            name = project_name(file.name)
            project = library.create(name, source.sites, {}, *source.kept_in(Settings()))
        page = f"map?{urlencode({'project': project.id})}"
    launcher.serve(port, projects_folder(), page, open_browser=not no_browser)


def _is_project(file: Path) -> bool:
    if file.suffix.lower() == ENDING:
        return True
    try:
        with file.open("rb") as opened:
            return opened.read(16) == b"SQLite format 3\0"
    except OSError:
        # The table reader has the words for a file that is missing or cannot be read.
        return False
