"""The openings, closures and moves of a plan."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ordmetric_core.arrays import Floats, Rows

OPEN, CLOSE, MOVE = "open", "close", "move"


def _none() -> Rows:
    return np.arange(0)


@dataclass(frozen=True, eq=False)
class Changes:
    """Rows of the sites. Actions are numbered in this order. The ``moved`` go to ``targets``."""

    opened: Rows = field(default_factory=_none)
    closed: Rows = field(default_factory=_none)
    moved: Rows = field(default_factory=_none)
    targets: Rows = field(default_factory=_none)

    def __len__(self) -> int:
        return len(self.rows)

    def adding(self, opened: Rows, closed: Rows | None = None) -> Self:
        closed = self.closed if closed is None else np.append(closed, self.closed)
        return replace(self, opened=np.append(opened, self.opened), closed=closed)

    @property
    def rows(self) -> Rows:
        return np.concatenate([self.opened, self.closed, self.moved])

    @property
    def kinds(self) -> np.ndarray:
        return np.repeat(
            [OPEN, CLOSE, MOVE], list(map(len, (self.opened, self.closed, self.moved)))
        )

    @property
    def entered(self) -> Rows:
        """The sites where trading starts."""
        return np.append(self.opened, self.targets)

    @property
    def left(self) -> Rows:
        """The sites where it ends."""
        return np.append(self.closed, self.moved)

    def by_action(self, entered: Floats | float = 0.0, left: Floats | float = 0.0) -> Floats:
        """Figures for those two kinds of site, added up for each action."""
        found = np.zeros(len(self))
        found[self.kinds != CLOSE] += entered
        found[self.kinds != OPEN] += left
        return found

    def only(self, action: int) -> Self:
        kind, row = self.kinds[action], self.rows[[action]]
        if kind == MOVE:
            return type(self)(moved=row, targets=self.targets[self.moved == row])
        return type(self)(opened=row) if kind == OPEN else type(self)(closed=row)


NO_CHANGES = Changes()
