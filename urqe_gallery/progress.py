"""How long jobs report to whoever started them."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with (stage, done, total); a total of 0 means not yet known.

The callback pauses the job by blocking, and stops it by raising `CancelledError`.
"""


def silent(stage: str, done: int, total: int) -> None:
    """The progress callback of a job that nobody watches."""
