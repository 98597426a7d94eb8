"""``ordmetric [FILE]``."""

from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

import typer

from ordmetric_core import launcher
from ordmetric_core.cli.options import project_name
from ordmetric_core.cli.output import report


def open_dashboard(
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="A table of sites or a project file.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default, the first free from 8501.")
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
) -> None:
    """Open the dashboard. The word "open" may be left out."""
    from ordmetric_core.project.library import Library
    from ordmetric_core.sites.reading import read_sites

    port = launcher.choose_port(port)
    library = Library()
    page = ""
    if file is not None:
        if _is_project(file):
            project = library.add_path(file)
        else:
            sites = read_sites(file)
            report(sites.notices)
            project = library.create(project_name(file), sites)
        page = f"map?{urlencode({'project': project.id})}"
    launcher.serve(port, library.folder, page, open_browser=not no_browser)


def _is_project(file: Path) -> bool:
    from ordmetric_core.project.file import ENDING

    if file.suffix.lower() == ENDING:
        return True
    try:
        with file.open("rb") as opened:
            return opened.read(16) == b"SQLite format 3\0"
    except OSError:
        # The table reader has the words for a file that is missing or cannot be read.
        return False
