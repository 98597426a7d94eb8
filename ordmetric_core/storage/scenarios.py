"""Named scenarios: a project's marks, features, method and rules, kept to return to."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from itertools import count
from typing import Any, Self

from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.revision import with_saved_roles
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec import Spec
from ordmetric_core.storage import changes, stored_marks, stored_sites
from ordmetric_core.storage.database import decoding, transaction
from ordmetric_core.storage.project import Project
from ordmetric_core.storage.state import ProjectState, read_state
from ordmetric_core.storage.stored_sites import read_scenarios, write_scenarios
from ordmetric_core.wording import listed, quoted

LONGEST_NAME = 80


@dataclass(frozen=True)
class Scenario:
    """Two scenarios are equal if they rank and pick alike, whatever their names."""

    name: str = field(compare=False)
    saved: datetime = field(compare=False, repr=False)
    marks: dict[str, Mark]
    columns: tuple[Column, ...]
    spec: Spec

    @classmethod
    def of(cls, state: ProjectState, name: str) -> Self:
        """The project as it stands."""
        spec = Spec().with_scenario(state.spec)
        return cls(name, datetime.now(UTC), state.marks, _used(state.columns), spec)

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


def list_scenarios(project: Project) -> list[Scenario]:
    """In the order saved."""
    with transaction(project.path) as database:
        return _read(database)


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
        write_scenarios(database, [*others, encoded(Scenario.of(read_state(database), name))])


def delete_scenario(project: Project, name: str) -> None:
    with project.changing() as database:
        write_scenarios(database, _without(read_scenarios(database), name))


def restore_scenario(project: Project, name: str) -> None:
    """Return to a scenario. A present state that no scenario holds is first saved as one."""
    with project.changing() as database:
        scenarios, state = _read(database), read_state(database)
        wanted, now = find_scenario(scenarios, name), Scenario.of(state, _spare_name(scenarios))
        if now not in scenarios:
            write_scenarios(database, [*read_scenarios(database), encoded(now)])
        step = stored_marks.apply(database, dict.fromkeys(state.marks) | wanted.marks)
        old = stored_sites.load_sites(database)
        of_spec = changes.put_spec(database, state.spec, state.spec.with_scenario(wanted.spec))
        of_roles = changes.put_columns(database, old, with_saved_roles(wanted.columns, old))
        if step or of_spec or of_roles:
            sides = changes.joined("restoring a scenario", of_spec, of_roles)
            stored_marks.record_step(database, step, sides)


def _used(columns: Iterable[Column]) -> tuple[Column, ...]:
    """What sites are called is no part of a scenario."""
    unused = (Role.ID, Role.NAME, Role.IGNORED)
    return tuple(replace(it, origin=()) for it in columns if it.role not in unused)


def find_scenario(scenarios: Sequence[Scenario], name: str) -> Scenario:
    for scenario in scenarios:
        if _same(scenario.name, name):
            return scenario
    names = listed(quoted(scenario.name) for scenario in scenarios)
    cure = f"It has {names}." if names else "Save one on the Plan page."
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


def encoded(scenario: Scenario) -> dict[str, Any]:
    return {
        "name": scenario.name,
        "saved": scenario.saved.isoformat(),
        "marks": {key: asdict(mark) for key, mark in scenario.marks.items()},
        "columns": [column.stored for column in scenario.columns],
        "spec": scenario.spec.to_stored(),
    }


def _decode(stored: Mapping[str, Any]) -> Scenario:
    return Scenario(
        name=str(stored["name"]),
        saved=datetime.fromisoformat(stored["saved"]),
        marks={key: stored_marks.mark_from(mark) for key, mark in stored["marks"].items()},
        columns=_used(stored_sites.columns_from(stored["columns"])),
        spec=Spec().with_scenario(Spec.from_stored(stored["spec"])),
    )
