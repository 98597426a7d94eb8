"""The options for the stores' results over time."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ordmetric_core.cli.options import by_column, option
from ordmetric_core.errors import InputError
from ordmetric_core.wording import split

if TYPE_CHECKING:
    from ordmetric_core.study.study import Study

HISTORY = {
    "history": option(Path, "FILE", "Learn from results over time. It may be FILE itself."),
    "history_sheet": option(str, "NAME", "Its sheet."),
    "history_id": option(str, "COLUMN", "Its stores' ids."),
    "period": option(list[str], "COLUMN", "Its periods, or its years and then their parts."),
    "result": option(str, "COLUMN", "Its results."),
    "months": option(str, "COLUMN", "The months traded in each period."),
    "opened": option(list[str], "ID=PERIOD", "Correct an opening. With no period, there was none."),
    "closed": option(list[str], "ID=PERIOD", "Correct a closure likewise."),
    "without_stores": option(list[str], "ID,ID", "Stores not to learn from."),
    "without_periods": option(list[str], "A,B", "Periods not to learn from."),
    "keep_periods": option(list[str], "A,B", "Periods that count, though they look like a shock."),
    "usual_ramp": option(list[str], "0.8,0.9", "Shares of the settled level in the first years."),
}
_LISTS = {
    "without_stores": "stores_left_out",
    "without_periods": "periods_left_out",
    "keep_periods": "periods_kept",
}


def history_choices(given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of `Study.with_history`."""
    choices = {name: given.get(name) for name in ("period", "months")}
    choices |= {"id": given.get("history_id"), "sheet": given.get("history_sheet")}
    choices["result"] = given.get("result", given.get("learn_from"))
    choices |= {name: split(given[flag]) for flag, name in _LISTS.items() if flag in given}
    for flag, name in (("opened", "openings"), ("closed", "closures")):
        choices[name] = dict(by_column(f"--{flag}", "S12=2023-04", given.get(flag)))
    if "usual_ramp" in given:
        try:
            choices["usual_ramp"] = list(map(float, split(given["usual_ramp"])))
        except ValueError:
            raise InputError("--usual-ramp needs numbers, as in 0.8,0.92,0.98.") from None
    return choices


def history_in_words(study: "Study") -> list[str]:
    from ordmetric_core.reporting.prose.history import ramp_in_words, which_year

    if not (study.history and (growth := study.growth)):
        return []
    return [ramp_in_words(growth, study.history), which_year(study.history)]
