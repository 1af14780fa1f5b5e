"""A mixture of Gaussians over pictures' codes, fitted by EM, in a process of its own.

scikit-learn would otherwise stay in the window's memory, at over 100 MB, for the sake of one call.
"""

import json
import sys
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from urqe_gallery.arrays import Floats, Ids
from urqe_gallery.processes import Process
from urqe_gallery.search.index.sizes import CODE_SIZE

_AXES = 24
# Keeps a component from collapsing onto a burst of near twins.
_LEAST_VARIANCE = 1e-3


def components(codes: NDArray[np.int8], count: int) -> list[Ids]:
    """The rows that belong to each of up to `count` components, the most typical first."""
    with closing(Process(__name__, str(count))) as process:
        answer, _ = process.communicate(codes.tobytes())
    return [np.array(rows) for rows in json.loads(answer or "[]")]


def _fit(points: Floats, count: int) -> list[Ids]:
    from sklearn.decomposition import PCA
    from sklearn.mixture import GaussianMixture
    from sklearn.preprocessing import normalize

    points = normalize(points)
    reduced = PCA(min(_AXES, len(points)), random_state=0).fit_transform(points)
    mixture = GaussianMixture(
        count, covariance_type="diag", reg_covar=_LEAST_VARIANCE, random_state=0
    )
    labels = mixture.fit_predict(normalize(reduced))
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    return [rows[np.argsort(-points[rows] @ points[rows].mean(axis=0))] for rows in groups]


if __name__ == "__main__":
    given = np.frombuffer(sys.stdin.buffer.read(), np.int8).reshape(-1, CODE_SIZE)
    print(json.dumps([rows.tolist() for rows in _fit(given.astype(float), int(sys.argv[1]))]))
