"""The dashboard's notices, for readers who have no dashboard."""

import re

# A notice gives a fact and then a cure, which starts with one of these words.
_CURE = re.compile(
    r"(?<=[.!?]) "
    r"(?:Mark|Make|Move|Choose|Give|Fill|Add|Use|Ask|Allow|Say|Set|Check|A longer time) .*"
)


def as_fact(notice: str) -> str:
    """A notice without its advice to the analyst.

    >>> as_fact("Your marks are all good. Mark some bad sites.")
    'The marks are all good.'
    """
    fact = _CURE.sub("", notice)
    return fact.replace("your marks", "the marks").replace("Your marks", "The marks")
