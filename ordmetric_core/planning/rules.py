"""What a shortlist must satisfy. Sites are named by their ids as text."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Self

import numpy as np

from ordmetric_core.arrays import Mask
from ordmetric_core.errors import InputError
from ordmetric_core.geo.speeds import check_travel, journey
from ordmetric_core.planning.market.choices import LAYER_COLUMNS, MarketChoices
from ordmetric_core.sites.conditions import Condition
from ordmetric_core.sites.table import Sites

USUAL_COUNT = 8
AIMS = {
    "score": "Total score",
    "forecast": "Total forecast",
    "net_sales": "Net sales",
    "coverage": "Demand covered",
}
SITE_LISTS = ("pins", "vetoes", "stores")


@dataclass(frozen=True)
class Quota:
    """Limits on the picks with one value of a column. With no ``value``, on each of its values."""

    column: str
    value: str | None = None
    least: int = 0
    most: int | None = None

    def __post_init__(self) -> None:
        quota = f'The quota on "{self.column}"'
        if self.least < 0 or (self.most is not None and self.most < self.least):
            fact = f"{quota} asks for at least {self.least} and at most {self.most}."
            hint = "Give two counts from 0 up, the smaller one first."
            raise InputError(fact, hint, code="bad_quota", column=self.column)
        if not self.least and self.most is None:
            fact, hint = f"{quota} has no limit.", "Give a least or a most."
            raise InputError(fact, hint, code="quota_without_limit", column=self.column)

    def __str__(self) -> str:
        if self.most is None:
            limit = f"at least {self.least}"
        elif self.least == self.most:
            limit = f"exactly {self.most}"
        else:
            limit = f"{self.least} to {self.most}" if self.least else f"at most {self.most}"
        if self.value is None:
            return f"{limit} for each {self.column}"
        return f"{limit} where {self.column} is {self.value}"


@dataclass(frozen=True)
class Budget:
    """The most that a column may add up to over the picks."""

    column: str
    limit: float

    def __post_init__(self) -> None:
        if not math.isfinite(self.limit):
            fact = f'The budget for "{self.column}" is not a number.'
            raise InputError(fact, "Give an amount.", code="bad_budget", column=self.column)

    def __str__(self) -> str:
        return f"total {self.column} at most {amount(self.limit)}"


@dataclass(frozen=True)
class Rules:
    """``count`` sites are picked; 0 means that there is no shortlist. Distances are in metres.

    Existing stores are those in ``stores`` and those that meet ``store_condition``.
    ``seconds`` limits the search. If ``travel`` is "walk" or "drive", distances are minutes.
    Unless ``allow_outside``, only a pin picks a site far outside the stores' experience.
    """

    count: int = 0
    conditions: tuple[Condition, ...] = ()
    apart: float = 0.0
    from_stores: float = 0.0
    quotas: tuple[Quota, ...] = ()
    budget: Budget | None = None
    pins: tuple[str, ...] = ()
    vetoes: tuple[str, ...] = ()
    stores: tuple[str, ...] = ()
    store_condition: Condition | None = None
    seconds: float = 10.0
    travel: str = ""
    aim: str = "score"
    market: MarketChoices = field(default_factory=MarketChoices)
    allow_outside: bool = False

    def __post_init__(self) -> None:
        for name in ("conditions", "quotas", *SITE_LISTS):
            object.__setattr__(self, name, tuple(dict.fromkeys(getattr(self, name))))
        if self.count < 0:
            fact = f"A shortlist cannot have {self.count} sites."
            raise InputError(fact, "Ask for 1 or more.", code="bad_shortlist_count")
        for metres in (self.apart, self.from_stores):
            if not 0 <= metres < math.inf:
                fact = f"A distance cannot be {metres:g} m."
                raise InputError(fact, "Give 0 or more.", code="bad_distance")
        check_travel(self.travel)
        if self.aim not in AIMS:
            fact = f'A shortlist cannot aim at "{self.aim}".'
            raise InputError(fact, f"Choose one of {', '.join(AIMS)}.", code="bad_aim")
        if not 0 < self.seconds < math.inf:
            fact = f"The time limit cannot be {self.seconds:g} s."
            raise InputError(fact, "Give more than 0.", code="bad_time_limit")

    @classmethod
    def from_settings(cls, stored: Mapping[str, Any] | None) -> Self:
        """The inverse of ``to_settings``. Fields unknown to this release are passed over."""
        known = {it.name for it in fields(cls)}
        values = {name: value for name, value in (stored or {}).items() if name in known}
        for name, kind in (("conditions", Condition), ("quotas", Quota)):
            values[name] = tuple(kind(**item) for item in values.get(name, ()))
        for name, single in (("budget", Budget), ("store_condition", Condition)):
            values[name] = single(**values[name]) if values.get(name) else None
        values["market"] = MarketChoices.from_settings(values.get("market") or {})
        return cls(**values)

    def to_settings(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def is_joint(self) -> bool:
        """Whether what a pick adds to the aim depends on the other picks."""
        return self.aim in ("net_sales", "coverage")

    @property
    def columns(self) -> list[str]:
        """The columns that decide whether a candidate can be picked."""
        named = [rule.column for rule in self.conditions] + [rule.column for rule in self.quotas]
        return named + ([self.budget.column] if self.budget else [])

    def with_status(self, keys: Sequence[str], name: str | None) -> Self:
        """These sites in one of ``SITE_LISTS`` and in no other, or with None, in none.

        An existing store is no candidate, so a pin or a veto passes it over.
        """
        if name in ("pins", "vetoes"):
            stores = set(self.stores)
            keys = [key for key in keys if key not in stores]
        moved = set(keys)
        lists: dict[str, Any] = {
            each: [key for key in getattr(self, each) if key not in moved] for each in SITE_LISTS
        }
        if name:
            lists[name] += keys
        return replace(self, **lists)

    def with_layers(self, names: Collection[str]) -> Self:
        """The rules where only these layers are left."""
        gone: dict[str, Any] = {
            part: ""
            for layer, column in LAYER_COLUMNS.items()
            if getattr(self.market, layer) not in names
            for part in (layer, column)
        }
        market = replace(self.market, **gone)
        return replace(
            self, market=market, aim="score" if self.is_joint and not market else self.aim
        )

    def existing_stores(self, sites: Sites) -> Mask:
        found = np.zeros(len(sites), dtype=bool)
        found[sites.rows(self.stores)] = True
        return found | self.store_condition.holds(sites) if self.store_condition else found

    def length(self, value: float) -> str:
        """Metres or minutes, as they are said. Minutes are rounded down."""
        return (
            journey(math.floor(value * 10 + 1e-6) / 10, self.travel)
            if self.travel
            else distance(value)
        )

    @property
    def apart_in_words(self) -> str:
        return f"picks at least {self.length(self.apart)} apart"

    @property
    def from_stores_in_words(self) -> str:
        return f"at least {self.length(self.from_stores)} from existing stores"

    def in_words(self) -> list[str]:
        """The rules that name no single site, one phrase each."""
        return [
            *([f"aim: {AIMS[self.aim].lower()}"] if self.aim != "score" else []),
            *map(str, self.conditions),
            *([self.apart_in_words] if self.apart else []),
            *([self.from_stores_in_words] if self.from_stores else []),
            *map(str, self.quotas),
            *([str(self.budget)] if self.budget else []),
            *(["sites outside the stores' experience are allowed"] if self.allow_outside else []),
        ]


def distance(metres: float) -> str:
    """A distance as it is said.

    >>> [distance(metres) for metres in (0.2, 850.4, 2000, 1234.5, 120_000)]
    ['0 m', '850 m', '2 km', '1.235 km', '120 km']
    """
    if round(metres) < 1000:
        return f"{metres:.0f} m"
    return f"{amount(math.floor(metres + 0.5) / 1000, 3)} km"


def amount(number: float, decimals: int = 2) -> str:
    return f"{number:,.{decimals}f}".rstrip("0").rstrip(".")
