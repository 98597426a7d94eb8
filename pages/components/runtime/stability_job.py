"""Chances and the review of the marks, as background jobs that give way to clicks."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ordmetric_core.evaluation.influence import (
    Influence,
    Settling,
    mark_influences,
    settling,
)
from ordmetric_core.jobs import JOBS, Job
from ordmetric_core.progress import Progress
from ordmetric_core.ranking.chances import Chances
from ordmetric_core.ranking.ranking import Ranking

T = TypeVar("T")

# Seconds before work starts, so that the next of several quick clicks cancels it unstarted.
_PAUSE = 0.8
_TASKS = ("chances", "review")
_CHANCES, _REVIEW = _TASKS


@dataclass(frozen=True)
class Review:
    settling: Settling | None
    influences: list[Influence]


def chances_job(project: Path, version: str, ranking: Ranking, timeout: float) -> Job[Chances]:
    return _start(project, _CHANCES, version, lambda _: ranking.chances(), timeout)


def review_job(project: Path, version: str, ranking: Ranking, timeout: float) -> Job[Review]:
    def work(progress: Progress) -> Review:
        settled = settling(ranking, progress=lambda _share: progress(0))
        return Review(settled, mark_influences(ranking, progress=progress))

    return _start(project, _REVIEW, version, work, timeout)


def cancel_outdated(project: Path, version: str) -> None:
    """Free the processor for the click that made this version."""
    for task in _TASKS:
        job = JOBS.current(project, task)
        if job and job.version != version:
            JOBS.abandon(project, task)


def _start(
    project: Path,
    task: str,
    version: str,
    work: Callable[[Progress], T],
    timeout: float,
) -> Job[T]:
    """With ``timeout``, start at once and wait that many seconds; without, start after a pause."""

    def run(job: Job[T]) -> T:
        time.sleep(0 if timeout else _PAUSE)
        job.advance(0)
        return work(job.advance)

    return JOBS.run(project, task, version, run, timeout=timeout)
