"""Asserting on messages by their codes, so that their wording is free to improve."""

from contextlib import contextmanager

import pytest

from ordmetric_core.errors import InputError


@contextmanager
def refused(code, naming=None, kind=InputError):
    """Expect an error with this code. `naming` matches the fact that it must give, if any."""
    with pytest.raises(kind, match=naming) as caught:
        yield caught
    assert caught.value.code == code


def codes(messages):
    return [message.code for message in messages]
