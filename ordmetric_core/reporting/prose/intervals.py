"""What the page and the report say of the steps between levels as a whole."""

from collections.abc import Mapping
from functools import partial

from ordmetric_core.evaluation.importance import weigh
from ordmetric_core.evaluation.intervals.findings import Finding, StepPattern, find_spacings
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.ranking.steps import Steps, example_count
from ordmetric_core.reporting.prose.values import feature_text
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import counted, listed, quoted

WORTH_TITLE = "What each level is worth"
THRESHOLDS_TITLE = "The distance that ordinal LMNN uses"
RANGES_KEY = "All other features are held equal, and ranges are 90% ranges."
THRESHOLDS_KEY = (
    "Its thresholds between levels: the curve is steep over a wide level. They describe a "
    "distance, and not what a level is worth."
)
_NEWS = {
    StepPattern.STEPPED: "A step at a threshold",
    StepPattern.UNEVEN: "Uneven steps",
    StepPattern.TURNS: "Best or worst in the middle",
}


def steps_findings(ranking: Ranking) -> dict[str, Finding]:
    """For every feature, in its own units."""
    return find_spacings(ranking.steps(), weigh(ranking), partial(feature_text, ranking.sites))


def worth_key(steps: Steps) -> str:
    """How to read a feature's chart."""
    if steps.is_scale:
        return "Dashes show equal steps."
    shaded = " Orange marks where a step lies." if steps.thresholds else ""
    where = "The line" if steps.role is Role.NUMERIC else "Each dot"
    return f"{where} compares a site with an average one.{shaded}"


def steps_source(ranking: Ranking) -> str:
    count = example_count(ranking.examples)
    if ranking.learned_from:
        outcome = quoted(ranking.sites.title(ranking.learned_from))
        return f"Learned from {outcome} at {counted(count, 'site')}."
    return f"Learned from {counted(count, 'mark')}."


def steps_summary(findings: Mapping[str, Finding], sites: Sites) -> str:
    said, findings = [], {sites.title(name): found for name, found in findings.items()}
    for pattern, opening in _NEWS.items():
        if names := [name for name, found in findings.items() if found.pattern is pattern]:
            said.append(f"{opening}: {listed(names)}.")
    if said:
        return " ".join(said)
    if shown := [name for name, found in findings.items() if found.is_shown]:
        return f"Shown to matter: {listed(shown)}. No threshold or uneven step stands out."
    return "The examples do not show for sure what any one feature is worth."
