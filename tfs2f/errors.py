"""The errors that users can act on. The command line prints them as one sentence."""


class Tfs2fError(Exception):
    """An input, a model or a run that cannot be used; the message names it and says why."""


class UsageError(Tfs2fError):
    """Arguments that do not go together, or a command whose extra is not installed."""


class NoFaceError(Tfs2fError):
    """A picture in which the aligner finds no face."""

    ADVICE = "show one whole face, from the front, with both eyes and the mouth drawn"

    def __init__(self, source: object) -> None:
        super().__init__(f"Cannot use {source}: no face found; {self.ADVICE}.")
