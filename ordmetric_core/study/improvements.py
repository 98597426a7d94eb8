"""Telling a project that a method which ranks it has been improved since."""

from collections.abc import Iterable

from ordmetric_core.messages import Message
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.ranking import can_rank
from ordmetric_core.spec import MARKET_MODEL
from ordmetric_core.storage.scenarios import Scenario
from ordmetric_core.storage.state import ProjectState
from ordmetric_core.wording import listed, quoted


def improvement_notices(state: ProjectState, scenarios: Iterable[Scenario]) -> list[Message]:
    """If figures may differ from those last seen, until the project remembers new revisions."""
    known, cases = state.remembered.revisions, [Scenario.of(state, ""), *scenarios]
    improved = {
        key for key, it in state.remembered.present_revisions.items() if it != known.get(key)
    }
    notices = _on_methods(improved, cases)
    if MARKET_MODEL in improved and any(it.spec.market for it in cases):
        fact = (
            "The market model has been improved, so net sales may differ from those that you saw."
        )
        notices.append(Message(fact, code="method_improved", report_fact=""))
    return notices


def _on_methods(improved: set[str], cases: list[Scenario]) -> list[Message]:
    affected = [
        scenario
        for scenario in cases
        if scenario.spec.method in improved and (can_rank(scenario.marks) or scenario.spec.target)
    ]
    if not affected:
        return []
    labels = list(dict.fromkeys(METHODS[scenario.spec.method].label for scenario in affected))
    subject = f"method {labels[0]} has" if len(labels) == 1 else f"methods {listed(labels)} have"
    where = "" if affected[0] is cases[0] else f" in {listed(quoted(it.name) for it in affected)}"
    notice = Message(
        f"The {subject} been improved since this project was last ranked, so ranks{where} may "
        "differ from those that you saw before.",
        "Your marks and settings are unchanged.",
        code="method_improved",
        report_fact="",
    )
    return [notice]
