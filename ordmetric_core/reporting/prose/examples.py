"""What a ranking learned from, and where that came from."""

from collections import Counter

from ordmetric_core.demos import DEMOS
from ordmetric_core.ranking.marks import Verdict
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.results.results import StudyResults
from ordmetric_core.wording import counted, listed, quoted

BY_JUDGEMENT = "marked by judgement"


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
    outcome = quoted(ranking.sites.title(ranking.learned_from))
    results = f"{outcome} at {counted(result_count(ranking), 'site')}"
    return f"{results}, and {_marks(ranking, 'example')}" if ranking.marks else results


def origins(study: StudyResults) -> Counter[str]:
    """The marks that were learned from, counted by a phrase for where they came from."""
    demo, given = DEMOS.get(study.spec.demo), {}
    if demo:
        given = dict.fromkeys(demo.good, Verdict.GOOD) | dict.fromkeys(demo.bad, Verdict.BAD)
    found: Counter[str] = Counter()
    for key, mark in study.ranking.marks.items():
        if given.get(key) is mark.verdict:
            found["supplied with the demonstration table"] += 1
        elif mark.source:
            found[f"taken from the column {quoted(mark.source)}"] += 1
        else:
            found[BY_JUDGEMENT] += 1
    return found


def source_in_words(study: StudyResults) -> str:
    ranking, found = study.ranking, origins(study)
    if len(found) == 1:
        marks = f"examples {next(iter(found))}: {_marks(ranking, 'site')}"
    else:
        parts = listed(f"{count:,} {origin}" for origin, count in sorted(found.items()))
        marks = f"examples: {_marks(ranking, 'site')}, {parts}"
    if ranking.results is None:
        return f"The ranking starts from {marks}."
    target, sites = ranking.results.target, counted(result_count(ranking), "site")
    sentences = [
        f"The ranking was learned from the values of {quoted(study.sites.title(target.column))} "
        f"at {sites}.",
        target.direction,
    ]
    if found:
        sentences.append(f"Where there is no result, it also learned from {marks}.")
    return " ".join(sentences)


def _marks(ranking: Ranking, noun: str) -> str:
    counts = Counter(mark.verdict for mark in ranking.marks.values())
    parts = [
        f"{counts[verdict]:,} {verdict.label.lower()}" for verdict in Verdict if counts[verdict]
    ]
    return f"{listed(parts)} {noun}{'s' if len(ranking.marks) > 1 else ''}"
