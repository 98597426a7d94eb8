"""Telling a project that a method which ranks it has been improved since."""

from collections.abc import Iterable

from ordmetric_core.messages import Message
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.ranking import can_rank
from ordmetric_core.storage.scenarios import Scenario
from ordmetric_core.storage.state import ProjectState
from ordmetric_core.wording import listed, quoted


def improvement_notices(state: ProjectState, scenarios: Iterable[Scenario]) -> list[Message]:
    """One if ranks may differ from those last seen, until the project remembers new revisions."""
    known = state.remembered.revisions
    improved = {key for key, method in METHODS.items() if method.revision > known.get(key, 1)}
    now = Scenario.of(state, "")
    affected = [
        scenario
        for scenario in (now, *scenarios)
        if scenario.spec.method in improved and (can_rank(scenario.marks) or scenario.spec.target)
    ]
    if not affected:
        return []
    labels = list(dict.fromkeys(METHODS[scenario.spec.method].label for scenario in affected))
    subject = f"method {labels[0]} has" if len(labels) == 1 else f"methods {listed(labels)} have"
    where = "" if affected[0] is now else f" in {listed(quoted(it.name) for it in affected)}"
    notice = Message(
        f"The {subject} been improved since this project was last ranked, so ranks{where} may "
        "differ from those that you saw before.",
        "Your marks and settings are unchanged.",
        code="method_improved",
        report_fact="",
    )
    return [notice]
