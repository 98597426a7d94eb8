"""What the user has said about sites."""

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    """The values are stored in project files, so they never change."""

    GOOD = "good"
    BAD = "bad"
    NEUTRAL = "neutral"


@dataclass(frozen=True)
class Mark:
    """The user's word on one site."""

    verdict: Verdict
