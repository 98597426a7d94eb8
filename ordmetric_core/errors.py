"""The errors that are meant for users' eyes, and plain words for all others."""

import errno
import logging
from collections.abc import Callable, Mapping
from typing import TypeVar

from ordmetric_core.messages import Message

T = TypeVar("T")

DISK_FULL = Message(
    "The disk is full, so this could not be done. Your saved work is safe.",
    "Free some space, also in the folder for temporary files, and try again.",
    code="disk_full",
)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_log = logging.getLogger("ordmetric")


class InputError(ValueError):
    """Something is wrong with what the user gave. Its ``message`` names the cause and the cure.

    It takes a :class:`Message`, or the fields of one.
    """

    def __init__(
        self,
        fact: Message | str = "",
        hint: str = "",
        *,
        code: str = "bad_input",
        **more: str | None,
    ) -> None:
        message = fact if isinstance(fact, Message) else Message(str(fact), hint, code=code, **more)
        super().__init__(str(message))
        self.message = message

    def __str__(self) -> str:
        return str(self.message)

    @property
    def code(self) -> str:
        return self.message.code


class OpenQuestionError(InputError):
    """A file can be read in several ways. Passing ``argument`` to the reader settles it.

    ``choices`` maps what to offer to the argument's values. With ``free_text``, others are allowed.
    """

    def __init__(
        self,
        message: Message | str,
        argument: str,
        choices: Mapping[str, object] | None = None,
        free_text: bool = False,
    ) -> None:
        super().__init__(message)
        self.argument, self.choices, self.free_text = argument, dict(choices or {}), free_text


def or_why_not(find: Callable[[], T]) -> T | Message:
    """A result, or the message that says why it cannot be had."""
    try:
        return find()
    except InputError as lack:
        return lack.message


def explain(error: Exception) -> Message:
    """Plain words for any error. A fault of ours is logged in full for whoever mends it."""
    if isinstance(error, InputError):
        return error.message
    if is_disk_full(error):
        return DISK_FULL
    if isinstance(error, MemoryError):
        hint = "Close other programs, or use fewer columns."
        return Message("This computer ran out of memory.", hint, code="out_of_memory")
    _log.error("Unexpected error", exc_info=error)
    return Message(
        f"Ordmetric hit a fault of its own ({type(error).__name__}). Your saved work is safe.",
        "Reload the page; if it happens again, report the details shown in the terminal.",
        code="internal_fault",
    )


def is_disk_full(error: BaseException | None) -> bool:
    """Whether this error, or one that led to it, says that there is no room."""
    if error is None:
        return False
    # `tempfile` tries to write in each likely folder, and gives no reason when all fail.
    if isinstance(error, OSError) and (
        error.errno in _NO_ROOM or "No usable temporary directory" in str(error)
    ):
        return True
    return is_disk_full(error.__context__)
