"""Chances of being in the top fifth, and their tiers, in words."""

from ordmetric_core.evaluation.stability import RANK_LEVEL
from ordmetric_core.ranking.chances import TIERS, USUAL_SHARE

# No model is sure enough of a site to say 0% or 100%.
LEAST_SAID, MOST_SAID = 0.01, 0.99
CHANCE_MEANING = (
    "A site's chance is that of truly being in the top fifth of this table. A site picked at "
    f"random has {USUAL_SHARE:.0%}."
)
RANGE_MEANING = (
    f"A site's true rank should lie in its range {round(10 * RANK_LEVEL)} times in 10. The range "
    "allows for few examples, and for all that the features cannot see."
)


def chance_text(chance: float) -> str:
    """A chance as it is said. It is never rounded up into a better tier.

    >>> [chance_text(chance) for chance in (0.0, 0.012, 0.5, 0.598, 0.996)]
    ['under 1%', '1%', '50%', '59%', 'over 99%']
    """
    if chance < LEAST_SAID:
        return f"under {LEAST_SAID:.0%}"
    if chance > MOST_SAID:
        return f"over {MOST_SAID:.0%}"
    ceiling = min((least - 0.01 for least in TIERS.values() if least > chance), default=1)
    return f"{min(chance, ceiling):.0%}"


def tiers_in_words() -> str:
    *upper, (last, _) = TIERS.items()
    steps = ", ".join(f"{tier} from {least:.0%}" for tier, least in upper)
    return f"The tiers are {steps}, and {last} below that."
