"""Checks of the estimators' parameters. Each error names the parameter and its value."""

from collections.abc import Collection
from math import inf
from numbers import Integral, Real


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in tuple(choices):
        raise ValueError(f"{name} must be one of {', '.join(choices)}; got {value!r}.")


def check_count(name: str, value: object, least: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}; got {value!r}.")


def check_number(name: str, value: object, zero_allowed: bool = False, auto: bool = False) -> None:
    if auto and value == "auto":
        return
    if isinstance(value, Real) and (0 < float(value) < inf or (zero_allowed and value == 0)):
        return
    kind = '"auto" or a number' if auto else "a number"
    bound = "of at least 0" if zero_allowed else "above 0"
    raise ValueError(f"{name} must be {kind} {bound}; got {value!r}.")
