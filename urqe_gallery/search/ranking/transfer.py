"""Predicted memberships of past concepts, as further features of the kernel.

They change with the likes, so they stay outside the kept kernel rows and Cholesky factor.
"""

import numpy as np

from urqe_gallery.arrays import Floats, Ids
from urqe_gallery.search.index.concepts import NO_CONCEPTS
from urqe_gallery.search.index.index import Index
from urqe_gallery.search.ranking.marks import Marks

# Of a membership in the kernel, beside content's 1.
_VARIANCE = 0.8
# Memberships lengthen a picture's vector, so that a member is further from all that are not.
# Without this, a concept would draw in the searches for its look-alikes.
_LENGTHENING = 1.5
# The slope of a membership in the scan, whose scores are linear and faded.
_SCAN_SLOPE = 1.5


class Transfer:
    """`foreseen` is the part of each mark's surprise that the concepts account for."""

    def __init__(self, index: Index, marks: Marks, targets: Floats, surprises: Floats) -> None:
        self._library = index.catalogue.codes
        likes = marks.codes[np.flatnonzero(targets > 0)]
        self.concepts = index.coselection.concepts.near(likes) if len(likes) else NO_CONCEPTS
        self.weights: Floats = np.zeros(0, np.float32)
        self.foreseen: Floats = np.zeros(len(marks))
        if self.concepts.searches:
            memberships = self.concepts.memberships(marks.codes)
            self.weights = marks.ipm.regress(memberships, _VARIANCE, surprises).astype(np.float32)
            self.foreseen = self.weights @ memberships

    @property
    def vector(self) -> Floats:
        """What the concepts add to the scan's query vector."""
        return np.asarray(_SCAN_SLOPE * self.weights.clip(0) @ self.concepts.discriminants.points)

    def applied(self, content: Floats, pictures: Ids) -> Floats:
        """These pictures' scores by content, with what their memberships add and take."""
        return content if not self.concepts.searches else self.terms(pictures, content).sum(axis=0)

    def terms(self, pictures: Ids, content: Floats) -> Floats:
        """A row for each concept, and last one for content."""
        memberships = self.concepts.memberships(self._library, pictures)
        lengths = np.sqrt(1 + _LENGTHENING * (memberships**2).sum(axis=0))
        return np.asarray(np.vstack([self.weights[:, None] * memberships, content]) / lengths)
