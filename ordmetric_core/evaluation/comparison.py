"""The methods that can learn from what the user has, judged on the same sites."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ordmetric_core.arrays import Floats
from ordmetric_core.errors import InputError, explain
from ordmetric_core.evaluation.cross_validation import (
    BASELINE,
    BASELINE_LABEL,
    predict,
    predict_by_weights,
)
from ordmetric_core.evaluation.estimates import Estimate, is_ahead
from ordmetric_core.evaluation.evidence import MARKS_ONLY, leak_warnings
from ordmetric_core.evaluation.folds import TrialPlan, plan_trial
from ordmetric_core.evaluation.holdout import Measures, measure_all, measure_auroc
from ordmetric_core.evaluation.pair_out import Pairs, choose_pairs, leave_pair_out
from ordmetric_core.evaluation.roc import score_steps
from ordmetric_core.evaluation.truth import Truth
from ordmetric_core.messages import Message
from ordmetric_core.progress import Progress
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.prepared import PreparedSites
from ordmetric_core.ranking.ranking import Ranker, has_good_and_bad
from ordmetric_core.ranking.target import read_target

# Each method's options, by the method's key.
Options = Mapping[str, Mapping[str, Any]]
# As `Progress`, but also told what is being done.
NamedProgress = Callable[[float, str], object]


@dataclass(eq=False)
class MethodResult:
    """One row. It has ``measures`` or a ``problem``.

    ``options`` are all that it was judged with. With no ``key`` it is a weighted sum that is there
    as a yardstick, and cannot be adopted.
    """

    key: str | None
    label: str
    options: Mapping[str, Any] = field(default_factory=dict)
    measures: Measures | None = None
    problem: Message | None = None
    messages: tuple[Message, ...] = ()
    is_behind: bool = False

    @property
    def figure(self) -> Estimate:
        """What rows are ranked by: Spearman's correlation where it was measured, or else AUROC."""
        assert self.measures
        return self.measures.spearman or self.measures.auroc


@dataclass(frozen=True)
class Comparison:
    """Entries best first, then failures. ``is_behind`` means behind the first, beyond noise."""

    entries: tuple[MethodResult, ...]
    sample: str
    trial: TrialPlan | None
    warnings: tuple[Message, ...]

    @property
    def measured(self) -> list[tuple[MethodResult, Measures]]:
        return [(entry, entry.measures) for entry in self.entries if entry.measures]

    @property
    def is_by_order(self) -> bool:
        """Whether the rows' figures are Spearman's correlations."""
        return self.measured[0][1].spearman is not None


def contenders(saved: Options, source: Mapping[str, Any]) -> list[MethodResult]:
    """The rows, yet to be judged. ``source`` holds the options of the target, if there is one."""

    def given(key: str) -> dict[str, Any]:
        own = sorted(saved.get(key, {}).items())
        return {name: value for name, value in own if value is not None}

    entries = [
        MethodResult(key, method.label, {**given(key), **source})
        for key, method in METHODS.items()
        if method.learns_from_results or not source
    ]
    weights = given(BASELINE)
    if source and weights:
        entries.append(MethodResult(None, "Your own weights", weights))
    if source or weights:
        entries.append(MethodResult(None, BASELINE_LABEL))
    return entries


def compare_methods(
    prepared: PreparedSites,
    marks: Mapping[str, Mark],
    truth: Truth | None,
    options: Options,
    source: Mapping[str, Any],
    progress: NamedProgress = lambda share, doing: None,
) -> Comparison:
    """Judge the :func:`contenders` against the truth, or else the marks."""
    entries, target = contenders(options, source), read_target(prepared.sites, source)
    if not (target or has_good_and_bad(marks)):
        raise InputError(
            "Without both good and bad marks, every method gives the same ranking.",
            "Mark a few of each, or learn from known results.",
            code="too_few_marks",
        )
    if truth is None:
        pairs = choose_pairs(prepared.examples(marks))
        _try_each(entries, progress, lambda entry, step: _on_pairs(entry, prepared, pairs, step))
        return Comparison(_ranked(entries), pairs.sample, None, (MARKS_ONLY,))

    trial = plan_trial(prepared, truth, target, marks)
    held = trial.held
    scores: dict[MethodResult, Floats] = {}

    def judge(entry: MethodResult, step: Progress) -> None:
        if entry.key is None:
            found = predict_by_weights(trial, entry.options)
        else:
            found = predict(trial, Ranker(prepared, entry.key, entry.options), step)
        score_steps(found.scores[held.rows])  # refuses missing scores in the method's own row
        entry.messages, scores[entry] = found.messages, found.scores

    _try_each(entries, progress, judge)
    tick, judged = partial(progress, 0.95, "Resampling"), list(scores.values())
    if judged:
        found = measure_all(held, judged, 1, tick) if target else measure_auroc(held, judged, tick)
        for entry, measures in zip(scores, found, strict=True):
            entry.measures = measures
    warnings = leak_warnings(truth, trial.prepared.sites)
    return Comparison(_ranked(entries), held.sample, trial, warnings)


def _on_pairs(entry: MethodResult, prepared: PreparedSites, pairs: Pairs, step: Progress) -> None:
    ranker = Ranker(prepared, entry.key or BASELINE, entry.options)
    entry.messages = ranker.fit(pairs.examples).messages
    entry.measures = leave_pair_out(ranker, pairs, step)


def _try_each(
    entries: list[MethodResult],
    progress: NamedProgress,
    work: Callable[[MethodResult, Progress], None],
) -> None:
    stops: list[Exception] = []

    def step(place: int, share: float) -> None:
        try:
            progress(0.95 * (place + share) / len(entries), f"Trying {entries[place].label}")
        except Exception as stop:
            stops.append(stop)
            raise

    for place, entry in enumerate(entries):
        step(place, 0)
        try:
            work(entry, partial(step, place))
        except Exception as error:
            # A cancellation passes through the method too, and is not its failure.
            if stops:
                raise stops[0] from None
            entry.problem = explain(error)


def _ranked(entries: list[MethodResult]) -> tuple[MethodResult, ...]:
    figures = {entry: entry.figure for entry in entries if entry.measures}
    if not figures:
        assert entries[0].problem
        raise InputError(entries[0].problem.after("No method could rank these sites."))
    leader, *others = sorted(figures, key=lambda entry: -round(figures[entry].value, 12))
    for entry in others:
        entry.is_behind = is_ahead(figures[leader], figures[entry], len(others))
    return (leader, *others, *(entry for entry in entries if entry not in figures))
