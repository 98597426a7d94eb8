"""What an undo step holds beside marks: its label, and the spec and roles before and after.

A side has only what the step changed. Its ``spec`` goes by paths, such as "rules.pins".
"""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from typing import Any

from ordmetric_core.storage.database import decoding
from ordmetric_core.wording import counted

Stored = dict[str, Any]

_PARTS = ("rules", "stores", "market")
# By path, in the order in which one stands for a step that changed several.
_LISTS = {
    "layers": "layer",
    "rules.pins": "pin",
    "rules.vetoes": "vetoed site",
    "stores.ids": "existing store",
    "rules.conditions": "condition",
    "rules.quotas": "quota",
    "market.closed": "closure",
    "market.moves": "move",
    "rules.stay": "store that must stay",
    "market.added": "competitor",
    "new_sites": "new site",
    "notes": "note",
}
_SINGLES = {
    "history": "the history",
    "target": "the column to learn from",
    "method": "the method",
    "options": "the method's options",
    "recipe": "the catchments",
    "rules.aim": "the aim",
    "rules.budget": "the budget",
    "rules.count": "the shortlist",
    "rules.closures": "the number of closures",
    "costs": "the costs",
    "rules.apart": "the distance apart",
    "rules.from_stores": "the distance from stores",
    "market.demand": "the market",
    "title": "the title",
    "delivery": "the deliverables' words and looks",
    "client": "the client",
    "truth": "what is judged against",
    "evidence_top": "the tested top",
    "hide_marked": "the filter on marked sites",
    "kept_features": "the kept features",
}
_OTHERS = {"rules": "the rules", "stores": "the existing stores", "market": "the market model"}


def flattened(spec: Mapping[str, Any]) -> Stored:
    inner = {f"{part}.{name}": it for part in _PARTS for name, it in spec.get(part, {}).items()}
    return {name: value for name, value in spec.items() if name not in _PARTS} | inner


def nested(paths: Mapping[str, Any]) -> Stored:
    spec: Stored = {}
    for path, value in paths.items():
        part, _, name = path.partition(".")
        if part in _PARTS:
            spec.setdefault(part, {})[name] = value
        else:
            spec[path] = value
    return spec


def spec_sides(before: Mapping[str, Any], after: Mapping[str, Any]) -> Stored:
    """The step from one stored spec to another. It is empty if they are the same."""
    old, new = flattened(before), flattened(after)
    if not (paths := [path for path in new if old.get(path) != new[path]]):
        return {}
    old, new = ({path: side.get(path) for path in paths} for side in (old, new))
    return {"label": _label(old, new), "before": {"spec": old}, "after": {"spec": new}}


def write_sides(database: sqlite3.Connection, step: int, sides: Stored) -> None:
    data = json.dumps(sides).encode()
    database.execute("REPLACE INTO attachments VALUES (?, ?)", (f"step {step}", data))


def read_sides(database: sqlite3.Connection, step: int) -> Any:
    query = "SELECT data FROM attachments WHERE name = ?"
    found = database.execute(query, (f"step {step}",)).fetchone()
    with decoding():
        return json.loads(found[0]) if found else {}


def all_sides(database: sqlite3.Connection) -> Iterator[tuple[int, Any]]:
    for (step,) in database.execute("SELECT number FROM steps").fetchall():
        yield step, read_sides(database, step)


def next_step(database: sqlite3.Connection, *, back: bool) -> int | None:
    """The number of the step that Undo or else Redo would take."""
    query = (
        "max(number) FROM steps WHERE NOT undone" if back else "min(number) FROM steps WHERE undone"
    )
    step: int | None = database.execute(f"SELECT {query}").fetchone()[0]
    return step


def next_label(database: sqlite3.Connection, *, back: bool) -> str:
    """What that step did, such as "removing the budget". Empty if there is none."""
    if (step := next_step(database, back=back)) is None:
        return ""
    sides = read_sides(database, step)
    return str(sides["label"]) if "label" in sides else "the last change"


def forget_spare_attachments(database: sqlite3.Connection) -> None:
    """The sides of steps that are gone, and the layers that neither the spec nor a step names."""
    database.execute(
        "DELETE FROM attachments WHERE name GLOB 'step [0-9]*' "
        "AND name NOT IN (SELECT 'step ' || number FROM steps)"
    )
    for name in removed_layers(database):
        query = "SELECT 1 FROM attachments WHERE name GLOB 'step *' AND instr(data, ?)"
        if not database.execute(query, (json.dumps(name).encode(),)).fetchone():
            database.execute("DELETE FROM attachments WHERE name = ?", (name,))


def removed_layers(database: sqlite3.Connection) -> list[str]:
    """The attachments of layers, histories, logos and templates that are kept only for Undo."""
    query = (
        "SELECT a.name FROM attachments a, facts f WHERE f.name = 'spec' "
        "AND (a.name GLOB 'layer *' OR a.name GLOB 'history *' OR a.name GLOB 'asset *' "
        "OR a.name = 'surroundings') "
        """AND NOT instr(f.value, '"' || a.name || '"')"""
    )
    return [name for (name,) in database.execute(query).fetchall()]


def _label(old: Stored, new: Stored) -> str:
    growth = {path: len(new[path]) - len(old[path] or ()) for path in _LISTS if path in new}
    for verb, sign in (("adding", 1), ("removing", -1)):
        for path, count in growth.items():
            if sign * count > 0:
                return f"{verb} {counted(sign * count, _LISTS[path])}"
    for path in growth:
        return f"changing a {_LISTS[path]}"
    for path in filter(new.__contains__, _SINGLES):
        verb = "changing" if old[path] and new[path] else "setting" if new[path] else "removing"
        return f"{verb} {_SINGLES[path]}"
    return f"changing {_OTHERS.get(next(iter(new)).partition('.')[0], 'a setting')}"
