"""Each tested site's score and forecast, from a model that was fitted without it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.evaluation.folds import Fold, TrialPlan
from ordmetric_core.messages import Message
from ordmetric_core.progress import Monitor, Progress, as_monitor, no_progress
from ordmetric_core.ranking.forecasts import USUAL_LEVEL
from ordmetric_core.ranking.methods.base import Examples, Model, Results
from ordmetric_core.ranking.ranking import Ranker, Ranking

BASELINE, BASELINE_LABEL = "weighted_sum", "Equal weights"
# A fold learns from at most this many results. More would hardly change its figures.
MOST_RESULTS = 10_000
_TYPICAL_SITES = 2000
_DECIMALS = 9


@dataclass(frozen=True, eq=False)
class Predictions:
    """By row of the table. Rows that were not tested may hold NaN.

    ``forecasts`` is (n, 4): the forecast, the ends of its range, and the training sites' median.
    """

    scores: Floats
    forecasts: Floats | None = None
    messages: tuple[Message, ...] = ()
    folds: int = 0


def predict(
    trial: TrialPlan,
    ranker: Ranker,
    progress: Progress = no_progress,
    ranking: Ranking | None = None,
    recast: Callable[[Model, Examples | Results], Model] = lambda model, _: model,
) -> Predictions:
    """Learn as the ranking did, in each fold. A ``ranking`` at hand may spare a fit.

    ``recast`` makes what is tested from a fold's model, and from what that learned.
    """
    if ranking and not trial.parts:
        return Predictions(ranking.values, messages=ranking.model.messages)

    def fit(fold: Fold, monitor: Monitor) -> Model:
        known: Any = (
            ranker.results(fold.marks, _training_rows(trial, fold))
            if trial.target
            else ranker.prepared.examples(fold.marks)
        )
        if (key := (ranker, fold.rows.tobytes())) not in trial.models:
            trial.models[key] = (ranker.fit_results if trial.target else ranker.fit)(known, monitor)
        return recast(trial.models[key], known)

    return _in_folds(trial, ranker, fit, progress)


def predict_by_weights(trial: TrialPlan, options: Mapping[str, Any] | None = None) -> Predictions:
    """A weighted sum, by default of equal weights, whose signs come from the same examples."""
    prepared = trial.prepared
    ranker = Ranker(prepared, BASELINE, options)

    def fit(fold: Fold, _monitor: Monitor) -> Model:
        if target := trial.target:
            rows = _training_rows(trial, fold)
            merit = target.values[rows] * (1 if target.higher_is_better else -1)
            middle = np.median(merit)
            is_good = merit > middle if middle < merit.max() else merit == middle
            return ranker.fit(Examples(rows, np.where(is_good, 1.0, -1.0)))
        examples = prepared.examples(fold.marks)
        if len(examples.good) and len(examples.bad):
            return ranker.fit(examples)
        # With marks of one kind, more is better wherever they differ so from the typical site.
        typical = prepared.duplicates.distinct_rows[:_TYPICAL_SITES]
        others = np.full(len(typical), -1.0 if len(examples.good) else 1.0)
        return ranker.fit(Examples(np.r_[examples.rows, typical], np.r_[examples.targets, others]))

    return _in_folds(trial, ranker, fit, no_progress)


def _training_rows(trial: TrialPlan, fold: Fold) -> Rows:
    target = trial.target
    assert target
    rows = trial.result_rows[~np.isin(trial.result_rows, fold.rows)]
    rows = rows[:MOST_RESULTS] if trial.parts else rows
    if len(np.unique(target.values[rows])) < 2:
        raise InputError(
            f'Too few sites differ in "{target.column}" to learn from some and test on the rest.',
            "Fill in the column for more sites.",
            code="too_few_results",
            column=target.column,
        )
    return rows


def _in_folds(
    trial: TrialPlan, ranker: Ranker, fit: Callable[[Fold, Monitor], Model], progress: Progress
) -> Predictions:
    if not trial.parts:
        whole = Fold(np.empty(0, dtype=np.intp), trial.marks)
        model = fit(whole, as_monitor(progress))
        return Predictions(ranker.scores_of(model), messages=model.messages)

    truth, folds = trial.held.truth, trial.folds(ranker.method.is_slow_to_refit)
    tested = np.concatenate([fold.rows for fold in folds])
    features = ranker.prepared.features.take(tested)
    scores, forecasts, turn = np.full(len(truth.values), np.nan), None, 0

    def monitor(share: float, _loss: float) -> None:
        progress((turn + share) / len(folds))

    for turn, fold in enumerate(folds):
        progress(turn / len(folds))
        model, own = fit(fold, monitor), np.isin(tested, fold.rows)
        found = model.score(features).round(_DECIMALS)
        scores[fold.rows] = (_standardised(found) if len(folds) > 1 else found)[own]
        if model.forecaster and trial.can_check_forecasts:
            if forecasts is None:
                forecasts = np.full((len(scores), 4), np.nan)
            hidden = features.take(own)
            forecasts[fold.rows, :3] = model.forecaster.forecast_stores(
                hidden, found[own], fold.rows, USUAL_LEVEL
            )
            forecasts[fold.rows, 3] = np.median(truth.values[model.forecaster.rows])
    # What a fold says of its own results would be untrue of the ranking.
    messages = tuple(notice for notice in model.messages if notice.code != "learned_from_column")
    if len(folds) < len(trial.parts):
        fact = f"It is slow to train, so it was tested in {len(folds)} larger groups."
        messages += (Message(fact, code="fewer_folds"),)
    return Predictions(scores, forecasts, messages, len(folds))


def _standardised(scores: Floats) -> Floats:
    """One fold's scores of all tested sites, on a scale that the folds share.

    Hiding good sites lowers a model's level, so raw scores would put good sites below bad ones
    even if the model knew nothing.
    """
    return np.asarray(((scores - scores.mean()) / (scores.std() or 1.0)).round(_DECIMALS))
