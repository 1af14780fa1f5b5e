"""An exact set of pictures, sorted and not ranked."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import get_args, overload

import numpy as np

from urqe_gallery.arrays import Ids
from urqe_gallery.errors import InvalidInputError, NotFoundError
from urqe_gallery.library.albums import Named
from urqe_gallery.library.shelves import Shelves
from urqe_gallery.paths import AnyPath, resolved
from urqe_gallery.query import Filters, Order
from urqe_gallery.search.index.index import Index
from urqe_gallery.search.index.sets import passing
from urqe_gallery.search.results import Match

_CHUNK = 2_000
_DAY_SECONDS = 86_400
# A file's date may be anything.
_FIRST_DAY, _LAST_DAY = ((day - date(1970, 1, 1)).days for day in (date.min, date.max))


class PictureSet(Sequence[Path]):
    """The pictures that passed when it was made. Their paths are read when asked for.

    A picture that has since left the library is missing from a slice or a loop.
    """

    def __init__(
        self, index: Index, conditions: Sequence[Filters], order: Order, among: Ids | None = None
    ) -> None:
        if order not in get_args(Order):
            raise InvalidInputError(f"The order must be one of {', '.join(get_args(Order))}.")
        self.order = order
        self._index = index
        folder = next((each.folder for each in conditions if each.folder is not None), None)
        self._shelves = Shelves(index.store.database, folder and resolved(folder))
        album = next((each.album for each in conditions if each.album is not None), None)
        if order == "album" and album is None:
            raise InvalidInputError("Only an album has an order of its own. Name one.")
        with index.current():
            catalogue = index.catalogue
            passes = passing(index, *conditions)
            pictures = np.flatnonzero(passes if among is None else passes & catalogue.mask(among))
            own = index.named_sets.pictures(Named(album)) if album and order == "album" else None
            # Copied, so that a click need not wait for the sorting.
            time, rating = catalogue.time.copy(), catalogue.rating.copy()
            is_online = catalogue.is_online.copy()
        if own is not None:
            pictures = own[np.isin(own, pictures)]
        else:
            # Where names only break ties, those of a folder's own copies are not worth reading.
            shelves = self._shelves if order == "name" else Shelves(index.store.database)
            pictures = shelves.by_name(pictures)
        # Stable sorts, so that the frames of a burst stay in the order of their names.
        if order not in ("name", "album"):
            pictures = pictures[np.argsort(time[pictures], kind="stable")]
        if order == "rating":
            pictures = pictures[np.argsort(rating[pictures], kind="stable")]
        self._pictures = pictures[::-1] if order in ("newest", "rating") else pictures
        self._is_online = is_online[self._pictures]
        self._days = (time[self._pictures] // _DAY_SECONDS).astype(np.int32)

    def __len__(self) -> int:
        return len(self._pictures)

    @overload
    def __getitem__(self, at: int) -> Path: ...
    @overload
    def __getitem__(self, at: slice) -> list[Path]: ...

    def __getitem__(self, at: int | slice) -> Path | list[Path]:
        if isinstance(at, slice):
            return [match.path for match in self._matches(at) if match]
        for path in self._shelves.paths([int(self._pictures[at])]).values():
            return path
        raise NotFoundError("That picture has left the library. Browse again.")

    def __iter__(self) -> Iterator[Path]:
        for start in range(0, len(self), _CHUNK):
            yield from self[start : start + _CHUNK]

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str | Path) and self.find(path) is not None

    def find(self, path: AnyPath) -> int | None:
        """The position of the picture that has this file."""
        picture = self._index.pictures.find(path) or 0
        return next(iter(np.flatnonzero(self._pictures == picture).tolist()), None)

    def positions_in(self, other: "PictureSet") -> Ids:
        """Where each of these pictures stands in another set, or -1."""
        size = 1 + max(each._pictures.max(initial=0) for each in (self, other))
        positions = np.full(size, -1)
        positions[other._pictures] = np.arange(len(other))
        return positions[self._pictures]

    def matches(self, start: int, stop: int) -> list[Match | None]:
        """Position for position; None stands for a picture that has left the library."""
        return self._matches(slice(start, stop))

    def _matches(self, at: slice) -> list[Match | None]:
        pictures = self._pictures[at].tolist()
        paths = self._shelves.paths(pictures)
        rows = zip(pictures, self._is_online[at].tolist(), strict=True)
        return [Match(paths[p], 1.0, is_online) if p in paths else None for p, is_online in rows]

    def days(self) -> list[tuple[int, date]]:
        """The position at which each day begins. Empty unless the order is by date."""
        if self.order not in ("newest", "oldest") or not len(self):
            return []
        starts = np.flatnonzero(np.diff(self._days, prepend=self._days[0] - 1))
        days = self._days[starts].clip(_FIRST_DAY, _LAST_DAY).astype("datetime64[D]")
        return list(zip(starts.tolist(), days.tolist(), strict=True))
