"""Roles for the columns that the user has said nothing about."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

import pandas as pd

from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.reading import headings
from ordmetric_core.reading.cells import as_text, filled, holds_numbers
from ordmetric_core.sites.codes import Digits, counts_rows, grades_matches, judge_digits
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.levels import BLANK, off_scale
from ordmetric_core.sites.roles import column_as, guess_column
from ordmetric_core.wording import column_notice, listed, quoted

_HOW_TO_USE = "change its role on the Data page, or name it among the features"
# Many a client's table has a "score" or a "note", and some have one of these. Hardly any has two,
# or one that follows "rank" and "score".
_DISTINCTIVE = {
    "rank_from",
    "rank_to",
    "main_reasons",
    "why_left_out",
    "similar_sites",
    "made_with",
    "warnings_for_all_rows",
    "chance_in_top",
    "similar_stores",
    "shared_with_picks",
    "taken_from_stores",
    *("newly_covered", "covers_alone", "chance_of_loss"),
    *(f"forecast_year_{year}" for year in range(1, 6)),
}
_FORECAST = ["forecast", "forecast_low", "forecast_high"]
_ADDED = {
    *_DISTINCTIVE,
    *_FORECAST,
    *("expected", "gross", "net", "tier", "mark", "note", "pick", "existing_store", "warning"),
    *("action", "payback_years", "present_value", "break_even"),
}
# A client may have a forecast or a tier too. Ours are known by the columns beside them.
_GROUPS = (
    [*_FORECAST, "similar_stores"],
    [*_FORECAST, "expected"],
    [*_FORECAST, "expected", "similar_stores"],
    ["chance_in_top", "tier"],
    ["shared_with_picks", "taken_from_stores", "net"],
    ["gross", "shared_with_picks", "taken_from_stores"],
)


class Guesses:
    """Fills in roles around the chosen ones, those for a single column first.

    A program's own DataFrame is taken at its word. With ``by_content``, as for a file,
    columns that only look like codes are set aside too.
    """

    def __init__(
        self, frame: pd.DataFrame, chosen: Iterable[Column], by_content: bool = False
    ) -> None:
        self.frame, self.by_content = frame, by_content
        self.columns = {column.name: column for column in chosen}
        self.notices: list[Message] = []

    def holder(self, role: Role) -> str | None:
        return next((name for name, column in self.columns.items() if column.role is role), None)

    def earlier_results(self, *, announce: bool) -> None:
        """Set aside what Ordmetric added to an export, or a ranking would learn from itself."""
        added = [
            name for name in added_by_export(list(self.frame.columns)) if name not in self.columns
        ]
        for name in added:
            self._assign(name, Role.IGNORED)
        if added and announce:
            names = listed(map(quoted, added))
            fact = f"The ranking does not use what an earlier export added to this table: {names}."
            hint = f"To use such a column, {_HOW_TO_USE}."
            self.notices.append(Message(fact, hint, code="exported_columns"))

    def coordinates(self) -> None:
        """Keep spare coordinates out of the features, and complete a pair that is half chosen."""
        for north, east in headings.coordinate_pairs(list(self.frame.columns)):
            for name, role in ((north, Role.LATITUDE), (east, Role.LONGITUDE)):
                if name not in self.columns:
                    # The user may have named only the other one of the pair.
                    other = Role.LONGITUDE if role is Role.LATITUDE else Role.LATITUDE
                    wanted = self.holder(other) and not self.holder(role)
                    self._assign(name, role if wanted else Role.IGNORED)

    def id(self, index_name: str | None) -> None:
        """Take the likeliest id. One with a few repeats is still taken, so that they are seen."""
        if self.holder(Role.ID):
            return
        likeness = {name: headings.id_likeness(name) for name in self._open()}
        if index_name in likeness and self.frame[index_name].is_unique:
            likeness[index_name] = 3
        for name in sorted(likeness, key=lambda name: -likeness[name]):
            if self._can_be_id(name, likeness[name]):
                return self._assign(name, Role.ID)
        first = self.frame.columns[0]
        if self.by_content and first not in self.columns and counts_rows(self.frame[first]):
            self._assign(first, Role.ID)

    def name(self) -> None:
        if self.holder(Role.NAME):
            return
        texts = [name for name in self._open() if not holds_numbers(self.frame[name])]
        for name in sorted(texts, key=lambda name: -headings.name_likeness(name)):
            likeness = headings.name_likeness(name)
            if likeness == 3 or (likeness and self._distinct_share(name) > 0.8):
                return self._assign(name, Role.NAME)

    def outcome(self, *, announce: bool) -> None:
        for name in self._open() if self.by_content else ():
            if grades_matches(self.frame[name], self.frame.columns):
                self._assign(name, Role.IGNORED)
                if announce:
                    self._announce_unused(name, "looks like a geocoder's score", "labels")
        likely = [name for name in self._open() if headings.outcome_likeness(name)]
        for name in sorted(likely, key=lambda name: -headings.outcome_likeness(name)):
            wanted = not self.holder(Role.OUTCOME) and self.frame[name].notna().any()
            self._assign(name, Role.OUTCOME if wanted else Role.IGNORED)
            if announce:
                taken = self.columns[name].role is Role.OUTCOME
                verb = "is taken as the" if taken else "looks like an"
                self._announce_unused(name, f"{verb} outcome", "outcome_guessed")

    def rest(self, *, as_features: bool) -> tuple[Column, ...]:
        for name in self._open():
            likeness = headings.id_likeness(name)
            is_id = likeness > 1 or (likeness == 1 and self._can_be_id(name, likeness))
            if as_features and not is_id:
                self._guess_feature(name)
            else:
                self._assign(name, Role.IGNORED)
        return tuple(self.columns[name] for name in self.frame.columns)

    def _open(self) -> list[str]:
        return [name for name in self.frame.columns if name not in self.columns]

    def _assign(self, name: str, role: Role) -> None:
        try:
            self.columns[name] = column_as(self.frame[name], role)
        except InputError as error:
            self.columns[name] = Column(name, Role.IGNORED)
            self.notices.append(error.message)

    def _guess_feature(self, name: str) -> None:
        column = self.columns[name] = guess_column(self.frame[name])
        if column.role is Role.NUMERIC:
            self._check_digits(name)
        elif BLANK in column.levels:
            fact = f"holds only {quoted(column.levels[1])} and blanks, so a blank counts as no."
            self.notices.append(column_notice(name, fact, code="blank_is_no"))
        elif column.role is Role.IGNORED and self.frame[name].notna().any():
            self._announce_unused(name, "looks like labels, codes, dates or free text", "labels")
        elif column.role is Role.NOMINAL and (odd := off_scale(column.levels)):
            fact = (
                f"looks like a scale, but the place of {quoted(odd)} on it is not known, so its "
                "levels count as unordered."
            )
            hint = "Correct it, or make the column ordinal and give the order."
            self.notices.append(column_notice(name, fact, hint, code="level_off_scale"))

    def _check_digits(self, name: str) -> None:
        digits = judge_digits(self.frame[name])
        if digits is Digits.CODE or (self.by_content and counts_rows(self.frame[name])):
            self.columns[name] = Column(name, Role.IGNORED)
            self._announce_unused(name, "looks like codes, dates or a count of rows", "labels")
        elif self.by_content and digits is not Digits.AMOUNT:
            example = quoted(as_text(self.frame[name].dropna().iloc[0]))
            fact = f"holds numbers of one length, such as {example}"
            if digits is Digits.LIKELY_CODE:
                self.columns[name] = Column(name, Role.IGNORED)
                self._announce_unused(name, f"{fact}, which look like codes", "likely_codes")
            else:
                fact += ". They are used as amounts."
                hint = "If they are codes, such as postcodes, leave the column out of the features."
                self.notices.append(column_notice(name, fact, hint, code="likely_amounts"))

    def _announce_unused(self, name: str, reason: str, code: str) -> None:
        fact = f"{reason}, so the ranking does not use it."
        self.notices.append(column_notice(name, fact, f"To use it, {_HOW_TO_USE}.", code=code))

    def _distinct_share(self, name: str) -> float:
        cells = self.frame[name]
        return cells.nunique() / max(cells.count(), 1)

    def _can_be_id(self, name: str, likeness: int) -> bool:
        cells = self.frame[name]
        if likeness == 3:
            return bool(cells.notna().any())
        if cells.dtype.kind == "f" and (cells.dropna() % 1 != 0).any():
            return False
        if likeness == 2:
            return self._distinct_share(name) >= 0.9 and cells.count() >= 0.9 * len(cells)
        if likeness == 0 and (name != self.frame.columns[0] or holds_numbers(cells)):
            return False
        texts = filled(cells)[0]
        if texts.nunique() < len(cells):
            return False
        # Under a heading that says nothing, only codes such as S-014 or 00103 pass.
        is_code = texts.str.fullmatch(r"[A-Za-z]+[-_]?\d[\w-]*|\d+")
        return likeness == 1 or bool(
            is_code.all() and not texts.str.fullmatch(r"0|[1-9]\d{0,14}").all()
        )


def added_by_export(columns: Sequence[str]) -> list[str]:
    """An export adds rank and score, and then others. Those that gave way carry a prefix.

    >>> added_by_export(["rank", "note", "ordmetric_rank", "score", "rank_to", "pick", "size"])
    ['ordmetric_rank', 'score', 'rank_to', 'pick']
    >>> added_by_export(["id", "rank", "score", "note"])
    []
    """
    names = [re.sub("^(?:ordmetric_)+", "", column) for column in columns]
    ours = {
        place
        for place, name in enumerate(names)
        if name != columns[place] and name in {"rank", "score", *_ADDED}
    }
    distinctive = {place for place, name in enumerate(names) if name in _DISTINCTIVE}
    for start in range(len(names)):
        if names[start : start + 2] == ["rank", "score"]:
            rest = list(takewhile(_ADDED.__contains__, names[start + 2 :]))
            run = range(start, start + 2 + len(rest))
            if (ours | distinctive).intersection(run):
                ours.update(run)
    # An export may have been edited since, so that they no longer follow its rank and score.
    if len(distinctive - ours) > 1:
        ours |= distinctive
    for group in _GROUPS:
        for start in range(len(names)):
            if names[start : start + len(group)] == group:
                ours.update(range(start, start + len(group)))
    return [columns[place] for place in sorted(ours)]
