"""Limits on which pictures a search may return."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Literal

from urqe_gallery.errors import InvalidInputError
from urqe_gallery.paths import UNDER, bounds, resolved
from urqe_gallery.search.arrays import Mask
from urqe_gallery.search.index.index import Memory

Orientation = Literal["landscape", "portrait", "square"]

# Sides within this ratio of each other look square.
_NEARLY_SQUARE = 1.05
_ASPECTS = {
    "landscape": (_NEARLY_SQUARE, float("inf")),
    "portrait": (0.0, 1 / _NEARLY_SQUARE),
    "square": (1 / _NEARLY_SQUARE, _NEARLY_SQUARE),
}


@dataclass(frozen=True)
class Filters:
    """Dates are inclusive, and are the day taken or else the day the file was changed."""

    folder: Path | None = None
    since: date | None = None
    until: date | None = None
    orientation: Orientation | None = None
    min_rating: int = 0
    untagged: bool = False

    def __post_init__(self) -> None:
        if self.orientation not in (None, *_ASPECTS):
            raise InvalidInputError("The orientation must be landscape, portrait or square.")

    def passing(self, memory: Memory) -> Mask:
        catalogue = memory.catalogue
        passes: Mask = catalogue["is_shown"].copy()
        if self.folder is not None:
            query = f"SELECT picture FROM files WHERE {UNDER} AND state != 'deleted'"
            inside = memory.select(query, *bounds(resolved(self.folder)))
            passes[:] = False
            passes[inside] = catalogue["is_shown"][inside]
        if self.since is not None:
            passes &= catalogue["time"] >= _seconds(self.since, 0)
        if self.until is not None:
            passes &= catalogue["time"] < _seconds(self.until, 1)
        if self.orientation is not None:
            low, high = _ASPECTS[self.orientation]
            passes &= (low < catalogue["aspect"]) & (catalogue["aspect"] <= high)
        if self.min_rating:
            passes &= catalogue["rating"] >= self.min_rating
        if self.untagged:
            passes[memory.select("SELECT picture FROM tags")] = False
        return passes


def _seconds(day: date, days_later: int) -> float:
    return timedelta(day.toordinal() - date(1970, 1, 1).toordinal() + days_later).total_seconds()
