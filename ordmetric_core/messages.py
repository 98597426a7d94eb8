"""What Ordmetric tells a user. A message is data until it is shown, and nothing parses its text."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, replace
from enum import Enum, auto


class Audience(Enum):
    """Who reads a message. Programs get the terminal's words."""

    TERMINAL = auto()
    DASHBOARD = auto()
    # The client, who has no controls and made no marks.
    REPORT = auto()


@dataclass(frozen=True)
class Message:
    """A notice, or what an error says.

    Attributes
    ----------
    fact, hint : str
        What is the case, and what to do about it, in whole sentences.
    code : str
        The kind of message, for programs and tests. Project files store it, so it never changes.
    column : str or None
        The column that it is about.
    value : str or None
        What was guessed or used, such as a coordinate system, where later steps need it.
    dashboard_hint, report_fact : str or None
        Other words for that audience, where the hint names a flag or the fact speaks to "you".

    Examples
    --------
    >>> guess = Message("Read the sheet A.", "Use --sheet.", code="sheet", dashboard_hint="")
    >>> str(guess), guess.text(Audience.DASHBOARD)
    ('Read the sheet A. Use --sheet.', 'Read the sheet A.')
    """

    fact: str
    hint: str = ""
    _: KW_ONLY
    code: str
    column: str | None = None
    value: str | None = None
    dashboard_hint: str | None = None
    report_fact: str | None = None

    def text(self, audience: Audience) -> str:
        if audience is Audience.REPORT:
            return self.fact if self.report_fact is None else self.report_fact
        has_own = audience is Audience.DASHBOARD and self.dashboard_hint is not None
        return " ".join(filter(None, [self.fact, self.dashboard_hint if has_own else self.hint]))

    def after(self, opening: str) -> "Message":
        """The same message, following a sentence such as "Cannot read sites.csv."."""
        for_report = self.report_fact and f"{opening} {self.report_fact}"
        return replace(self, fact=f"{opening} {self.fact}".strip(), report_fact=for_report)

    def __str__(self) -> str:
        return self.text(Audience.TERMINAL)


def worded(messages: Iterable[Message], audience: Audience = Audience.TERMINAL) -> tuple[str, ...]:
    return tuple(message.text(audience) for message in messages)
