"""The folder that holds a user's projects."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ordmetric_core.messages import Message
from ordmetric_core.storage.atomic import remove_old_drafts
from ordmetric_core.storage.folder import DELETED, projects_folder
from ordmetric_core.storage.project import ENDING, Project, ProjectError

KEPT_DAYS = 30


@dataclass(frozen=True)
class Entry:
    """One line in the list of projects. ``problem`` says why a file cannot be opened."""

    id: str
    name: str
    site_count: int
    mark_count: int
    modified: datetime
    problem: Message | None = None


class Library:
    """The projects in ``folder``: by default $ORDMETRIC_HOME, or else the user's data folder."""

    def __init__(self, folder: str | Path | None = None) -> None:
        self.folder = projects_folder(folder)

    def open(self, id: str) -> Project:
        """The project with this id, if its file is sound."""
        project = Project(self._path_of(id))
        project.check()
        return project

    def entries(self) -> list[Entry]:
        """Every project file, the one changed last first."""
        entries = []
        for path in self._paths().values():
            # Another tab may delete a project while the list is being made.
            with suppress(FileNotFoundError):
                entries.append(_describe(path))
        return sorted(entries, key=lambda entry: entry.modified, reverse=True)

    @property
    def deleted(self) -> "Library":
        """The projects that can be brought back. Those that have waited too long are purged."""
        found = Library(self.folder / DELETED)
        for id, path in found._paths().items():
            with suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > KEPT_DAYS * 86_400:
                    found.purge(id)
        return found

    def delete(self, id: str) -> None:
        """Put a project among the ``deleted``, also a damaged one."""
        self._move(id, self.deleted)

    def restore(self, id: str) -> None:
        self.deleted._move(id, self)

    def _move(self, id: str, other: "Library") -> None:
        """A journal of a change that was cut off goes along. The days count from now."""
        path, target = self._path_of(id), other.new_path()
        with self._explained():
            target = target if (same := other.folder / path.name).exists() else same
            if (journal := Path(f"{path}-journal")).exists():
                journal.rename(f"{target}-journal")
            os.utime(path.rename(target))

    def purge(self, id: str) -> None:
        """Remove a project for good."""
        path = self._path_of(id)
        with self._explained():
            path.unlink(missing_ok=True)
            Path(f"{path}-journal").unlink(missing_ok=True)

    @contextmanager
    def completing(self, project: Project) -> Iterator[Project]:
        """Further steps in making a new project. If one fails, no half-made project stays."""
        try:
            yield project
        except Exception:
            with suppress(ProjectError):
                self.purge(project.id)
            raise

    def add_file(self, data: bytes) -> Project:
        """Keep an uploaded project file as a new project."""
        return Project.from_bytes(self.new_path(), data)

    def add_path(self, path: str | Path) -> Project:
        """Copy a project file in as a new project, or open it if it is in this folder already."""
        path = Path(path).resolve()
        if path.parent == self.folder.resolve() and path.suffix == ENDING:
            return self.open(path.stem)
        return self.add_file(Project(path).to_bytes())

    def _paths(self) -> dict[str, Path]:
        with self._explained():
            paths = self.folder.iterdir() if self.folder.exists() else ()
            return {path.stem: path for path in paths if path.suffix == ENDING and path.is_file()}

    def _path_of(self, id: str) -> Path:
        # An id comes from a URL, so it is only looked up, never made into a path.
        path = self._paths().get(id)
        if path is None:
            raise ProjectError(
                "There is no such project on this computer: it may have been deleted.",
                "Open another project.",
                code="project_missing",
            )
        return path

    def new_path(self) -> Path:
        """Where a new project can be saved."""
        with self._explained():
            # Clients' data is confidential, so a new folder is closed to other accounts.
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            remove_old_drafts(self.folder)
        return self.folder / f"{secrets.token_hex(6)}{ENDING}"

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ProjectError(
                f'The projects folder "{self.folder}" cannot be used: {error.strerror}.',
                "Check its permissions and free space, or set ORDMETRIC_HOME to another folder.",
                code="folder_unusable",
            ) from error


def _describe(path: Path) -> Entry:
    project = Project(path)
    try:
        project.check()
        state = project.read()
    except ProjectError as error:
        modified = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
        return Entry(project.id, path.name, 0, 0, modified, problem=error.message)
    return Entry(project.id, state.name, state.site_count, len(state.marks), state.modified)
