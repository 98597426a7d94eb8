"""What the user says about the market. Reading this needs no heavy library."""

import math

from ordmetric_core.errors import InputError
from ordmetric_core.geo.speeds import check_travel
from ordmetric_core.spec_part import Distinct, SpecPart
from ordmetric_core.wording import quoted

LEAST_DECAY, MOST_DECAY = 0.5, 4.0
LAYER_COLUMNS = {"demand": "amount", "competitors": "competitor_size", "visits": "visit_count"}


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
    closed, added
        The scenario: the ids of stores that close, and the competitors that open.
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

    @property
    def columns(self) -> list[str]:
        """Those of layers that it uses."""
        return [getattr(self, name) for name in LAYER_COLUMNS.values()]

    def __bool__(self) -> bool:
        return bool(self.demand)
