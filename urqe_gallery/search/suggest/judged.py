"""The pictures that carry or have refused a keyword, and which of them are nearest to others."""

import numpy as np
from numpy.typing import NDArray

from urqe_gallery.arrays import Ids, Mask, best, grown
from urqe_gallery.search.index.codes import Codes
from urqe_gallery.search.index.index import Index

# Of more pictures, so many are first chosen by the signs of their codes: an eighth of the bytes.
SHORTLIST = 1_500
_WORD_BITS = 64
_CHUNK = 10_000


class Judged:
    """Follows the library by revision. Use it only inside `with index.current()`."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._network: object = None
        self._revision = -1
        self._is_judged: Mask = np.zeros(0, bool)
        self._pictures: Ids = np.zeros(0, np.int64)
        # By picture id, and a copy for the judged alone, with a row for each word of bits.
        self._all_signs = self._signs = np.zeros((0, 0), np.uint64)
        self._signs_version: object = None

    def catch_up(self) -> None:
        catalogue, network = self._index.catalogue, self._index.coselection
        # The index has started afresh, perhaps from a backup, whose revisions are older.
        if network is not self._network:
            self._network, self._revision, self._is_judged = network, -1, np.zeros(0, bool)
        changed, judged = self._index.tags.judged_since(self._revision)
        self._is_judged = grown(self._is_judged, max(catalogue.size, changed.max(initial=0) + 1))
        self._is_judged[changed] = np.isin(changed, judged)
        self._revision = network.revision
        self._pictures = np.flatnonzero(self._is_judged[: catalogue.size] & catalogue.is_shown)
        if len(self._pictures) <= SHORTLIST:
            return
        if self._signs_version is not catalogue.version:
            chunks = np.split(catalogue.values, range(_CHUNK, catalogue.size, _CHUNK))
            self._all_signs = np.concatenate([_signs(chunk) for chunk in chunks])
            self._signs_version = catalogue.version
        self._signs = self._all_signs[self._pictures].T.copy()

    def nearest(self, pictures: Ids, count: int) -> Ids:
        """Those nearest to the pictures' mean."""
        codes, pool = self._index.catalogue.codes, self._pictures
        centre = Codes.of(codes[pictures].points.mean(axis=0, keepdims=True))
        if len(pool) > SHORTLIST:
            apart = np.zeros(len(pool), np.uint16)
            for column, own in zip(self._signs, _signs(centre.values)[0], strict=True):
                apart += np.bitwise_count(column ^ own)
            pool = pool[best(-apart.astype(np.float32), SHORTLIST)]
        return pool[best(centre.kernel(codes, pool)[0], count)]


def _signs(values: NDArray[np.int8]) -> NDArray[np.uint64]:
    """A bit for each value, in whole words."""
    padded = np.pad(values > 0, ((0, 0), (0, -values.shape[1] % _WORD_BITS)))
    return np.packbits(padded, axis=1).view(np.uint64)
