"""The market model in words."""

from ordmetric_core.planning.market.calibration import LEAST_RESULTS
from ordmetric_core.planning.market.market import Market
from ordmetric_core.wording import counted, quoted


def market_in_words(market: Market) -> list[str]:
    return [_model_in_words(market), share_in_words(market), decay_in_words(market)]


def _model_in_words(market: Market) -> str:
    inputs = market.inputs
    if market.is_in_sales:
        pull = "Each store earns its whole result, and each pick alone its expected one."
    elif inputs.choices.size:
        pull = f"Attraction follows {quoted(inputs.choices.size)}."
    else:
        pull = "Attraction follows the ranking, from half to twice a typical store's."
    return (
        f"A Huff model shares the demand ({inputs.trip_costs.demand.name}) among "
        f"{counted(len(inputs.stores), 'own store')}, the picks, "
        f"{counted(len(inputs.competitors), 'known competitor')} and unseen ones, within "
        f"{inputs.length(inputs.trip_costs.reach)}. {pull}"
    )


def share_in_words(market: Market) -> str:
    """How much moves within the chain, and how that is known."""
    rule, inputs = market.rule, market.inputs
    source = "That follows closures of English pharmacies, and the rivals around."
    if inputs.choices.share:
        source = "That share was set by choice."
    elif rule.events:
        source = f"That is fitted to {rule.events:,} of the chain's past openings and closures."
    return (
        f"If a store closes, a sister next door keeps {rule.share:.0%} of its sales "
        f"({rule.share_at(0.1):.0%} to {rule.share_at(0.9):.0%}), and one "
        f"{inputs.length(float(f'{rule.half_way:.2g}'))} away draws half as strongly. An opening "
        f"takes as much from a store beside it. {source}"
    )


def decay_in_words(market: Market) -> str:
    """Where the distance exponent comes from, and how firm it is."""
    fit, is_given = market.calibration, bool(market.inputs.choices.decay)
    span = "{:.1f} to {:.1f}".format(*fit.decay_range)
    if not fit.basis:
        check = f"Fitting it needs the results of {LEAST_RESULTS} stores, or customers' homes."
    elif fit.basis == "results":
        check = (
            f"Left out in turn, the {fit.count:,} stores' results are typically missed by "
            f"{fit.error:.0%} by this model alone, and by {fit.plain_error:.0%} by their mean."
        )
    else:
        check = (
            f"At homes that it was not fitted to, the model puts {fit.error:.0%} of customers "
            f"at the wrong store, where equal shares put {fit.plain_error:.0%}."
        )
    if is_given:
        return f"The distance exponent was set to {fit.decay:g}. {check}"
    if fit.is_settled:
        return f"The data give a distance exponent of {fit.decay:.1f} ({span}). {check}"
    used = f"the usual {fit.decay:g} is used"
    if fit.is_useful:
        used = f"{fit.decay:.1f} is used, and {span} fits too"
    return (
        "The data do not settle how fast custom falls with distance. As the exponent, "
        f"{used}. {check}"
    )
