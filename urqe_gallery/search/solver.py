"""The IPM's small system over the marks, solved one new mark at a time."""

import numpy as np

from urqe_gallery.search.arrays import Floats, Ids, grown


class Solver:
    """Keeps the inverse Cholesky factor of `K + noise`, so that a mark costs O(marks²)."""

    def __init__(self) -> None:
        self.size = 0
        self._covariance = np.zeros((0, 0))
        self._noise = np.zeros(0)
        self._whitener = np.zeros((0, 0))

    @property
    def whitener(self) -> Floats:
        """W, with `Wᵀ W = (K + noise)⁻¹`."""
        return self._whitener[: self.size, : self.size]

    def append(self, covariances: Floats, noise: float) -> None:
        """Add a mark, given its covariance with each earlier one and, last, with itself."""
        new = self.size
        self._covariance = grown(self._covariance, new + 1, new + 1)
        self._whitener = grown(self._whitener, new + 1, new + 1)
        self._noise = grown(self._noise, new + 1)
        self._covariance[new, : new + 1] = covariances
        self._noise[new] = noise
        explained = self.whitener @ covariances[:-1]
        # The thresholded push can make this negative. Its size is then taken as extra noise.
        pivot = np.sqrt(abs(covariances[-1] - explained @ explained) + noise)
        self._whitener[new, :new] = -(explained @ self.whitener) / pivot
        self._whitener[new, new] = 1 / pivot
        self.size += 1

    def keep(self, marks: Ids) -> None:
        """Drop all but these marks. Those before the first gap need no work."""
        covariance = self._covariance[np.ix_(marks, marks)]
        noise = self._noise[marks]
        self.size = int(np.count_nonzero(marks == np.arange(len(marks))))
        for mark in range(self.size, len(marks)):
            self.append(covariance[mark, : mark + 1], noise[mark])

    def solve(self, residuals: Floats) -> Floats:
        return (self.whitener @ residuals) @ self.whitener
