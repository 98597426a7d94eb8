"""Conditions, quotas and budgets as they are typed, on the command line or in Python."""

import re

from ordmetric_core.errors import InputError
from ordmetric_core.planning.rules import Budget, Quota
from ordmetric_core.sites.conditions import Check, Condition, typed_number
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import split

# A heading that holds one of the signs goes in double quotes.
_COLUMN = r'\s*(?:"(?P<quoted>.+?)"|(?P<bare>[^<>=~]*[^<>=~!\s]))\s*'


def typed_condition(text: str) -> Condition:
    signs = " ".join(check for check in Check if check.takes_values)
    example = f'"rent<=4000", with one of the signs {signs}'
    column, found = _parts("condition", text, r"(?P<sign>[<>!=]=|[<>=~])(?P<value>.*)", example)
    check = Check(found["sign"].replace("==", "="))
    values = split([found["value"]]) if check.takes_several else [found["value"]]
    return Condition(column, check, tuple(values))


def typed_quota(text: str) -> Quota:
    rest = r"(?:=\s*(?P<value>\S.*?)\s*)?(?P<sign>[<>])=\s*(?P<count>[0-9]{1,9})"
    example = '"region<=2" for each region, or "region=North>=1" for one'
    column, found = _parts("quota", text, rest, example)
    if found["sign"] == "<":
        return Quota(column, found["value"], most=int(found["count"]))
    return Quota(column, found["value"], least=int(found["count"]))


def typed_budget(text: str | float, sites: Sites) -> Budget:
    """A bare amount limits the investment. What 30.000 means depends on the table's mark."""
    if not isinstance(text, str):
        return Budget("", text)
    if "=" not in text and text.strip()[:1].isdigit():
        return Budget("", typed_number(sites, text))
    column, found = _parts("budget", text, r"<?=(?P<amount>.*\d.*)", '"rent=30000"')
    return Budget(column, typed_number(sites, found["amount"]))


def _parts(what: str, text: str, rest: str, example: str) -> tuple[str, re.Match[str]]:
    """The column that the text starts with, and the match of the whole."""
    if not (found := re.fullmatch(_COLUMN + rest, str(text).strip())):
        fact = f'The {what} "{text}" cannot be read.'
        raise InputError(fact, f"Write it as in {example}.", code=f"unreadable_{what}")
    return found["quoted"] or found["bare"], found
