import io
import sys
import time

import pytest

from ordmetric_core.cli import progress as display
from ordmetric_core.cli.progress import show_progress


class Stream(io.StringIO):
    is_terminal = False

    def isatty(self):
        return self.is_terminal


def watch(monkeypatch, is_terminal):
    stream = Stream()
    stream.is_terminal = is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setenv("TERM", "xterm")
    return stream


def wait_for(text, stream):
    deadline = time.monotonic() + 30
    while text not in stream.getvalue():
        assert time.monotonic() < deadline, stream.getvalue()
        time.sleep(0.01)


@pytest.mark.parametrize("is_terminal", [False, True])
def test_a_long_step_shows_its_name_and_then_its_share(is_terminal, monkeypatch, capsys):
    monkeypatch.setattr(display, "_SECONDS_A_LINE", 0.01)
    monkeypatch.setattr(display, "_SECONDS_BEFORE_BAR", 0)
    stream = watch(monkeypatch, is_terminal)
    with show_progress("Reading [b]\a.csv") as advance:
        wait_for("Reading [b]\\x07.csv: ", stream)
        print("a result")
        advance(0.42)
        wait_for("42%", stream)
    assert ("\x1b[" in stream.getvalue()) == is_terminal
    assert capsys.readouterr().out == "a result\n"


@pytest.mark.parametrize("is_terminal", [False, True])
def test_a_quick_step_shows_nothing_even_if_it_fails(is_terminal, monkeypatch):
    monkeypatch.setattr(display, "_SECONDS_BEFORE_BAR", 60)
    stream = watch(monkeypatch, is_terminal)
    with pytest.raises(ValueError, match="bad"), show_progress("Reading"):
        raise ValueError("bad")
    assert stream.getvalue() == ""
