"""What the user says about the history. Reading this needs no heavy library."""

from pydantic import Field

from ordmetric_core.errors import InputError
from ordmetric_core.spec_part import Distinct, SpecPart

# A store has settled in this full year of trading.
SETTLED_YEAR = 5
USUAL_RAMP = (0.8, 0.92, 0.98)


class HistoryChoices(SpecPart):
    """Stores go by the history's ids, and periods by their labels in it.

    Attributes
    ----------
    result, column : str
        What the history calls its figures, and the heading that the stores' levels get.
    source, attachment : str
        The name of its file, and the key under which a project keeps it. With no attachment,
        ``result``, ``months`` and ``opened`` are columns of the sites, which hold one year.
    own_columns : tuple of str
        Headings that tell of results or of what happened later, and so are no features.
    openings, closures : dict
        Corrections: a store's first or last period, or "" if it has none in the history.
    stores_left_out, periods_left_out, periods_kept : tuple of str
        A period is kept although it looks like a shock.
    usual_ramp : tuple of float
        The shares of its settled level that a store is thought to make in its first full years.
    """

    result: str
    column: str
    source: str = ""
    attachment: str = ""
    months: str = ""
    opened: str = ""
    own_columns: tuple[str, ...] = ()
    openings: dict[str, str] = Field(default_factory=dict)
    closures: dict[str, str] = Field(default_factory=dict)
    stores_left_out: Distinct[str] = ()
    periods_left_out: Distinct[str] = ()
    periods_kept: Distinct[str] = ()
    usual_ramp: tuple[float, ...] = USUAL_RAMP

    def model_post_init(self, _context: object) -> None:
        if len(self.usual_ramp) >= SETTLED_YEAR or not all(0.05 <= s <= 2 for s in self.usual_ramp):
            fact = f"The usual ramp cannot be {', '.join(f'{s:g}' for s in self.usual_ramp)}."
            hint = f"Give up to {SETTLED_YEAR - 1} shares from 0.05 to 2, such as 0.8, 0.92, 0.98."
            on_page = "Give shares from 5% to 200%."
            raise InputError(fact, hint, code="bad_ramp", dashboard_hint=on_page)
