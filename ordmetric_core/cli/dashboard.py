"""``ordmetric [FILE]``."""

from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

import typer

from ordmetric_core.cli import launcher
from ordmetric_core.cli.options import (
    READING,
    Levels,
    reading_choices,
    sharing,
)
from ordmetric_core.cli.output import print_messages
from ordmetric_core.errors import InputError
from ordmetric_core.storage.database import ENDING
from ordmetric_core.storage.folder import projects_folder


@sharing({"levels": Levels}, READING)
def open_dashboard(
    context: typer.Context,
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="A table of sites or a project file.")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, metavar="N", help="By default, the first free from 8501."),
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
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
        from ordmetric_core.storage.library import Library
        from ordmetric_core.study.study import Study

        library = Library()
        if _is_project(file):
            path = library.add_path(file).path
        else:
            study = Study(file, **choices)
            print_messages([*study.notices, str(study.sites)])
            study.save(path := library.new_path())
        page = f"map?{urlencode({'project': path.stem})}"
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
