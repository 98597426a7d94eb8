"""The errors that are meant for users' eyes."""

from collections.abc import Mapping


class InputError(ValueError):
    """Something is wrong with what the user gave. The message names the cause and the cure."""


class OpenQuestionError(InputError):
    """A file can be read in several ways. Passing ``argument`` to the reader settles it.

    ``choices`` maps what to offer to the argument's values. With ``free_text``, others are allowed.
    """

    def __init__(
        self,
        message: str,
        argument: str,
        choices: Mapping[str, object] | None = None,
        free_text: bool = False,
    ) -> None:
        super().__init__(message)
        self.argument, self.choices, self.free_text = argument, dict(choices or {}), free_text
