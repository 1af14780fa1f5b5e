"""The marks of a search, as the model sees them, and the weight that each one earns."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

import numpy as np

from urqe_gallery.search.arrays import Floats, Ids
from urqe_gallery.search.codes import Codes
from urqe_gallery.search.memory import Memory
from urqe_gallery.search.network import NO_LINKS, Links, picture_variable
from urqe_gallery.search.solver import Solver

MARK_NOISE = 0.1
# A picture that stands in for a word is weaker evidence than a click.
HINT_NOISE = 1.0
HISTORY_WEIGHT = 0.5


class Mark(NamedTuple):
    """A picture by id, or else one from outside the library by its key."""

    picture: int | None
    noise: float = MARK_NOISE
    outside: Hashable = None


class Evidence:
    """Marks in order, each with its code and its links, kept from one click to the next."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.marks: list[Mark] = []
        self.codes = memory.catalogue.codes[:0]
        self.links: list[Links] = []
        self.solver = Solver()
        # Every link of every mark: which mark, to which picture, how strong.
        self._sources: Ids = np.zeros(0, np.int64)
        self._targets: Ids = np.zeros(0, np.int64)
        self._strengths: Floats = np.zeros(0)

    @property
    def pictures(self) -> Ids:
        """Each mark's picture; 0, which is no picture's id, for one from outside."""
        return np.array([mark.picture or 0 for mark in self.marks], np.int64)

    def keep(self, rows: Ids) -> None:
        new_row = np.full(len(self.marks), -1)
        new_row[rows] = np.arange(len(rows))
        is_kept = new_row[self._sources] >= 0
        self._sources = new_row[self._sources[is_kept]]
        self._targets = self._targets[is_kept]
        self._strengths = self._strengths[is_kept]
        self.marks = [self.marks[row] for row in rows]
        self.links = [self.links[row] for row in rows]
        self.codes = self.codes[rows]
        self.solver.keep(rows)

    def add(self, marks: list[Mark], outside: Mapping[Hashable, Codes]) -> Codes:
        """Append marks, at the cost of one push each, and return their codes."""
        library = self._memory.catalogue.codes
        codes = Codes.joined(
            *(library[[mark.picture]] if mark.picture else outside[mark.outside] for mark in marks)
        )
        first = len(self.marks)
        self.marks += marks
        self.codes = Codes.joined(self.codes, codes)
        self._add_links(marks, first)
        covariances = codes.kernel(self.codes) + self._history_block(first)
        for row, mark in enumerate(marks):
            self.solver.append(covariances[row, : first + row + 1], mark.noise)
        return codes

    def history(self, weights: Floats, out: Floats) -> None:
        """Add `K_history @ weights` to every picture's entry of `out`."""
        np.add.at(out, self._targets, (self._strengths * weights[self._sources]).astype(out.dtype))

    def history_of(self, picture: int) -> Floats:
        """One picture's history covariance with each mark."""
        is_link = self._targets == picture
        covariances = np.zeros(len(self.marks))
        covariances[self._sources[is_link]] = self._strengths[is_link]
        return covariances

    def _add_links(self, marks: list[Mark], first: int) -> None:
        size = self._memory.catalogue.size
        sources, targets, strengths = [self._sources], [self._targets], [self._strengths]
        for row, mark in enumerate(marks, first):
            # A hint's links would lead back to its own word, which the prior has counted.
            has_links = mark.picture and mark.noise == MARK_NOISE
            variable = picture_variable(mark.picture or 0)
            links = self._memory.network.links(variable) if has_links else NO_LINKS
            self.links.append(links)
            is_known = links.pictures < size
            targets.append(links.pictures[is_known])
            strengths.append(HISTORY_WEIGHT * links.to_pictures[is_known])
            sources.append(np.full(len(targets[-1]), row))
        self._sources = np.concatenate(sources)
        self._targets = np.concatenate(targets)
        self._strengths = np.concatenate(strengths)

    def _history_block(self, first: int) -> Floats:
        """The history covariance of the marks from `first` on with all: both ways, averaged."""
        count = len(self.marks)
        rows = np.flatnonzero([links is not NO_LINKS for links in self.links])
        row_of = np.full(self._memory.catalogue.size, -1, np.int16)
        row_of[self.pictures[rows]] = rows
        ends = row_of[self._targets]
        between_marks = np.flatnonzero(ends >= 0)
        sources, ends = self._sources[between_marks], ends[between_marks]
        block = np.zeros((count - first, count))
        for one, other in ((sources, ends), (ends, sources)):
            is_new = one >= first
            block[one[is_new] - first, other[is_new]] += self._strengths[between_marks[is_new]] / 2
        for row in range(first, count):
            block[row - first, row] = HISTORY_WEIGHT * self.links[row].own
        return block
