"""The marks of a search as the IPM's given values, kept from one click to the next."""

from collections.abc import Callable, Container, Sequence

import numpy as np

from urqe_gallery.arrays import Floats, Ids, Mask, grown
from urqe_gallery.query import Example, Marked
from urqe_gallery.search.index.catalogue import Catalogue
from urqe_gallery.search.index.codes import Codes
from urqe_gallery.search.index.coselection import NO_LINKS, Links, summed
from urqe_gallery.search.ranking.terms import Scorer
from urqe_gallery.urqe import Ipm

# The IPM's ridge for a click, and for a pseudo-mark, which is trusted less.
MARK_NOISE = 0.1
_PSEUDO_NOISE = 1.0
LINK_WEIGHT = 0.3
"""Of the signals' links in the kernel, beside content's 1."""


class Marks:
    """Marks in order, each with its code and its links."""

    def __init__(self, catalogue: Catalogue, scorers: Sequence[Scorer]) -> None:
        self._catalogue = catalogue
        self._scorers = scorers
        self.marked: list[Marked] = []
        self.is_pseudo: Mask = np.zeros(0, bool)
        self.pictures: Ids = np.zeros(0, np.int64)
        """Each mark's picture; 0, which is no picture's id, for an example."""
        self.codes = catalogue.codes[:0]
        self.links: list[Links] = []
        self.ipm = Ipm()
        # Mark i links to the pictures `_targets[_starts[i] : _starts[i + 1]]`.
        self._starts: Ids = np.zeros(1, np.int64)
        self._targets: Ids = np.zeros(0, np.int64)
        self._strengths: Floats = np.zeros(0, np.float32)

    def __len__(self) -> int:
        return len(self.marked)

    def keep(self, rows: Ids) -> None:
        self.marked = [self.marked[row] for row in rows]
        self.pictures, self.is_pseudo = self.pictures[rows], self.is_pseudo[rows]
        self.codes = self.codes[rows]
        self.ipm.keep(rows)
        kept = [self.links[row] for row in rows]
        self.links, self._starts = [], self._starts[:1]
        for links in kept:
            self._append(links)

    def add(
        self, marked: list[Marked], pseudo: Container[Marked], encode: Callable[[Example], Codes]
    ) -> Codes:
        """Append marks, at the cost of one push each, and return their codes."""
        library, first = self._catalogue.codes, len(self)
        codes = Codes.joined(
            *(encode(e) if isinstance(e, Example) else library[[e]] for e in marked)
        )
        pictures = [0 if isinstance(each, Example) else each for each in marked]
        is_pseudo = [each in pseudo for each in marked]
        self.marked += marked
        self.pictures = np.append(self.pictures, pictures)
        self.is_pseudo = np.append(self.is_pseudo, is_pseudo)
        self.codes = Codes.joined(self.codes, codes)
        for picture, is_weak in zip(pictures, is_pseudo, strict=True):
            # A pseudo-mark's links would lead back to its own word, which the prior has counted.
            scorers = self._scorers if picture and not is_weak else ()
            self._append(summed([scorer.links(picture) for scorer in scorers]))
        noise = np.where(is_pseudo, _PSEUDO_NOISE, MARK_NOISE)
        self.ipm.extend(codes.kernel(self.codes) + self._links_among(first), noise)
        return codes

    def add_links(self, weights: Floats, out: Floats) -> None:
        """Add each mark's links, times its weight, to every picture's entry of `out`."""
        from urqe_gallery.search.index.loops import add_links

        add_links(self._starts, self._targets, self._strengths, weights.astype(np.float32), out)

    def links_to(self, pictures: Ids, first: int = 0) -> Floats:
        """The links of the marks from `first` on to these pictures."""
        from urqe_gallery.search.index.loops import links_to

        return links_to(self._starts[first:], self._targets, self._strengths, pictures)

    def _append(self, links: Links) -> None:
        self.links.append(links)
        start = self._starts[-1]
        stop = start + np.searchsorted(links.pictures, self._catalogue.size)
        self._starts = np.append(self._starts, stop)
        self._targets, self._strengths = grown(self._targets, stop), grown(self._strengths, stop)
        self._targets[start:stop] = links.pictures[: stop - start]
        self._strengths[start:stop] = LINK_WEIGHT * links.to_pictures[: stop - start]

    def _links_among(self, first: int) -> Floats:
        """The links of the marks from `first` on with all marks: both ways, averaged."""
        linked = np.where([links is NO_LINKS for links in self.links], 0, self.pictures)
        block = (self.links_to(linked, first) + self.links_to(linked[first:]).T) / 2
        np.fill_diagonal(block[:, first:], [LINK_WEIGHT * each.own for each in self.links[first:]])
        return block
