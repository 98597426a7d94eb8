"""How far to trust one ranking, beside a simple baseline."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.evaluation.cross_validation import BASELINE, predict, predict_by_weights
from ordmetric_core.evaluation.folds import TrialPlan, plan_trial
from ordmetric_core.evaluation.forecast_errors import ForecastErrors, forecast_errors
from ordmetric_core.evaluation.holdout import HeldOut, Measures, measure_all
from ordmetric_core.evaluation.pair_out import choose_pairs, leave_pair_out
from ordmetric_core.evaluation.truth import Truth, TruthChoice, read_truth, usual_columns
from ordmetric_core.history.backtest import FIGURES, Backtest
from ordmetric_core.messages import Message, worded
from ordmetric_core.notebook import notebook_view
from ordmetric_core.progress import Progress
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.ranking.ranking import Ranker, Ranking, has_good_and_bad
from ordmetric_core.ranking.target import Target, TargetChoice
from ordmetric_core.sites.table import Sites

MARKS_ONLY = Message(
    "This figure comes from your marks alone. You probably marked clear-cut sites, and those "
    "flatter it: ordinary sites are harder to tell apart.",
    code="marks_only",
    report_fact="This figure comes from the marked examples alone. Examples tend to be clear-cut, "
    "which flatters it: ordinary sites are harder to tell apart.",
)
FEWEST_OPENINGS = 8
_USUAL_TOP = 20
_SHOWN = {"auroc": "AUROC", "spearman": "Spearman", "precision": "Precision at the top"}


@dataclass(frozen=True, eq=False)
class Evidence:
    """With no ``trial`` this is only leave-pair-out on the marks, and the ranking is untested.

    ``scores`` is by row. Each tested row's comes from a model that did not learn from it.
    """

    label: str
    sample: str
    measures: Measures
    baseline: Measures
    warnings: tuple[Message, ...]
    trial: TrialPlan | None = None
    scores: Floats | None = None
    top: int = 0
    forecasts: ForecastErrors | None = None
    folds: int = 0
    backtest: Backtest | None = None

    @cached_property
    def openings(self) -> ForecastErrors | None:
        """How the backtest went, if it has enough openings for the verdict to rest on."""
        if self.backtest is None or self.backtest.is_judged.sum() < FEWEST_OPENINGS:
            return None
        table = self.backtest.table[self.backtest.is_judged]
        actual = table["actual"].to_numpy()
        return forecast_errors(actual, table[FIGURES].to_numpy(), actual > np.median(actual))

    @property
    def held(self) -> HeldOut | None:
        return self.trial.held if self.trial else None

    @property
    def title(self) -> str:
        """What the client calls the truth."""
        return self.trial.prepared.sites.title(self.trial.held.truth.column) if self.trial else ""

    @property
    def leads_with_order(self) -> bool:
        """Whether Spearman's correlation is the main figure, and not AUROC."""
        return bool(self.trial and self.trial.target and self.measures.spearman)

    def _repr_html_(self) -> str:
        both = {self.label: self.measures, "Equal weights": self.baseline}
        table = pd.DataFrame(
            {
                label: {name: getattr(own, key) for key, name in _SHOWN.items()}
                for label, own in both.items()
            }
        )
        return notebook_view(f"Tested on {self.sample}", table.dropna(), worded(self.warnings))


def truth_for(
    ranking: Ranking,
    choice: TruthChoice | None,
    described: TargetChoice | None,
    marks: Mapping[str, Mark],
) -> Truth | None:
    return read_truth(ranking.sites, choice, described, *_learned_from(ranking, marks))


def find_evidence(
    ranking: Ranking,
    truth: Truth | None,
    top: int | None,
    marks: Mapping[str, Mark],
    progress: Progress,
    left_out: Rows | None = None,
    parts: Sequence[Rows] = (),
) -> Evidence:
    """Judge a ranking against a truth, or else its marks. InputError says why it cannot be done.

    ``marks`` are the project's, and ``top`` is the N of precision in the top N.
    ``parts`` are rows to hide together, in place of random ones.
    """
    label, prepared = ranking.ranker.method.label, ranking.prepared
    if truth is None:
        pairs = choose_pairs(prepared.examples(ranking.marks))
        own = leave_pair_out(ranking.ranker, pairs, progress)
        other = leave_pair_out(Ranker(prepared, BASELINE), pairs)
        return Evidence(label, pairs.sample, own, other, (MARKS_ONLY,))

    if not (ranking.results or has_good_and_bad(ranking.marks)):
        label = "Similarity to the marks"
    trial = plan_trial(prepared, truth, *_learned_from(ranking, marks), left_out, parts)
    held, simple = trial.held, predict_by_weights(trial)
    found = predict(trial, ranking.ranker, lambda share: progress(0.9 * share), ranking)
    usual_top = min(_USUAL_TOP, math.ceil(len(held.rows) / 4))
    top = int(np.clip(usual_top if top is None else top, 1, len(held.rows) // 2))
    own, other = measure_all(held, [found.scores, simple.scores], top, lambda: progress(0.9))
    errors = None
    if found.forecasts is not None:
        errors = forecast_errors(truth.values[held.rows], found.forecasts[held.rows], held.is_good)
    warnings = leak_warnings(truth, trial.prepared.sites)
    return Evidence(
        label, held.sample, own, other, warnings, trial, found.scores, top, errors, found.folds
    )


def best_evidence(
    ranking: Ranking,
    choice: TruthChoice | None,
    described: TargetChoice | None,
    top: int | None,
    marks: Mapping[str, Mark],
    progress: Progress,
) -> Evidence:
    """The firmest test that can be made, wherever the choice of a truth was left.

    That choice still sets its own column's direction and cut, and serves if no usual column does.
    A feature is no test, since the ranking sees it.
    """
    sites, problems = ranking.sites, []
    usual = usual_columns(sites, *_learned_from(ranking, marks))
    choices = [TruthChoice(name) for name in usual]
    if choice and choice.column in sites.frame.columns:
        place = usual.index(choice.column) if choice.column in usual else len(usual)
        choices[place : place + 1] = [choice, TruthChoice(choice.column, choice.higher_is_better)]
    for tried in choices:
        try:
            truth = truth_for(ranking, tried, described, marks)
            if truth and not leak_warnings(truth, sites):
                return find_evidence(ranking, truth, top, marks, progress)
        except InputError as problem:
            problems.append(problem)
    if ranking.learned_from:
        raise problems[0]
    return find_evidence(ranking, None, top, marks, progress)


def leak_warnings(truth: Truth, sites: Sites) -> tuple[Message, ...]:
    if not sites.column(truth.column).role.is_feature:
        return ()
    fact = (
        f'"{truth.column}" is also a feature, so the ranking can see the answers and these figures '
        "are too good."
    )
    hint = "Make it the outcome on the Data page."
    return (Message(fact, hint, code="truth_is_feature", column=truth.column),)


def _learned_from(
    ranking: Ranking, marks: Mapping[str, Mark]
) -> tuple[Target | None, Mapping[str, Mark]]:
    """Beside results, methods differ in the marks that they use, so the plan counts them all."""
    if ranking.results:
        return ranking.results.target, {**ranking.marks, **marks}
    return None, ranking.marks
