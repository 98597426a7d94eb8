"""What the user says about the market. Reading this needs no heavy library."""

import math
from collections.abc import Sequence
from typing import Self

from pydantic import Field

from ordmetric_core.errors import InputError
from ordmetric_core.geo.speeds import check_travel
from ordmetric_core.spec_part import Distinct, SpecPart
from ordmetric_core.wording import quoted

LEAST_DECAY, MOST_DECAY = 0.5, 4.0
LAYER_COLUMNS = {"competitors": "competitor_size", "visits": "visit_count"}


class NewCompetitor(SpecPart):
    """``times`` is its attraction, where a typical store's is 1."""

    name: str
    lat: float
    lon: float
    times: float = 1.0

    def model_post_init(self, _context: object) -> None:
        if not (abs(self.lat) <= 90 and abs(self.lon) <= 180):
            fact = f"The competitor {quoted(self.name)} has no valid position."
            hint = "Give its latitude and longitude, such as 52.52, 13.40."
            raise InputError(fact, hint, code="bad_position")
        if not 0 < self.times < math.inf:
            fact = f"The competitor {quoted(self.name)} cannot have the attraction {self.times:g}."
            raise InputError(fact, "A typical store has 1.", code="bad_size")


class DemandPart(SpecPart):
    """A layer's column, each unit of which counts ``weight`` times."""

    layer: str
    column: str
    weight: float = 1.0

    def model_post_init(self, _context: object) -> None:
        if not 0 < self.weight < math.inf:
            fact = f"{quoted(self.column)} cannot have the weight {self.weight:g}."
            raise InputError(fact, "Give more than 0.", code="bad_weight")


class MarketChoices(SpecPart):
    """Without ``demand``, there is no market. Lengths are metres, or minutes with ``travel``.

    Attributes
    ----------
    demand, competitors, visits : str
        The names of layers. Visits are customers' homes, with the id of the store that each uses.
    amount, competitor_size, visit_count : str
        A column of each. Without it, every row counts alike.
    size : str
        The sites' column of attraction. Without it, attraction comes from the learned model.
    reach, cover, decay : float
        How far anyone travels, how near a store must be to cover them, and the distance exponent.
        Each is worked out if it is 0.
    closed, added, moves
        What is settled: the stores that close, the competitors that open, and each moving store's
        new site. Sites go by their ids.
    weight, more_demand
        What a unit of ``amount`` counts for, and further columns of demand.
    share : float
        What a sister next door keeps of a closed store's sales. It is worked out if it is 0.
    """

    demand: str = ""
    amount: str = ""
    competitors: str = ""
    competitor_size: str = ""
    visits: str = ""
    visit_count: str = ""
    size: str = ""
    travel: str = ""
    reach: float = 0.0
    cover: float = 0.0
    decay: float = 0.0
    closed: Distinct[str] = ()
    added: Distinct[NewCompetitor] = ()
    moves: dict[str, str] = Field(default_factory=dict)
    weight: float = 1.0
    more_demand: Distinct[DemandPart] = ()
    share: float = 0.0

    def model_post_init(self, _context: object) -> None:
        check_travel(self.travel)
        for length in (self.reach, self.cover):
            if not 0 <= length < math.inf:
                fact = f"A distance cannot be {length:g}."
                raise InputError(fact, "Give more than 0.", code="bad_distance")
        if self.decay and not LEAST_DECAY <= self.decay <= MOST_DECAY:
            fact = f"The distance exponent cannot be {self.decay:g}."
            hint = f"Give {LEAST_DECAY:g} to {MOST_DECAY:g}, or none to have it fitted."
            raise InputError(fact, hint, code="bad_exponent")
        if self.share and not 0.01 <= self.share <= 0.99:
            fact = f"The share that moves cannot be {self.share:.0%}."
            raise InputError(fact, "Give 1% to 99%.", code="bad_share")
        for key in self.moves.keys() & self.closed:
            fact = f"{quoted(key)} cannot both close and move."
            raise InputError(fact, "Choose one.", code="closes_and_moves")
        if len(set(self.moves.values())) < len(self.moves):
            raise InputError("Two stores move to one site.", "Change one.", code="site_taken")
        DemandPart(self.demand, self.amount, self.weight)

    @property
    def demand_parts(self) -> list[DemandPart]:
        return [DemandPart(self.demand, self.amount, self.weight), *self.more_demand]

    def with_demand(self, parts: Sequence[DemandPart]) -> Self:
        """With none, there is no market."""
        first, *more = parts or [DemandPart("", "")]
        own = {"demand": first.layer, "amount": first.column, "weight": first.weight}
        return self.changed(**own, more_demand=more)

    @property
    def changes_something(self) -> bool:
        return bool(self and (self.closed or self.added or self.moves))

    @property
    def columns(self) -> list[str]:
        """Those of layers that it uses."""
        return [*(it.column for it in self.demand_parts), self.competitor_size, self.visit_count]

    def __hash__(self) -> int:
        return hash(self.model_dump_json())

    def __bool__(self) -> bool:
        return bool(self.demand)
