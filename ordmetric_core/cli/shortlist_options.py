"""The options of ``ordmetric rank`` that describe a shortlist, and the rules that they give."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from ordmetric_core.cli.options import ids_option, split
from ordmetric_core.errors import InputError

if TYPE_CHECKING:
    from ordmetric_core.planning.rules import Budget, Quota, Rules
    from ordmetric_core.sites.conditions import Condition
    from ordmetric_core.sites.table import Sites


def _option(metavar: str, help: str) -> typer.models.OptionInfo:
    return typer.Option(metavar=metavar, help=help)


Count = Annotated[int | None, typer.Option(min=1, metavar="N", help="Pick the best N sites.")]
Where = Annotated[
    list[str] | None, _option("CONDITION", 'Picks must meet it: "rent<=4000". Can be repeated.')
]
Apart = Annotated[float | None, _option("METRES", "The least distance between picks.")]
Stores = Annotated[list[str] | None, ids_option("Existing stores, which are never picked.")]
StoresWhere = Annotated[str | None, _option("CONDITION", 'Existing stores, as in "status=open".')]
FromStores = Annotated[float | None, _option("METRES", "The least distance from existing stores.")]
Quotas = Annotated[
    list[str] | None,
    _option("LIMIT", 'Picks for each value, "region<=2", or for one, "region=North>=1".'),
]
Spending = Annotated[str | None, _option("COLUMN=AMOUNT", "The most that picks may add up to.")]
Pins = Annotated[list[str] | None, ids_option("Sites that must be picked.")]
Vetoes = Annotated[list[str] | None, ids_option("Sites that must not be picked.")]
Travel = Annotated[
    str | None, _option("MODE", '"walk" or "drive": --apart and --from-stores are then minutes.')
]
AllowOutside = Annotated[
    bool,
    typer.Option("--allow-outside", help="Also pick sites far outside the stores' experience."),
]
TimeLimit = Annotated[float | None, _option("SECONDS", "For the search; by default 10.")]

# A heading that holds one of the signs goes in double quotes.
_COLUMN = r'\s*(?:"(?P<quoted>.+?)"|(?P<bare>[^<>=~]*[^<>=~!\s]))\s*'


@dataclass(frozen=True)
class ShortlistOptions:
    """As they were typed. Each field is named after its option."""

    shortlist: int | None
    where: list[str] | None
    apart: float | None
    stores: list[str] | None
    stores_where: str | None
    from_stores: float | None
    quota: list[str] | None
    budget: str | None
    pin: list[str] | None
    veto: list[str] | None
    time_limit: float | None
    travel: str | None
    allow_outside: bool

    def check(self, has_stores: bool) -> None:
        """Refuse what is wrong whatever the table holds."""
        given = [name for name, value in vars(self).items() if value not in (None, [])]
        # The documents' best candidates follow these too.
        idle = [name for name in given if name not in ("stores", "stores_where", "allow_outside")]
        if not self.shortlist and idle:
            raise InputError(
                f"--{idle[0].replace('_', '-')} is a rule for a shortlist. Add --shortlist with "
                "the number of sites to pick."
            )
        if self.from_stores and not (self.stores or self.stores_where or has_stores):
            raise InputError(
                "--from-stores needs existing stores. Name them with --stores or --stores-where."
            )
        self._rules(None)

    def rules(self, sites: "Sites") -> "Rules":
        """The rules for this table. Unknown columns and ids are refused here."""
        from ordmetric_core.reporting.lists.formats import check_positions

        rules = self._rules(sites)
        for condition in rules.conditions:
            condition.holds(sites)
        for rule in filter(None, (*rules.quotas, rules.budget)):
            sites.column(rule.column)
        if not rules.existing_stores(sites).any() and rules.store_condition:
            raise InputError(
                f'No site meets --stores-where "{self.stores_where}". Check the value, or leave '
                "the option out."
            )
        if rules.apart or rules.from_stores:
            check_positions(sites, "A least distance", "leave the distance out")
        return rules

    def _rules(self, sites: "Sites | None") -> "Rules":
        from ordmetric_core.planning.rules import Rules

        stores_where, budget = self.stores_where, self.budget
        return Rules(
            count=self.shortlist or 0,
            conditions=tuple(condition_from("--where", text) for text in self.where or []),
            apart=self.apart or 0.0,
            from_stores=self.from_stores or 0.0,
            quotas=tuple(map(_quota, self.quota or [])),
            budget=None if budget is None else _budget(budget, sites),
            pins=_keys(self.pin, sites),
            vetoes=_keys(self.veto, sites),
            stores=_keys(self.stores, sites),
            store_condition=None
            if stores_where is None
            else condition_from("--stores-where", stores_where),
            travel=self.travel or "",
            allow_outside=self.allow_outside,
            seconds=Rules.seconds if self.time_limit is None else self.time_limit,
        )


def _keys(ids: list[str] | None, sites: "Sites | None") -> tuple[str, ...]:
    """Ids as the table spells them, which is how a project stores them."""
    return tuple(split(ids) if sites is None else sites.keys[sites.rows(split(ids))])


def _parts(option: str, text: str, rest: str, example: str) -> tuple[str, re.Match[str]]:
    """The column that the text starts with, and the match of the whole."""
    if not (found := re.fullmatch(_COLUMN + rest, text.strip())):
        raise InputError(f'{option} "{text}" cannot be read. Write it as in {example}.')
    return found["quoted"] or found["bare"], found


def condition_from(option: str, text: str) -> "Condition":
    from ordmetric_core.sites.conditions import Check, Condition

    signs = " ".join(check for check in Check if check.takes_values)
    example = f'{option} "rent<=4000", with one of the signs {signs}'
    column, found = _parts(option, text, r"(?P<sign>[<>!=]=|[<>=~])(?P<value>.*)", example)
    check = Check(found["sign"].replace("==", "="))
    values = split([found["value"]]) if check.takes_several else [found["value"]]
    return Condition(column, check, tuple(values))


def _quota(text: str) -> "Quota":
    from ordmetric_core.planning.rules import Quota

    rest = r"(?:=\s*(?P<value>\S.*?)\s*)?(?P<sign>[<>])=\s*(?P<count>[0-9]{1,9})"
    example = '--quota "region<=2" for each region, or --quota "region=North>=1" for one'
    column, found = _parts("--quota", text, rest, example)
    if found["sign"] == "<":
        return Quota(column, found["value"], most=int(found["count"]))
    return Quota(column, found["value"], least=int(found["count"]))


def _budget(text: str, sites: "Sites | None") -> "Budget":
    from ordmetric_core.planning.rules import Budget
    from ordmetric_core.sites.conditions import typed_number

    column, found = _parts("--budget", text, r"<?=(?P<amount>.*\d.*)", "--budget rent=30000")
    # What 30.000 means depends on the table's decimal mark.
    return Budget(column, 0 if sites is None else typed_number(sites, found["amount"]))
