"""Training a slow method as a background job."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ordmetric_core.errors import explain
from ordmetric_core.jobs import JOBS, Job, State
from ordmetric_core.messages import Message
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.study.study import Study

# Seconds that a click waits for its own fit, before the page goes on and shows progress.
_TIMEOUT = 1.0


@dataclass(frozen=True)
class Training:
    """Training as it stood when this run first asked.

    ``stale`` means that ``ranking`` is an old one. ``error`` says why no job could start.
    """

    state: State
    job: Job[Ranking] | None = None
    ranking: Ranking | None = None
    stale: bool = False
    shown_version: object = None
    error: Message | None = None
    restart: Callable[[], object] | None = None


def train(project: Path, table: str, study: Study, method: str) -> Training:
    """Find or start the job for these inputs. ``table`` is the digest of the table's cells."""
    task, version = f"training {method}", (table, study.ranking_version(method))
    try:
        ranker = study.prepare(method)
    except Exception as error:
        JOBS.abandon(project, task)
        return Training(State.FAILED, error=explain(error))

    def work(job: Job[Ranking]) -> Ranking:
        def monitor(progress: float, loss: float) -> None:
            learning = "Learning the intervals" if ranker.method.learns_intervals else "Learning"
            job.doing = learning if progress < 1 else "Scoring every site"
            job.advance(progress, loss)

        return ranker.rank(study.marks, monitor)

    # If the last click's fit has not ended, this one would not be quick either.
    before = JOBS.current(project, task)
    is_slow = ranker.target or (before and before.state in (State.RUNNING, State.CANCELLED))
    run = partial(JOBS.run, project, task, version, work, "Getting ready (slow the first time)")
    job = run(timeout=0 if is_slow else _TIMEOUT)
    state, restart = job.state, partial(run, retry=True)
    shown = job if state is State.DONE else JOBS.last_finished(project, task)
    # The rows of another table's ranking would be the wrong sites.
    if shown is None or not (isinstance(shown.version, tuple) and shown.version[0] == table):
        return Training(state, job, restart=restart)
    stale = shown.version != version
    return Training(state, job, shown.result, stale, shown.version, restart=restart)
