"""What each column of a site table is for."""

from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any

# The origins of the columns that a history adds, and what the second says of a store.
LEVEL_ORIGIN, STATUS_ORIGIN = ("", "history", "level"), ("", "history", "status")
OPEN, CLOSED = "open", "closed"


class Role(StrEnum):
    """A column's job. The values are stored in project files, so they never change."""

    ID = "id"
    NAME = "name"
    LATITUDE = "latitude"
    LONGITUDE = "longitude"
    OUTCOME = "outcome"
    NUMERIC = "numeric"
    ORDINAL = "ordinal"
    YES_NO = "yes_no"
    NOMINAL = "nominal"
    IGNORED = "ignored"

    @property
    def is_feature(self) -> bool:
        return self in (Role.NUMERIC, Role.ORDINAL, Role.YES_NO, Role.NOMINAL)


@dataclass(frozen=True)
class Column:
    """A column's name and role.

    ``levels`` holds an ordinal column's levels from lowest to highest, a yes/no column's word for
    no and then for yes, or a nominal column's categories. A cell's value is its level's position.
    ``missing`` holds the values that stand for "no data". ``order`` keeps the order that the user
    gave the levels, while the column has a role without one. A feature that was made from a layer
    has an ``origin``, which identifies it whatever its heading: the layer, and what was measured.
    """

    name: str
    role: Role
    levels: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    origin: tuple[str, ...] = ()
    label: str = field(default="", compare=False)
    unit: str = field(default="", compare=False)

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def stored(self) -> dict[str, Any]:
        """Without the client's words, which are the spec's."""
        return {it.name: getattr(self, it.name) for it in fields(self) if it.compare}

    @property
    def is_of_history(self) -> bool:
        return self.origin in (LEVEL_ORIGIN, STATUS_ORIGIN)
