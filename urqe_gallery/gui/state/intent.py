"""What the user has said in a search, as a value that can be shown at once and gone back to."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from urqe_gallery.query import phrase_of
from urqe_gallery.spelling import key_of, tokens

LIKE = 1.0
# Just enough to count among the liked pictures of a remembered search.
SLIGHT_LIKE = 0.6
DISLIKE = 0.0


@dataclass(frozen=True)
class Intent:
    text: str = ""
    keywords: Mapping[str, bool] = field(default_factory=dict)
    marks: Mapping[Path, float] = field(default_factory=dict)

    @property
    def liked(self) -> list[Path]:
        return [path for path, value in self.marks.items() if value > DISLIKE]

    @property
    def disliked(self) -> list[Path]:
        return [path for path, value in self.marks.items() if value == DISLIKE]

    def with_marks(self, paths: Iterable[Path], value: float | None) -> Self:
        changed = dict.fromkeys(paths, value)
        marks = {**self.marks, **changed}
        return replace(self, marks={path: each for path, each in marks.items() if each is not None})

    def with_keyword(self, name: str, wanted: bool | None) -> Self:
        others = {k: each for k, each in self.keywords.items() if key_of(k) != key_of(name)}
        return replace(self, keywords=others if wanted is None else {**others, name: wanted})

    def is_other_subject(self, text: str) -> bool:
        """Whether `text` replaces the phrase, rather than adding words or taking some away."""
        old, new = set(tokens(phrase_of(self.text))), set(tokens(phrase_of(text)))
        return not (old <= new or new <= old)
