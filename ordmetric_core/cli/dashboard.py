"""``ordmetric [FILE]``."""

from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

import typer

from ordmetric_core.cli import launcher
from ordmetric_core.cli.options import (
    READING,
    Levels,
    read_given,
    reading_choices,
    sharing,
)
from ordmetric_core.cli.output import print_messages
from ordmetric_core.errors import InputError
from ordmetric_core.project.folder import project_name, projects_folder
from ordmetric_core.project.storage.database import ENDING


@sharing(READING)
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
        from ordmetric_core.project.tables import keeping

        library = Library()
        if _is_project(file):
            project = library.add_path(file)
        else:
            source = read_given(file, choices)
            print_messages([*source.sites.notices, str(source.sites)])
            name = project_name(file.name)
            project = library.create(name, source.sites, {}, *keeping([source], Settings()))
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
