"""Named scenarios: a project's marks, features, method and rules, kept to return to."""

import sqlite3
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from itertools import count
from typing import Any, Self

from ordmetric_core.cache import Cache
from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.planning.rules import Rules
from ordmetric_core.project.analysis import Analysis, digest
from ordmetric_core.project.file import Project
from ordmetric_core.project.settings import Settings
from ordmetric_core.project.state import ProjectState, read_state
from ordmetric_core.project.storage import stored_marks, stored_sites
from ordmetric_core.project.storage.database import decoding, transaction
from ordmetric_core.project.storage.site_references import read_scenarios, write_scenarios
from ordmetric_core.project.storage.stored_history import set_up_as
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.revision import with_saved_roles
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import listed, quoted

LONGEST_NAME = 80
# What sites are called is no part of a scenario.
_NAMING = (Role.ID, Role.NAME)


@dataclass(frozen=True)
class Scenario:
    """Two scenarios are equal if they rank and pick alike, whatever their names."""

    name: str = field(compare=False)
    saved: datetime = field(compare=False, repr=False)
    marks: dict[str, Mark]
    columns: tuple[Column, ...]
    method: str
    options: dict[str, Any]
    rules: Rules

    @classmethod
    def of(cls, state: ProjectState, name: str) -> Self:
        """The project as it stands."""
        used = (c for c in state.columns if c.role not in (*_NAMING, Role.IGNORED))
        method, rules = state.settings.method, state.settings.shortlist
        options = state.settings.options_of(method)
        return cls(name, datetime.now(UTC), state.marks, tuple(used), method, options, rules)

    def over(self, settings: Settings) -> Settings:
        """The project's settings with this scenario's in their place."""
        return settings.set_up(self.method, self.options, self.rules)

    def applied_to(self, sites: Sites) -> Sites:
        """The table with this scenario's roles. Columns that it did not use are set aside."""
        return with_saved_roles(self.columns, sites)

    def lacking(self, sites: Sites) -> list[Message]:
        """A notice if the table has lost columns since the scenario was saved."""
        gone = [column.name for column in self.columns if column.name not in sites.frame.columns]
        if not gone:
            return []
        fact = (
            f"The scenario {quoted(self.name)} used {listed(map(quoted, gone))}, which the table "
            "no longer has. It is ranked without."
        )
        return [Message(fact, code="scenario_lacks_columns")]

    def analysis(self, present: Analysis) -> Analysis:
        """The analysis of the present table under this scenario."""
        name, sites = f"{present.name} ({self.name})", self.applied_to(present.sites)
        own = replace(present, name=name, marks=self.marks, settings=self.over(present.settings))
        has_same_roles = sites.columns == present.sites.columns
        if has_same_roles and own.ranker_version() == present.ranker_version():
            return own
        # A cache of its own, or it would push the present ranking's work out.
        version = digest(present.sites_version, sites.columns)
        return replace(own, load_sites=lambda: sites, sites_version=version, cache=Cache())


def list_scenarios(project: Project) -> list[Scenario]:
    """In the order saved."""
    with transaction(project.path) as database:
        return _read(database)


def find_scenario(project: Project, name: str) -> Scenario:
    return _find(list_scenarios(project), name)


def save_scenario(project: Project, name: str, *, overwrite: bool = False) -> None:
    """Keep the project's present marks, features, method and rules under this name."""
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        fact = f"A scenario needs a name of 1 to {LONGEST_NAME} characters."
        raise InputError(fact, "Type one.", code="bad_scenario_name")
    with project.changing() as database:
        stored = read_scenarios(database)
        others = _without(stored, name)
        if len(others) < len(stored) and not overwrite:
            raise InputError(
                f"There is a scenario named {quoted(name)} already, and it was kept.",
                "Choose another name.",
                code="scenario_exists",
            )
        write_scenarios(database, [*others, _encode(Scenario.of(read_state(database), name))])


def delete_scenario(project: Project, name: str) -> None:
    with project.changing() as database:
        write_scenarios(database, _without(read_scenarios(database), name))


def restore_scenario(project: Project, name: str) -> None:
    """Return to a scenario. A present state that no scenario holds is first saved as one."""
    with project.changing() as database:
        scenarios, state = _read(database), read_state(database)
        wanted, now = _find(scenarios, name), Scenario.of(state, _spare_name(scenarios))
        if now not in scenarios:
            write_scenarios(database, [*read_scenarios(database), _encode(now)])
        step = stored_marks.apply(database, dict.fromkeys(state.marks) | wanted.marks)
        sides = [_encode(replace(it, marks={})) for it in (now, wanted)]
        if now != wanted:
            stored_marks.record_step(database, step, sides)
        set_up_as(database, sides[1])


def _find(scenarios: list[Scenario], name: str) -> Scenario:
    for scenario in scenarios:
        if _same(scenario.name, name):
            return scenario
    names = listed(quoted(scenario.name) for scenario in scenarios)
    cure = f"It has {names}." if names else "Save one on the Ranking page."
    raise InputError(
        f"This project has no scenario named {quoted(name)}.", cure, code="unknown_scenario"
    )


def _same(name: str, other: str) -> bool:
    return name.casefold().split() == other.casefold().split()


def _without(stored: list[dict[str, Any]], name: str) -> list[dict[str, Any]]:
    with decoding():
        return [scenario for scenario in stored if not _same(scenario["name"], name)]


def _spare_name(scenarios: list[Scenario]) -> str:
    names = (f"Unsaved work {number}" for number in count(1))
    return next(name for name in names if not any(_same(name, it.name) for it in scenarios))


def _read(database: sqlite3.Connection) -> list[Scenario]:
    with decoding():
        return [_decode(scenario) for scenario in read_scenarios(database)]


def _encode(scenario: Scenario) -> dict[str, Any]:
    return {
        "name": scenario.name,
        "saved": scenario.saved.isoformat(),
        "marks": {key: asdict(mark) for key, mark in scenario.marks.items()},
        "columns": [asdict(column) for column in scenario.columns],
        "settings": {
            "method": scenario.method,
            "options": {scenario.method: scenario.options},
            "shortlist": scenario.rules.to_settings(),
        },
    }


def _decode(stored: Mapping[str, Any]) -> Scenario:
    settings = Settings.from_stored(stored["settings"])
    return Scenario(
        name=str(stored["name"]),
        saved=datetime.fromisoformat(stored["saved"]),
        marks={key: stored_marks.mark_from(mark) for key, mark in stored["marks"].items()},
        columns=stored_sites.columns_from(stored),
        method=settings.method,
        options=settings.options_of(settings.method),
        rules=settings.shortlist,
    )
