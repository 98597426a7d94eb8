"""The one error that is meant for users' eyes."""


class InputError(ValueError):
    """Something is wrong with what the user gave. The message names the cause and the cure."""
