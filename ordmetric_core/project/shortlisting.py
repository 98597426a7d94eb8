"""A project's shortlist rules, and its notes on sites."""

from collections.abc import Callable, Mapping
from typing import Any

from ordmetric_core.planning.rules import Rules
from ordmetric_core.project.file import Project
from ordmetric_core.project.storage.database import decoding


def stored_rules(settings: Mapping[str, Any]) -> Rules:
    with decoding():
        return Rules.from_settings(settings.get("shortlist"))


def change_rules(project: Project, change: Callable[[Rules], Rules]) -> None:
    """Change the rules as they are on disk, so that another tab's change is kept."""
    project.change_settings(lambda old: {"shortlist": change(stored_rules(old)).to_settings()})


def stored_notes(settings: Mapping[str, Any]) -> dict[str, str]:
    """Notes by site id. A note belongs to its site, whether that is marked, picked or neither."""
    with decoding():
        return {key: str(text) for key, text in settings.get("notes", {}).items()}


def set_note(project: Project, key: str, text: str) -> None:
    """An empty text removes the note."""

    def change(old: Mapping[str, Any]) -> dict[str, Any]:
        notes = stored_notes(old) | {key: text.strip()}
        return {"notes": {site: note for site, note in notes.items() if note}}

    project.change_settings(change)
