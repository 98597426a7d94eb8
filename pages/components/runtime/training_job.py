"""Ordinal LMNN's training as a background job."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass

from ordmetric_core.errors import explain
from ordmetric_core.jobs import JOBS, Job, State
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.ranking.methods.ordinal.model import OrdinalModel
from ordmetric_core.ranking.ranking import Ranker, Ranking

# Seconds that a click waits for its own fit, before the page goes on and shows progress.
_TIMEOUT = 1.0


@dataclass(frozen=True)
class Training:
    """Training as it stood when this run first asked. ``stale`` means ``ranking`` is an old one."""

    job: Job[Ranking] | None = None
    state: State | None = None
    ranking: Ranking | None = None
    stale: bool = False
    shown_version: Hashable = None
    error: str | None = None
    restart: Callable[[], object] | None = None

    @property
    def has_examples(self) -> bool:
        return self.state is not None

    @property
    def model(self) -> OrdinalModel | None:
        """Its ``inputs`` refer to ``ranking.sites``, where a learned-from column is no feature."""
        model = self.ranking.model if self.ranking else None
        return model if isinstance(model, OrdinalModel) else None


def train(
    slot: Hashable, version: str, prepare: Callable[[], Ranker], marks: Mapping[str, Mark]
) -> Training:
    """Find or start the job for this version of the inputs."""
    before = JOBS.current(slot)
    try:
        ranker = prepare()
    except Exception as error:
        if before:
            before.cancel()
        return Training(state=State.FAILED, error=str(explain(error)))

    def work(job: Job[Ranking]) -> Ranking:
        def monitor(progress: float, loss: float) -> None:
            job.message = "Learning the intervals" if progress < 1 else "Scoring every site"
            job.advance(progress, loss)

        return ranker.rank(marks, monitor)

    def start(again: bool = False) -> Job[Ranking]:
        return JOBS.start(slot, version, work, "Getting ready (slow the first time)", again)

    job = start()
    # If the last click's fit is still running, this one would not be quick either.
    was_interrupted = before is not None and before.state is State.CANCELLED
    if job is not before and not was_interrupted and not ranker.target:
        job.wait(_TIMEOUT)
    state = job.state
    shown = job if state is State.DONE else JOBS.last_finished(slot)
    return Training(
        job,
        state,
        ranking=shown.result if shown else None,
        stale=shown is not None and shown.version != version,
        shown_version=shown.version if shown else None,
        error=job.error,
        restart=lambda: start(again=True),
    )
