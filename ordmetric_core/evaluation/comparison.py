"""Every method in the registry, judged on the same sites."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError, explain
from ordmetric_core.evaluation.estimates import is_ahead
from ordmetric_core.evaluation.evidence import BASELINE, BASELINE_LABEL, MARKS_ONLY, leak_warnings
from ordmetric_core.evaluation.holdout import (
    Measures,
    hold_out,
    leaving_sites_to_judge,
    measure_auroc,
)
from ordmetric_core.evaluation.pair_out import Pairs, choose_pairs, leave_pair_out, require_marks
from ordmetric_core.evaluation.roc import score_steps
from ordmetric_core.evaluation.truth import Options, Truth
from ordmetric_core.messages import Message
from ordmetric_core.progress import Progress, as_monitor
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.prepared import PreparedSites
from ordmetric_core.ranking.ranking import Ranker
from ordmetric_core.ranking.target import TARGET_OPTIONS

# As `Progress`, but also told what is being done.
NamedProgress = Callable[[float, str], object]


@dataclass(eq=False)
class MethodResult:
    """One row. It has ``measures`` or a ``problem``. ``key`` is None if it cannot be adopted."""

    key: str | None
    label: str
    options: Mapping[str, Any] = field(default_factory=dict)
    measures: Measures | None = None
    problem: Message | None = None
    messages: tuple[Message, ...] = ()
    is_behind: bool = False


@dataclass(frozen=True)
class Comparison:
    """Entries best first, then failures. ``is_behind`` means behind the first, beyond noise."""

    entries: tuple[MethodResult, ...]
    sample: str
    truth: Truth | None
    warnings: tuple[Message, ...]

    @property
    def measured(self) -> list[tuple[MethodResult, Measures]]:
        return [(entry, entry.measures) for entry in self.entries if entry.measures]


def compare_methods(
    prepared: PreparedSites,
    marks: Mapping[str, Mark],
    truth: Truth | None,
    options: Options,
    progress: NamedProgress = lambda share, doing: None,
) -> Comparison:
    """Fit each method with its own options, and judge all against the truth, or else the marks."""
    examples, entries = prepared.examples(marks), _entries(options)
    if truth is None:
        pairs = choose_pairs(examples)
        _try_each(entries, progress, lambda entry, step: _on_pairs(entry, prepared, pairs, step))
        return Comparison(_ranked(entries), pairs.sample, None, (MARKS_ONLY,))

    require_marks(examples, 1)
    hold_out(truth, prepared.sites, marks).require_enough()
    scores: dict[MethodResult, Floats] = {}
    learned: list[Rows] = []

    def fit(entry: MethodResult, step: Progress) -> None:
        monitor = as_monitor(step)
        ranking = Ranker(prepared, entry.key or BASELINE, entry.options).rank(marks, monitor)
        ranking = leaving_sites_to_judge(ranking, truth, marks, monitor)
        score_steps(ranking.values)  # refuses missing scores here, in the method's own row
        hold_out(truth, prepared.sites, marks, ranking.training_rows).require_enough()
        entry.messages, scores[entry] = ranking.model.messages, ranking.values
        learned.append(ranking.training_rows)

    _try_each(entries, progress, fit)
    held = hold_out(truth, prepared.sites, marks, *learned)
    found = measure_auroc(held, list(scores.values()), lambda: progress(0.95, "Resampling"))
    for entry, measures in zip(scores, found, strict=True):
        entry.measures = measures
    return Comparison(_ranked(entries), held.sample, truth, leak_warnings(truth, prepared.sites))


def _entries(saved: Options) -> list[MethodResult]:
    entries = [
        MethodResult(key, method.label, saved.get(key, {})) for key, method in METHODS.items()
    ]
    if any(saved.get(BASELINE, {}).values()):
        entries.append(MethodResult(None, BASELINE_LABEL))
    return entries


def _on_pairs(entry: MethodResult, prepared: PreparedSites, pairs: Pairs, step: Progress) -> None:
    options = {key: value for key, value in entry.options.items() if key not in TARGET_OPTIONS}
    ranker = Ranker(prepared, entry.key or BASELINE, options)
    entry.messages = ranker.fit(pairs.examples).messages
    if entry.options.get("learn_from"):
        fact = "Judged as learned from the marks, not from its column."
        entry.messages += (Message(fact, code="judged_from_marks"),)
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
    aurocs = {entry: entry.measures.auroc for entry in entries if entry.measures}
    if not aurocs:
        assert entries[0].problem
        raise InputError(entries[0].problem.after("No method could rank these sites."))
    leader, *others = sorted(aurocs, key=lambda entry: -round(aurocs[entry].value, 12))
    for entry in others:
        entry.is_behind = is_ahead(aurocs[leader], aurocs[entry], len(others))
    return (leader, *others, *(entry for entry in entries if entry not in aurocs))
