"""What a search gives back."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Match:
    """A suggested picture. `stack` holds its near twins, when stacks were asked for."""

    path: Path
    score: float
    online: bool = True
    stack: tuple["Match", ...] = ()


@dataclass(frozen=True)
class Suggestion:
    """A suggested keyword."""

    name: str
    score: float


@dataclass(frozen=True)
class Page:
    """The best pictures of a search.

    The first `likely` are probably wanted; it is None while the search has nothing to go on.
    `total` is how many pictures the search could list.
    """

    matches: list[Match]
    likely: int | None
    total: int


ReasonKind = Literal["keyword", "name", "meaning", "remembered", "colour", "look", "history"]


@dataclass(frozen=True)
class Reason:
    """One term of a picture's score, as a sentence. `picture` is the marked picture it names."""

    kind: ReasonKind
    text: str
    weight: float
    picture: Path | None = None
