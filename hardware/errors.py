"""The one exception that stands for bad input or a failed check."""


class NpuError(Exception):
    """A fault that the user can act on. The tools print its message and exit with 1."""


class DoesNotFit(NpuError):
    """The model could be compiled, but not within a limit on its memory."""
