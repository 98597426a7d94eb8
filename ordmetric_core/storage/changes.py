"""Changes of the spec, roles and found positions, each as one undo step, and taking a step."""

import sqlite3
from collections.abc import Mapping
from typing import Any

import numpy as np

from ordmetric_core.sites.revision import with_roles_of, with_saved_roles
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec import Spec
from ordmetric_core.storage import stored_marks
from ordmetric_core.storage.database import decoding
from ordmetric_core.storage.site_references import follow_sites, renaming_of
from ordmetric_core.storage.stored_history import (
    Stored,
    flattened,
    nested,
    next_step,
    read_sides,
    spec_sides,
)
from ordmetric_core.storage.stored_sites import (
    columns_from,
    load_sites,
    read_facts,
    write_facts,
    write_sites,
)
from ordmetric_core.wording import counted


def read_spec(database: sqlite3.Connection) -> Spec:
    with decoding():
        return Spec.from_stored(read_facts(database)["spec"])


def put_spec(database: sqlite3.Connection, old: Spec, new: Spec) -> Stored:
    """Store the spec, and give the sides of that step."""
    write_facts(database, spec=(stored := new.to_stored()))
    return spec_sides(old.to_stored(), stored)


def put_columns(database: sqlite3.Connection, old: Sites, new: Sites) -> Stored:
    """Store the same rows with other columns, and give the sides of that step."""
    # It imports libraries that the list of saved projects must not wait for.
    from ordmetric_core.sites.found_positions import placements

    write_sites(database, new, old)
    if not new.keys.equals(old.keys):
        follow_sites(database, renaming_of(old, new, np.arange(len(old))))
    elif new.frame is not old.frame and (was := placements(old)) != (now := placements(new)):
        keys = [key for key in {**was, **now} if was.get(key) != now.get(key)]
        sides = [{"positions": {key: side.get(key) for key in keys}} for side in (was, now)]
        label = f"placing {counted(len(keys), 'site')}"
        return {"label": label, "before": sides[0], "after": sides[1]}
    names = [it.name for it in old.columns if it.name in new.frame and it != new.column(it.name)]
    if not names:
        return {}
    before, after = ([sites.column(name).stored for name in names] for sites in (old, new))
    label = "changing a column's role"
    return {"label": label, "before": {"columns": before}, "after": {"columns": after}}


def joined(label: str, *steps: Stored) -> Stored:
    """One step that does all of these."""
    sides = {
        side: {name: part for step in steps for name, part in step.get(side, {}).items()}
        for side in ("before", "after")
    }
    return {"label": label, **sides}


def take_step(database: sqlite3.Connection, *, back: bool) -> bool:
    """Undo or redo, if there is a step to take."""
    if (step := next_step(database, back=back)) is None:
        return False
    stored_marks.take_step(database, step, back=back)
    with decoding():
        _enter(database, read_sides(database, step).get("before" if back else "after", {}))
    return True


def _enter(database: sqlite3.Connection, side: Mapping[str, Any]) -> None:
    if paths := side.get("spec"):
        spec = nested(flattened(read_facts(database)["spec"]) | paths)
        write_facts(database, spec=Spec.from_stored(spec).to_stored())
    if "columns" in side:
        old = load_sites(database)
        columns = [it for it in columns_from(side["columns"]) if it.name in old.frame]
        put_columns(database, old, with_roles_of(columns, old))
    if "positions" in side:
        from ordmetric_core.sites.found_positions import with_placements

        old = load_sites(database)
        write_sites(database, with_placements(old, side["positions"]), old)
    if "only_columns" in side:
        old = load_sites(database)
        put_columns(database, old, with_saved_roles(columns_from(side["only_columns"]), old))
