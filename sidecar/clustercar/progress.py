"""How long work tells its caller where it stands."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with a stage's name, the items just finished, and the stage's total where it is known."""


def silent(stage: str, finished: int, total: int | None) -> None:
    """The progress callback of a caller who does not care."""
