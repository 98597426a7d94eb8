"""How far to trust one ranking, beside a simple baseline."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ordmetric_core.arrays import Floats
from ordmetric_core.errors import InputError
from ordmetric_core.evaluation.holdout import (
    HeldOut,
    Measures,
    hold_out,
    leaving_sites_to_judge,
    measure_all,
)
from ordmetric_core.evaluation.pair_out import choose_pairs, leave_pair_out, require_marks
from ordmetric_core.evaluation.truth import Truth, TruthChoice, read_truth
from ordmetric_core.messages import Message
from ordmetric_core.progress import Progress, as_monitor, no_progress
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.ranking.methods.base import Examples
from ordmetric_core.ranking.ranking import Ranker, Ranking
from ordmetric_core.sites.table import Sites

BASELINE, BASELINE_LABEL = "weighted_sum", "Equal weights"
MARKS_ONLY = Message(
    "This figure comes from your marks alone. You probably marked clear-cut sites, and those "
    "flatter it: ordinary sites are harder to tell apart.",
    "An outcome column, even for a few dozen sites, gives firmer evidence.",
    code="marks_only",
    report_fact="This figure comes from the marked examples alone. Examples tend to be clear-cut, "
    "which flatters it: ordinary sites are harder to tell apart.",
)
_USUAL_TOP = 20


@dataclass(frozen=True, eq=False)
class Evidence:
    """``held`` and ``scores`` (of all rows) are None for leave-pair-out on the marks."""

    label: str
    sample: str
    measures: Measures
    baseline: Measures
    warnings: tuple[Message, ...]
    held: HeldOut | None = None
    scores: Floats | None = None
    top: int = 0


def ranking_evidence(
    ranking: Ranking,
    settings: Mapping[str, Any],
    marks: Mapping[str, Mark] | None = None,
    progress: Progress = no_progress,
) -> Evidence:
    """:func:`find_evidence`, for the settings "truth", "evidence_top" and "options" as stored."""
    choice = TruthChoice.from_settings(settings.get("truth"))
    truth = read_truth(ranking.sites, choice, settings.get("options", {}))
    return find_evidence(ranking, truth, settings.get("evidence_top"), marks or {}, progress)


def find_evidence(
    ranking: Ranking,
    truth: Truth | None,
    top: int | None,
    marks: Mapping[str, Mark],
    progress: Progress,
) -> Evidence:
    """Judge a ranking against a truth, or else its marks. InputError says why it cannot be done.

    ``marks`` are left out even if the ranking was learned from a column. ``top`` is the N of
    precision in the top N.
    """
    label, prepared = ranking.ranker.method.label, ranking.prepared
    baseline = Ranker(prepared, BASELINE)
    if truth is None:
        if ranking.learned_from:
            raise InputError(
                f'This ranking was learned from "{ranking.learned_from}", not from marks.',
                "Choose that column, or another, to judge it against.",
                code="no_truth",
            )
        pairs = choose_pairs(prepared.examples(ranking.marks))
        own = leave_pair_out(ranking.ranker, pairs, progress)
        return Evidence(label, pairs.sample, own, leave_pair_out(baseline, pairs), (MARKS_ONLY,))

    marks = {**ranking.marks, **marks}
    judged = leaving_sites_to_judge(ranking, truth, marks, as_monitor(progress))
    held = hold_out(truth, ranking.sites, marks, judged.training_rows).require_enough()
    examples = _examples(judged)
    # With one kind of mark, the ranker would fall back on similarity, which is no weighted sum.
    require_marks(examples, 1)
    simple = Ranking(baseline, {}, baseline.fit(examples), examples.rows)
    usual_top = min(_USUAL_TOP, math.ceil(len(held.rows) / 4))
    top = int(np.clip(usual_top if top is None else top, 1, len(held.rows) // 2))
    own, other = measure_all(held, [judged.values, simple.values], top, lambda: progress(0.5))
    warnings = leak_warnings(truth, ranking.sites)
    if judged is not ranking:
        fact = (
            f'The ranking learned from nearly every site that has "{truth.column}". These figures '
            "are for the same method, learned again with a third of those sites set aside."
        )
        warnings += (Message(fact, code="refitted_to_judge", column=truth.column),)
    return Evidence(label, held.sample, own, other, warnings, held, judged.values, top)


def leak_warnings(truth: Truth, sites: Sites) -> tuple[Message, ...]:
    if not sites.column(truth.column).role.is_feature:
        return ()
    fact = (
        f'"{truth.column}" is also a feature, so the ranking can see the answers and these figures '
        "are too good."
    )
    hint = "Make it the outcome on the Data page."
    return (Message(fact, hint, code="truth_is_feature", column=truth.column),)


def _examples(ranking: Ranking) -> Examples:
    """What the ranking learned from, as examples: a column's sites are split at their mean."""
    target = ranking.ranker.target
    if not (ranking.learned_from and target):
        return ranking.prepared.examples(ranking.marks)
    merit = target.values[ranking.training_rows] * (1 if target.higher_is_better else -1)
    return Examples(ranking.training_rows, np.where(merit > merit.mean(), 1.0, -1.0))
