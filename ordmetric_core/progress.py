"""The callbacks through which long work tells how far it has come. Both may raise, to cancel."""

from collections.abc import Callable

# Called with the share that is done.
Progress = Callable[[float], object]
# Called during training with the share that is done, and the loss.
Monitor = Callable[[float, float], object]


def no_progress(share: float) -> None:
    """The callback for work that nobody watches."""


def as_monitor(progress: Progress) -> Monitor:
    return lambda share, _loss: progress(share)
