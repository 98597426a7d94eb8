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
    job = jobs.start("slot", 1, gate)
    assert gate.entered.wait(10)
    assert (job.state, job.progress, job.losses[0]) == (State.RUNNING, 0.5, 2.0)
    assert jobs.start("slot", 1, gate) is job
    gate.open.set()
    assert (ended(job).state, job.result) == (State.DONE, "through")
    assert jobs.start("slot", 1, gate, again=True) is job


def test_a_newer_version_stops_the_older_and_the_last_result_is_kept():
    jobs, second, third = Jobs(), Gate(), Gate()
    first = ended(jobs.start("slot", 1, lambda job: "first"))
    older, newer = jobs.start("slot", 2, second), jobs.start("slot", 3, third)
    assert second.left.wait(10)
    assert (older.state, newer.state) == (State.CANCELLED, State.RUNNING)
    assert jobs.last_finished("slot") is first
    assert jobs.start("slot", 1, Gate()) is first
    assert third.left.wait(10)


def test_a_cancelled_job_waits_to_be_asked_again():
    jobs, gate = Jobs(), Gate()
    job = jobs.start("slot", 1, gate)
    job.cancel()
    assert gate.left.wait(10)
    assert jobs.start("slot", 1, gate) is job
    assert jobs.last_finished("slot") is None
    assert ended(jobs.start("slot", 1, lambda job: 7, again=True)).result == 7


def test_errors_become_plain_words():
    def refuse(job):
        raise InputError("Too few sites.")

    jobs = Jobs()
    assert ended(jobs.start("a", 1, refuse)).error == "Too few sites."
    faulty = ended(jobs.start("b", 1, lambda job: 1 / 0))
    assert faulty.state is State.FAILED
    assert "fault of its own" in faulty.error


def test_the_slot_unused_for_longest_is_dropped_and_stopped():
    jobs, gate = Jobs(most_slots=2), Gate()
    kept = jobs.start("a", 1, lambda job: 1)
    jobs.start("b", 1, gate)
    jobs.start("a", 1, lambda job: 1)
    jobs.start("c", 1, lambda job: 1)
    assert gate.left.wait(10)
    assert (jobs.current("a"), jobs.current("b")) == (kept, None)


def test_unwanted_slots_are_forgotten_once_their_jobs_have_ended():
    jobs, gate = Jobs(), Gate()
    kept, _ = (ended(jobs.start(slot, 1, lambda job: 1)) for slot in ("kept", "old"))
    running = jobs.start("old and running", 1, gate)
    assert jobs.forget(lambda slot: "old" in slot) == 1
    assert (jobs.current("kept"), jobs.current("old")) == (kept, None)
    gate.open.set()
    assert ended(running).state is State.DONE
    assert jobs.forget(lambda slot: "old" in slot) == 1
