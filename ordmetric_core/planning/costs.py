"""What the user says about money. Reading this needs no heavy library."""

import math

from ordmetric_core.errors import InputError
from ordmetric_core.spec_part import SpecPart

LONGEST_HORIZON = 30
# Each field's name in words.
COST_NAMES = {
    "margin": "margin",
    "yearly": "yearly costs",
    "investment": "investment",
    "closing": "cost of closing",
    "horizon": "horizon",
    "discount": "discount rate",
}
SHARES = ("margin", "discount")


class Costs(SpecPart):
    """Each is a number, or the name of a column. Amounts are in the unit of the results.

    ``ramp`` holds a new store's first years as shares of its settled sales. Without it, the
    history's serves, or else the usual one.
    """

    margin: float | str
    yearly: float | str = 0.0
    investment: float | str = 0.0
    closing: float | str = 0.0
    horizon: float | str = 10.0
    discount: float | str = 0.08
    ramp: tuple[float, ...] = ()

    def model_post_init(self, _context: object) -> None:
        for field in COST_NAMES:
            if not isinstance(value := getattr(self, field), str):
                check_cost(field, value)
        if not all(0 <= share <= 2 for share in self.ramp):
            hint = "Give shares of the settled sales, such as 0.6 and 0.9."
            raise InputError("The ramp cannot be used.", hint, code="bad_ramp")

    def __str__(self) -> str:
        values = ((field, name, getattr(self, field)) for field, name in COST_NAMES.items())
        return ", ".join(f"{name} {cost_text(field, it)}" for field, name, it in values if it)

    def __hash__(self) -> int:
        return hash(self.model_dump_json())


def cost_text(field: str, value: float | str) -> str:
    if isinstance(value, str):
        return f'from "{value}"'
    return (
        f"{100 * value:.6g}%"
        if field in SHARES
        else f"{value:,.10g}{' years' if field == 'horizon' else ''}"
    )


def check_cost(field: str, value: float, column: str = "") -> None:
    is_fine, hint = math.isfinite(value), "Give an amount."
    if field in SHARES:
        is_fine, hint = 0 <= value <= 1, "Give 0% to 100%."
    elif field == "horizon":
        is_fine = value in range(1, LONGEST_HORIZON + 1)
        hint = f"Give 1 to {LONGEST_HORIZON} whole years."
    if not is_fine:
        shown, where = (
            f"{value:.0%}" if field in SHARES else f"{value:g}",
            column and f', as in "{column}"',
        )
        raise InputError(
            f"The {COST_NAMES[field]} cannot be {shown}{where}.", hint, code="bad_cost"
        )
