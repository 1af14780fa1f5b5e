"""The marks of a search, as the model sees them, and the weight that each one earns."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from urqe_gallery.search.arrays import Floats, Ids, Mask, grown
from urqe_gallery.search.index.codes import Codes
from urqe_gallery.search.index.coselection import NO_LINKS, Links, picture_variable
from urqe_gallery.search.index.index import Memory
from urqe_gallery.search.shared_keywords import SharedKeywords
from urqe_gallery.search.solver import Solver

MARK_NOISE = 0.1
# A picture that stands in for a word is weaker evidence than a click.
HINT_NOISE = 1.0
HISTORY_WEIGHT = 0.4


class Mark(NamedTuple):
    """A picture by id, or else one from `outside` the library, with its `png`."""

    picture: int | None
    noise: float = MARK_NOISE
    outside: Path | None = None
    png: bytes = b""


class Evidence:
    """Marks in order, each with its code and its links, kept from one click to the next."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._shared_keywords = SharedKeywords(memory)
        self.marks: list[Mark] = []
        self.codes = memory.catalogue.codes[:0]
        self.links: list[Links] = []
        self.solver = Solver()
        # Mark i links to the pictures `_targets[_starts[i] : _starts[i + 1]]`.
        self._starts: Ids = np.zeros(1, np.int64)
        self._targets: Ids = np.zeros(0, np.int64)
        self._strengths: Floats = np.zeros(0, np.float32)
        self.pictures: Ids = np.zeros(0, np.int64)
        """Each mark's picture; 0, which is no picture's id, for one from outside."""

    @property
    def is_hint(self) -> Mask:
        return np.array([mark.noise == HINT_NOISE for mark in self.marks], bool)

    def keep(self, rows: Ids) -> None:
        self.marks = [self.marks[row] for row in rows]
        self.pictures = self.pictures[rows]
        self.codes = self.codes[rows]
        self.solver.keep(rows)
        kept = [self.links[row] for row in rows]
        self.links, self._starts = [], self._starts[:1]
        for links in kept:
            self._append(links)

    def add(self, marks: list[Mark], codes_of_png: Callable[[bytes], Codes]) -> Codes:
        """Append marks, at the cost of one push each, and return their codes."""
        library = self._memory.catalogue.codes
        codes = Codes.joined(
            *(library[[mark.picture]] if mark.picture else codes_of_png(mark.png) for mark in marks)
        )
        first = len(self.marks)
        self.marks += marks
        self.pictures = np.append(self.pictures, [mark.picture or 0 for mark in marks])
        self.codes = Codes.joined(self.codes, codes)
        for mark in marks:
            self._append(self._links_of(mark))
        covariances = codes.kernel(self.codes) + self._history_block(first)
        for row, mark in enumerate(marks):
            self.solver.append(covariances[row, : first + row + 1], mark.noise)
        return codes

    def add_history(self, weights: Floats, out: Floats) -> None:
        """Add `K_history @ weights` to every picture's entry of `out`."""
        from urqe_gallery.search.index.loops import add_links

        add_links(self._starts, self._targets, self._strengths, weights.astype(np.float32), out)

    def history_of(self, pictures: Ids, first: int = 0) -> Floats:
        """The history covariance of the marks from `first` on with these pictures."""
        from urqe_gallery.search.index.loops import links_to

        return links_to(self._starts[first:], self._targets, self._strengths, pictures)

    def _links_of(self, mark: Mark) -> Links:
        # A hint's links would lead back to its own word, which the prior has counted.
        if mark.picture is None or mark.noise == HINT_NOISE:
            return NO_LINKS
        pushed = self._memory.network.links(picture_variable(mark.picture))
        return self._shared_keywords.added_to(pushed, mark.picture)

    def _append(self, links: Links) -> None:
        self.links.append(links)
        start = self._starts[-1]
        stop = start + np.searchsorted(links.pictures, self._memory.catalogue.size)
        self._starts = np.append(self._starts, stop)
        self._targets, self._strengths = grown(self._targets, stop), grown(self._strengths, stop)
        self._targets[start:stop] = links.pictures[: stop - start]
        self._strengths[start:stop] = HISTORY_WEIGHT * links.to_pictures[: stop - start]

    def _history_block(self, first: int) -> Floats:
        """The history covariance of the marks from `first` on with all: both ways, averaged."""
        linked = np.where([links is NO_LINKS for links in self.links], 0, self.pictures)
        block = (self.history_of(linked, first) + self.history_of(linked[first:]).T) / 2
        np.fill_diagonal(
            block[:, first:], [HISTORY_WEIGHT * each.own for each in self.links[first:]]
        )
        return block
