"""How long work tells whoever watches it how far it has come."""

from collections.abc import Callable

# Called with the share that is done. It may raise, to cancel.
Report = Callable[[float], object]


def unreported(share: float) -> None:
    """The report of work that nobody watches."""
