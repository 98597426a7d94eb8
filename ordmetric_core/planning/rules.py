"""What a shortlist must satisfy. Sites are named by their ids as text."""

import math

from ordmetric_core.arrays import Mask
from ordmetric_core.errors import InputError
from ordmetric_core.geo.speeds import check_travel, journey
from ordmetric_core.sites.columns import CLOSED, OPEN
from ordmetric_core.sites.conditions import Condition
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec_part import Distinct, SpecPart

_USUAL_COUNT = 8
# The most openings that a plan for profit is given, unless the user says.
MOST_FOR_PROFIT = 50
AIMS = {
    "score": "Total score",
    "forecast": "Total forecast",
    "net_sales": "Net sales",
    "coverage": "Demand covered",
    "profit": "Profit",
}


class Quota(SpecPart):
    """Limits on the picks with one value of a column. With no ``value``, on each of its values."""

    column: str
    value: str | None = None
    least: int = 0
    most: int | None = None

    def model_post_init(self, _context: object) -> None:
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


class Budget(SpecPart):
    """The most that a column may add up to over the picks. With none, it is their investment."""

    column: str
    limit: float

    def model_post_init(self, _context: object) -> None:
        if not math.isfinite(self.limit):
            fact = f'The budget for "{self.column}" is not a number.'
            raise InputError(fact, "Give an amount.", code="bad_budget", column=self.column)

    def __str__(self) -> str:
        return f"total {self.column or 'investment'} at most {amount(self.limit)}"


class Stores(SpecPart):
    """The existing stores: these ``ids``, and the sites that meet the ``condition``.

    With ``from_results`` and no condition, they are also the sites that have a result. A history
    adds its open stores, and takes away those that have closed.
    """

    ids: Distinct[str] = ()
    condition: Condition | None = None
    from_results: bool = True

    def among(self, sites: Sites) -> Mask:
        found = sites.has_status(OPEN) | (self.condition.holds(sites) if self.condition else False)
        found &= ~sites.has_status(CLOSED)
        found[sites.rows(self.ids)] = True
        return found


class Rules(SpecPart):
    """``count`` sites are picked, and ``closures`` stores closed, but none of those that ``stay``.

    For profit, both numbers are upper limits. Distances are in metres.
    ``seconds`` limits the search. If ``travel`` is "walk" or "drive", distances are minutes.
    Unless ``allow_outside``, only a pin picks a site far outside the stores' experience.
    """

    count: int = 0
    conditions: Distinct[Condition] = ()
    apart: float = 0.0
    from_stores: float = 0.0
    quotas: Distinct[Quota] = ()
    budget: Budget | None = None
    pins: Distinct[str] = ()
    vetoes: Distinct[str] = ()
    seconds: float = 10.0
    travel: str = ""
    aim: str = "score"
    allow_outside: bool = False
    closures: int = 0
    stay: Distinct[str] = ()

    def model_post_init(self, _context: object) -> None:
        if (least := min(self.count, self.closures)) < 0:
            fact = f"A plan cannot open or close {least} sites."
            raise InputError(fact, "Ask for 0 or more.", code="bad_shortlist_count")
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

    @property
    def is_joint(self) -> bool:
        """Whether what a pick adds to the aim depends on the other picks."""
        return self.needs_market or self.aim == "profit"

    @property
    def needs_market(self) -> bool:
        return self.aim in ("net_sales", "coverage")

    @property
    def is_searched(self) -> bool:
        return bool(self.count or self.closures)

    @property
    def columns(self) -> list[str]:
        """The columns that decide whether a candidate can be picked."""
        named = [rule.column for rule in self.conditions] + [rule.column for rule in self.quotas]
        return named + ([self.budget.column] if self.budget and self.budget.column else [])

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


def usual_count(sites: Sites) -> int:
    return max(1, min(_USUAL_COUNT, len(sites) // 2))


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
