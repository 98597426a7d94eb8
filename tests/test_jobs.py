import threading

from ordmetric_core.errors import InputError
from ordmetric_core.jobs import Jobs, State


class Gate:
    """Work that reports until it is let through."""

    def __init__(self):
        self.open, self.entered, self.left = (threading.Event() for _ in range(3))

    def __call__(self, job):
        try:
            while not self.open.is_set():
                job.advance(0.5, 2.0)
                self.entered.set()
                self.open.wait(0.01)
            return "through"
        finally:
            self.left.set()


def ended(job):
    assert job.wait(10)
    return job


def test_a_version_runs_once_and_reports():
    jobs, gate = Jobs(), Gate()
    job = jobs.run("p", "slot", 1, gate)
    assert gate.entered.wait(10)
    assert (job.state, job.progress, job.losses[0]) == (State.RUNNING, 0.5, 2.0)
    assert jobs.run("p", "slot", 1, gate) is job
    gate.open.set()
    assert (ended(job).state, job.result) == (State.DONE, "through")
    assert jobs.run("p", "slot", 1, gate, retry=True) is job


def test_a_newer_version_stops_the_older_and_the_last_result_is_kept():
    jobs, second, third = Jobs(), Gate(), Gate()
    first = ended(jobs.run("p", "slot", 1, lambda job: "first"))
    older, newer = jobs.run("p", "slot", 2, second), jobs.run("p", "slot", 3, third)
    assert second.left.wait(10)
    assert (older.state, newer.state) == (State.CANCELLED, State.RUNNING)
    assert jobs.last_finished("p", "slot") is first
    assert jobs.run("p", "slot", 1, Gate()) is first
    assert third.left.wait(10)


def test_a_cancelled_job_waits_to_be_asked_again():
    jobs, gate = Jobs(), Gate()
    job = jobs.run("p", "slot", 1, gate)
    job.cancel()
    assert gate.left.wait(10)
    assert jobs.run("p", "slot", 1, gate) is job
    assert jobs.last_finished("p", "slot") is None
    assert ended(jobs.run("p", "slot", 1, lambda job: 7, retry=True)).result == 7


def test_errors_become_plain_words():
    def refuse(job):
        raise InputError("Too few sites.")

    jobs = Jobs()
    assert ended(jobs.run("p", "a", 1, refuse)).error.fact == "Too few sites."
    faulty = ended(jobs.run("p", "b", 1, lambda job: 1 / 0))
    assert faulty.state is State.FAILED
    assert faulty.error.code == "internal_fault"


def test_only_the_call_that_starts_a_job_waits_for_it():
    jobs, gate = Jobs(), Gate()
    assert jobs.run("p", "quick", 1, lambda job: gate.open.wait(0.05) or 7, timeout=30).result == 7
    job = jobs.run("p", "slow", 1, gate)
    assert jobs.run("p", "slow", 1, gate, timeout=600) is job and job.state is State.RUNNING
    gate.open.set()


def test_an_abandoned_job_starts_again_unasked_and_the_last_result_stays():
    jobs, gate = Jobs(), Gate()
    first = ended(jobs.run("p", "slot", 1, lambda job: "first"))
    jobs.run("p", "slot", 2, gate)
    jobs.abandon("p", "slot")
    assert gate.left.wait(10) and jobs.last_finished("p", "slot") is first
    assert ended(jobs.run("p", "slot", 2, lambda job: "second")).result == "second"


def test_other_projects_are_forgotten_once_their_jobs_have_ended():
    jobs, gate = Jobs(), Gate()
    kept, _ = (ended(jobs.run(project, "a", 1, lambda job: 1)) for project in ("kept", "old"))
    running = jobs.run("old", "b", 1, gate)
    assert jobs.keep_only(["kept"]) == 1
    assert (jobs.current("kept", "a"), jobs.current("old", "a")) == (kept, None)
    gate.open.set()
    assert ended(running).state is State.DONE
    assert jobs.keep_only(["kept"]) == 1
