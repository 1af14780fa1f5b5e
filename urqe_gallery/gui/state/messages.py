"""Something the window says, with the buttons that go with it."""

from collections.abc import Callable
from dataclasses import dataclass, field

Offers = dict[str, Callable[[], object]]
"""The titles of buttons, and what each does."""


@dataclass(frozen=True)
class Message:
    text: str
    offers: Offers = field(default_factory=dict)
    is_problem: bool = False
