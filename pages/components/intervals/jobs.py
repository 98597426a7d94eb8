"""The Intervals page's background work, which follows the ranking."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from ordmetric_core.jobs import JOBS, Job
from ordmetric_core.progress import Progress
from pages.components.runtime.jobs import result_or_status
from pages.components.runtime.workspace import Workspace

T = TypeVar("T")

# Seconds that the page waits, so that quick work needs no progress bar.
_TIMEOUT = 1.5


def in_background(
    workspace: Workspace, task: str, doing: str, work: Callable[[Progress], T], also: object = None
) -> T | None:
    """The result or, until it is there, its progress. ``also`` is what else it depends on."""

    def run(job: Job[T]) -> T:
        return work(job.advance)

    version = (workspace.ranking_version, also)
    start = partial(JOBS.run, workspace.project.path, task, version, run, doing, timeout=_TIMEOUT)
    return result_or_status(start, task, "This was cancelled.", "Start again")
