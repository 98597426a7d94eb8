"""Where a user's projects are kept. Finding that out needs no heavy library."""

import os
import re
from pathlib import Path

from platformdirs import user_data_path

from ordmetric_core.storage.database import ENDING

DELETED = "deleted"


def projects_folder(chosen: str | Path | None = None) -> Path:
    """The chosen folder, or $ORDMETRIC_HOME, or else the user's data folder."""
    folder = chosen or os.environ.get("ORDMETRIC_HOME") or user_data_path("ordmetric", False)
    return Path(folder).expanduser().absolute()


def has_no_projects() -> bool:
    """False also if the folder cannot be read, since the library has the words for that."""
    try:
        names = [path.name for path in projects_folder().iterdir()]
        return not any(name.endswith(ENDING) or name == DELETED for name in names)
    except OSError as error:
        return isinstance(error, FileNotFoundError)


def project_name(file: str) -> str:
    """A file's name without its ending.

    >>> project_name("St. Petersburg sites.xlsx"), project_name("oslo.osm.pbf")
    ('St. Petersburg sites', 'oslo')
    """
    return re.sub(r"(?i)(\.\w{2,4}(?=\.(gz|pbf|zip)$))?\.\w+$", "", file).strip() or "Sites"
