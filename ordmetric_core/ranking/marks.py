"""What the user has said about sites."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from enum import StrEnum

from ordmetric_core.errors import InputError
from ordmetric_core.sites.table import Sites

SiteIds = Iterable[Hashable] | str | int | None


class Verdict(StrEnum):
    """The values are stored in project files, so they never change."""

    GOOD = "good"
    BAD = "bad"
    NEUTRAL = "neutral"

    @property
    def label(self) -> str:
        return "Middling" if self is Verdict.NEUTRAL else self.value.title()

    @property
    def target(self) -> float:
        """The score that a site with this verdict should get."""
        return {Verdict.GOOD: 1.0, Verdict.BAD: -1.0, Verdict.NEUTRAL: 0.0}[self]


@dataclass(frozen=True)
class Mark:
    """The user's word on one site. A good one may be of a named kind, such as "mall"."""

    verdict: Verdict
    kind: str = ""


def collect_marks(
    sites: Sites, good: SiteIds = (), bad: SiteIds = (), neutral: SiteIds = ()
) -> dict[str, Mark]:
    """Turn lists of ids into marks by site key. A site may be in one list only."""
    marks: dict[str, Mark] = {}
    for verdict, ids in ((Verdict.GOOD, good), (Verdict.BAD, bad), (Verdict.NEUTRAL, neutral)):
        for key in sites.keys[sites.rows(_as_list(ids))]:
            earlier = marks.setdefault(key, Mark(verdict)).verdict
            if earlier is not verdict:
                raise InputError(
                    f'Site "{key}" is marked both {earlier} and {verdict}. '
                    "Take it out of one of the two lists."
                )
    return marks


def _as_list(ids: SiteIds) -> list[Hashable]:
    if ids is None:
        return []
    return [ids] if isinstance(ids, str) or not isinstance(ids, Iterable) else list(ids)
