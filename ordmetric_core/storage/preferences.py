"""Settings of this computer. A project file from elsewhere cannot change them."""

import json
import threading
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ordmetric_core.errors import InputError
from ordmetric_core.storage.atomic import write_atomically

OPENSTREETMAP = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"
_FILE = "preferences.json"
_changing = threading.Lock()


@dataclass(frozen=True)
class Preferences:
    """Whether the map has a background, and where its tiles come from."""

    show_tiles: bool = True
    tile_address: str = OPENSTREETMAP
    tile_credit: str = "© OpenStreetMap contributors"

    @classmethod
    def load(cls, folder: Path) -> "Preferences":
        try:
            return cls(**json.loads((folder / _FILE).read_text(encoding="utf-8")))
        except FileNotFoundError:
            return cls()
        except (OSError, ValueError, TypeError):
            # The lost setting may have been "no tiles", so send nothing until asked again.
            return cls(show_tiles=False)

    @classmethod
    def change(cls, folder: Path, **values: Any) -> None:
        """Save these fields, and keep what other tabs have saved in the others."""
        with _changing:
            replace(cls.load(folder), **values).save(folder)

    def save(self, folder: Path) -> None:
        address = self.tile_address
        has_parts = all(part in address for part in ("{z}", "{x}", "{y}"))
        if not (address.startswith(("https://", "http://")) and has_parts):
            raise InputError(
                f'"{address}" is no tile address.',
                f"It must start with https:// and hold {{z}}, {{x}} and {{y}}, as in "
                f"{OPENSTREETMAP}.",
                code="bad_tile_address",
            )
        try:
            write_atomically(folder / _FILE, json.dumps(asdict(self)).encode())
        except OSError as error:
            raise InputError(
                f'The setting could not be saved in "{folder}": {error.strerror}.',
                "Check the folder's permissions and free space.",
                code="cannot_write",
            ) from error
