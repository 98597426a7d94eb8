"""The scorecard in words."""

from itertools import groupby

from ordmetric_core.evaluation.holdout import Measures
from ordmetric_core.evaluation.scorecard import Accuracy, Criterion
from ordmetric_core.features.cuts import band_name
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.sites.columns import Role
from ordmetric_core.wording import listed


def how_to_use(ranking: Ranking) -> str:
    text = "Take a site's points from each line and add them up. The best possible site has 100."
    if ranking.uses_position:
        text += " The ranking also counts where a site lies, which the scorecard leaves out."
    return text


def otherwise_label(line: Criterion) -> str:
    return "other or unknown" if line.column.role is Role.NOMINAL else "unknown"


def band_points(line: Criterion) -> list[tuple[str, int]]:
    """Each level or band with its points. Neighbouring bands with equal points are joined."""
    points = line.points.tolist()
    if line.cuts is None:
        pairs = list(zip(line.levels, points, strict=True))
        is_nominal = line.column.role is Role.NOMINAL
        return sorted(pairs, key=lambda pair: (pair[1], pair[0])) if is_nominal else pairs
    ends, found, start = [None, *line.cuts.tolist(), None], [], 0
    for earned, run in groupby(points):
        low, high = ends[start], ends[start := start + len(list(run))]
        found.append((band_name(low, high, line.is_whole), earned))
    return found


def accuracy_rows(accuracy: Accuracy) -> tuple[str, list[tuple[str, str]]]:
    """The measure's name, and its figure for the scorecard, the full model and equal weights."""
    evidence = accuracy.evidence

    def figure(measures: Measures) -> str:
        spearman = measures.spearman if evidence.leads_with_order else None
        return f"{spearman or measures.auroc:z.2f}"

    rows = [
        ("Scorecard", figure(accuracy.measures)),
        ("Full model", figure(evidence.measures)),
        ("Equal weights", figure(evidence.baseline)),
    ]
    if evidence.leads_with_order:
        return "Rank correlation with the results (1 is perfect, 0 is chance)", rows
    return "AUROC: good and bad sites put in the right order (1 is perfect, 0.5 is chance)", rows


def accuracy_sentence(accuracy: Accuracy) -> str:
    measure, rows = accuracy_rows(accuracy)
    figures = listed(f"{name.lower()} {figure}" for name, figure in rows)
    return f"{measure}: {figures}. {accuracy_basis(accuracy)}"


def accuracy_basis(accuracy: Accuracy) -> str:
    return (
        f"Tested on {accuracy.evidence.sample}. No scorecard was made from the sites that tested "
        "it. In brackets are 95% intervals."
    )
