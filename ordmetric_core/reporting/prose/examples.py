"""What a ranking learned from, and where that came from."""

from collections import Counter

import numpy as np

from ordmetric_core.arrays import Mask
from ordmetric_core.project.demos import DEMOS
from ordmetric_core.project.engagement import Engagement
from ordmetric_core.ranking.marks import Verdict
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.wording import counted, listed, quoted

BY_JUDGEMENT = "marked by judgement"


def has_result(ranking: Ranking) -> Mask:
    """Which sites have a value in the column that was learned from."""
    if ranking.results is None:
        return np.zeros(len(ranking.sites), dtype=bool)
    return np.isfinite(ranking.results.target.values)


def result_count(ranking: Ranking) -> int:
    """How many results were learned from, which for a large table may be a sample."""
    if ranking.results is None:
        return 0
    if ranking.forecasts:
        return len(ranking.forecasts.stores)
    fit = ranking.model.ordinal_fit
    return len(fit.y if fit else ranking.results.rows)


def examples_in_words(ranking: Ranking) -> str:
    if not ranking.learned_from:
        return _marks(ranking, "site")
    results = f"{quoted(ranking.learned_from)} at {counted(result_count(ranking), 'site')}"
    return f"{results}, and {_marks(ranking, 'example')}" if ranking.marks else results


def origins(engagement: Engagement) -> Counter[str]:
    """The marks that were learned from, counted by a phrase for where they came from."""
    demo, given = DEMOS.get(engagement.settings.demo), {}
    if demo:
        given = dict.fromkeys(demo.good, Verdict.GOOD) | dict.fromkeys(demo.bad, Verdict.BAD)
    found: Counter[str] = Counter()
    for key, mark in engagement.ranking.marks.items():
        if given.get(key) is mark.verdict:
            found["supplied with the demonstration table"] += 1
        else:
            found[
                f"taken from the column {quoted(mark.source)}" if mark.source else BY_JUDGEMENT
            ] += 1
    return found


def source_in_words(engagement: Engagement) -> str:
    ranking, found = engagement.ranking, origins(engagement)
    if len(found) == 1:
        marks = f"examples {next(iter(found))}: {_marks(ranking, 'site')}"
    else:
        parts = listed(f"{count:,} {origin}" for origin, count in sorted(found.items()))
        marks = f"examples: {_marks(ranking, 'site')}, {parts}"
    if ranking.results is None:
        return f"The ranking starts from {marks}."
    target, sites = ranking.results.target, counted(result_count(ranking), "site")
    sentences = [
        f"The ranking was learned from the values of {quoted(target.column)} at {sites}.",
        target.direction,
    ]
    if found:
        sentences.append(f"Where there is no result, it also learned from {marks}.")
    if not ranking.ranker.method.forecasts:
        sentences += ["The marks were not used."] * bool(engagement.marks)
    elif unused := outweighed_marks(engagement):
        sentences.append(unused)
    return " ".join(sentences)


def outweighed_marks(engagement: Engagement) -> str:
    """A sentence on the marks of sites that have a result. It is empty if there are none."""
    ranking = engagement.ranking
    if not (count := int(has_result(ranking)[ranking.sites.rows(engagement.marks)].sum())):
        return ""
    have = "has a result, which counts" if count == 1 else "have results, which count"
    return f"{counted(count, 'marked site')} {have} in place of the mark{'s' * (count > 1)}."


def _marks(ranking: Ranking, noun: str) -> str:
    counts = Counter(mark.verdict for mark in ranking.marks.values())
    parts = [
        f"{counts[verdict]:,} {verdict.label.lower()}" for verdict in Verdict if counts[verdict]
    ]
    return f"{listed(parts)} {noun}{'s' * (len(ranking.marks) > 1)}"
