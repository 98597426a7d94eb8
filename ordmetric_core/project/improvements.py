"""Telling a project that a method which ranks it has been improved since."""

from ordmetric_core.messages import Message
from ordmetric_core.project.file import Project
from ordmetric_core.project.scenarios import Scenario, list_scenarios
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.ranking import can_rank
from ordmetric_core.wording import listed, quoted


def improvement_notice(project: Project) -> Message | None:
    """None unless ranks may differ from those last seen. The project is left as it is.

    The notice is given until ``Project.record_revisions`` is called.
    """
    state = project.read()
    known = state.settings.revisions
    improved = {key for key, method in METHODS.items() if method.revision > known.get(key, 1)}
    if not improved:
        return None
    now = Scenario.of(state, "")
    affected = [
        scenario
        for scenario in (now, *list_scenarios(project))
        if scenario.method in improved
        and (can_rank(scenario.marks) or scenario.options.get("learn_from") is not None)
    ]
    if not affected:
        return None
    labels = list(dict.fromkeys(METHODS[scenario.method].label for scenario in affected))
    subject = f"method {labels[0]} has" if len(labels) == 1 else f"methods {listed(labels)} have"
    where = "" if affected[0] is now else f" in {listed(quoted(it.name) for it in affected)}"
    return Message(
        f"The {subject} been improved since this project was last ranked, so ranks{where} may "
        "differ from those that you saw before.",
        "Your marks and settings are unchanged.",
        code="method_improved",
    )
