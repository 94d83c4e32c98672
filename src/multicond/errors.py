"""The error for mistakes that the user can put right."""


class InputError(ValueError):
    """A file or setting cannot be used. The message is one line that names the cause."""
