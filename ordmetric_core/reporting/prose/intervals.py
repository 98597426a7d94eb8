"""What the page and the report say of the steps between levels as a whole."""

from collections.abc import Mapping

from ordmetric_core.evaluation.intervals.findings import Finding, StepPattern
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.ranking.steps import example_count
from ordmetric_core.wording import counted, listed, quoted

WORTH_TITLE = "What each level is worth"
THRESHOLDS_TITLE = "The distance that ordinal LMNN uses"
WORTH_KEY = "With all other features equal. The band is a 90% range, and dashes show equal steps."
THRESHOLDS_KEY = (
    "Its thresholds between levels: the curve is steep over a wide level. They describe a "
    "distance, and not what a level is worth."
)


def steps_source(ranking: Ranking) -> str:
    count = example_count(ranking.examples)
    if ranking.learned_from:
        return f"Learned from {quoted(ranking.learned_from)} at {counted(count, 'site')}."
    return f"Learned from {counted(count, 'mark')}."


def steps_summary(findings: Mapping[str, Finding]) -> str:
    def named(pattern: StepPattern) -> str:
        return listed(name for name, found in findings.items() if found.pattern is pattern)

    said = []
    if names := named(StepPattern.UNEVEN):
        said.append(f"Uneven steps: {names}.")
    if names := named(StepPattern.TURNS):
        said.append(f"Best or worst in the middle: {names}.")
    return " ".join(said) or "No scale is shown to have uneven steps."
