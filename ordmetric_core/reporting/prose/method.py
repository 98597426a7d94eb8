"""How a ranking was made, for a reader who did not make it."""

from collections.abc import Mapping
from textwrap import shorten
from typing import Any

from ordmetric_core.planning.rules import amount
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.ranking.marks import Verdict, kind_names
from ordmetric_core.ranking.methods.base import ORDMETRIC, Option
from ordmetric_core.ranking.ranking import Ranking, has_good_and_bad
from ordmetric_core.reporting.prose.chances import CHANCE_MEANING, tiers_in_words
from ordmetric_core.reporting.prose.examples import examples_in_words, source_in_words
from ordmetric_core.reporting.prose.forecasts import forecast_meaning
from ordmetric_core.reporting.prose.plan import PlanStory
from ordmetric_core.results.results import StudyResults
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.table import display_names
from ordmetric_core.wording import counted, listed, quoted

_LONGEST_ROW = 2000
_KINDS = {
    Role.NUMERIC: "A number",
    Role.ORDINAL: "A scale, from lowest to highest",
    Role.YES_NO: "Yes or no",
    Role.NOMINAL: "Categories",
}


def method_in_words(study: StudyResults) -> list[str]:
    """Paragraphs on what was learned from, how, what a score says, and how picks were chosen."""
    if study.is_unranked:
        return [
            "Nothing was learned. Demand counts as covered if it lies within the stated distance "
            "of "
            "a store, and sites are ranked by the demand that each alone would newly cover.",
            PlanStory(study.plan).proof,
        ]
    ranking = study.ranking
    paragraphs = [
        f"{source_in_words(study)} {_compared(ranking)}{_unused_middling(ranking)}",
        _learning(ranking),
        "A higher score is better, and rank 1 is the best site. A score compares the sites of this "
        "table with one another. It is not a probability, and it knows nothing that the table "
        "leaves out.",
        f"{CHANCE_MEANING} {tiers_in_words()}",
    ]
    if ranking.forecasts:
        text = (
            f"{forecast_meaning(ranking.forecasts)} A store's own forecast has seen its result. "
            "A site is flagged if it lies far outside the stores' experience, where the range may "
            "be too narrow."
        )
        if not study.spec.rules.allow_outside:
            text += " Such a site is picked only by choice."
        paragraphs.append(text)
    return [*paragraphs, *([PlanStory(study.picks).proof] if study.picks else [])]


def settings_in_words(study: StudyResults) -> list[tuple[str, str]]:
    """The record as rows of a label and its text."""
    sites, record = study.order.sites, study.record
    features = ", ".join(column.title for column in sites.feature_columns)
    rows = [
        ("Project", study.name),
        ("Made with", f"{record['software']} {record['version']}"),
        ("Made on", f"{record['made'][:16].replace('T', ' ')} UTC"),
        ("Fingerprint", record["fingerprint"]),
        ("Table", f"{counted(len(sites), 'site')}, digest {record['table']['digest']}"),
    ]
    if study.is_unranked:
        return rows
    ranking, method = study.ranking, study.ranking.ranker.method
    rows.append(("Features", shorten(features, _LONGEST_ROW, placeholder=" and more")))
    rows.append(("Learned from", examples_in_words(ranking)))
    if _ranks_by_likeness(ranking):
        rows.append(("Method", f"Likeness to the marked sites, in place of {method.label}"))
        options = _stated_directions(ranking)
    else:
        rows.append(("Method", f"{method.label} ({method.key})"))
        options = method.options
    rows += [(o.report_label or o.label, _choice(o, method.settings[o.key])) for o in options]
    if study.picks:
        rows.append(("Shortlist", counted(study.spec.rules.count, "site")))
    return rows


def rules_in_words(shortlist: Shortlist) -> list[tuple[str, str]]:
    """Rows of a label and its text."""
    sites, rules, existing = shortlist.ranking.sites, shortlist.rules, shortlist.stores
    phrases = rules.in_words()
    if rules.budget:
        phrases[phrases.index(str(rules.budget))] += (
            f" (the picks add up to {amount(shortlist.spent)})"
        )
    rows = [("Rule", phrase) for phrase in phrases]
    if stores := int(existing.among(sites).sum()):
        where = f", including all where {existing.condition}" if existing.condition else ""
        rows.append(("Existing stores", f"{counted(stores, 'site')} set apart{where}"))
    named = {"Included by choice": rules.pins, "Ruled out by choice": rules.vetoes}
    for label, keys in (named | {"Kept open by choice": rules.stay}).items():
        if keys:
            rows.append((label, listed(display_names(sites, sites.rows(keys).tolist()))))
    return rows + ([("Costs", str(shortlist.costs.costs))] if shortlist.costs else [])


def feature_in_words(column: Column) -> str:
    return (
        f"{_KINDS[column.role]}: {listed(column.levels)}" if column.levels else _KINDS[column.role]
    )


def _ranks_by_likeness(ranking: Ranking) -> bool:
    return not ranking.learned_from and not has_good_and_bad(ranking.marks)


def _stated_directions(ranking: Ranking) -> tuple[Option, ...]:
    method = ranking.ranker.method
    return tuple(o for o in method.options if o.editor == "directions" and method.settings[o.key])


def _compared(ranking: Ranking) -> str:
    sites = ranking.sites
    names = [column.title for column in sites.feature_columns]
    compared = f"All {len(sites):,} sites were compared on {counted(len(names), 'feature')}"
    outcome = sites.column_for(Role.OUTCOME)
    if outcome and outcome.name != ranking.learned_from:
        return f"{compared}: {listed(names)}. {quoted(outcome.title)} is not among them."
    return f"{compared}: {listed(names)}."


def _unused_middling(ranking: Ranking) -> str:
    method = ranking.ranker.method
    uses_middling = method.family == ORDMETRIC or method.learns_from_results
    is_plain = _ranks_by_likeness(ranking) or not uses_middling
    has_middling = any(mark.verdict is Verdict.NEUTRAL for mark in ranking.marks.values())
    return " The middling marks were not used." if is_plain and has_middling else ""


def _learning(ranking: Ranking) -> str:
    method, kinds = ranking.ranker.method, kind_names(ranking.marks)[1:]
    good = {mark.kind for mark in ranking.marks.values() if mark.verdict is Verdict.GOOD}
    if not _ranks_by_likeness(ranking):
        sentences = [
            *method.describe(),
            "Position on the map counts too, as far as the examples bear that out."
            if method.uses_position
            else "Position on the map plays no part in the score.",
        ]
    else:
        marked, likeness = ("good", "more") if good else ("bad", "less")
        sentences = [
            f"With {marked} examples but no {'bad' if good else 'good'} ones, nothing could be "
            f"learned about which features matter. The {likeness} a site resembles the {marked} "
            "examples over all its features, the higher it ranks."
        ]
        if _stated_directions(ranking):
            sentences.append("The features whose direction was set beforehand count as well.")
    if len(good) > 1 and ranking.learned_from:
        sentences.append("Beside results, the kinds of good example are not told apart.")
    elif len(good) > 1:
        named = [*map(quoted, kinds), *(["one with no name"] if "" in good else [])]
        sentences.append(
            f"The good sites are of {len(good)} kinds, {listed(named)}. This is done for each "
            "kind, and a site ranks high if it does well on any one of them."
        )
    return " ".join(sentences)


def _choice(option: Option, value: Any) -> str:
    if not isinstance(value, Mapping):
        labels = (label for label, offered in option.choices.items() if offered == value)
        return next(labels, str(value))
    if option.editor == "directions":
        parts = [
            f"{'more' if sign > 0 else 'less'} {name} is better" for name, sign in value.items()
        ]
    else:
        parts = [f"{name} {weight:g}" for name, weight in value.items()]
    return "; ".join(sorted(parts)) or _choice(option, option.default)
