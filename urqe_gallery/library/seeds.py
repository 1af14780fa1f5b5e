"""What imported pictures look like, so that their lessons apply where the pictures are not.

A seed is a picture's code for one signal, as the exporting library had it. With it comes a map
from seeds back to that signal's vectors, which this library can then project as its own.
"""

from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from urqe_gallery.arrays import Floats, Ids, unit
from urqe_gallery.library.storage.database import EACH, Connection, listed
from urqe_gallery.library.storage.store import REVISION, Store

# Keeps the map within half precision where the seeds barely span their axes.
_RIDGE = 1e-3


@dataclass(frozen=True)
class Seeds:
    """A row of `codes` for each picture, all 0 if it has none. `version` is the signal's."""

    version: str
    codes: NDArray[np.int8]
    map: Floats


def fitted_map(codes: NDArray[np.int8], vectors: Floats) -> Floats:
    """By least squares on these pictures alone, so that it tells nothing of any other."""
    inputs = _inputs(codes).astype(np.float64)
    gram = inputs.T @ inputs + _RIDGE * np.eye(inputs.shape[1])
    return np.linalg.solve(gram, inputs.T @ vectors).astype("<f2")


def store_seeds(
    connection: Connection, origin: int, signal: str, seeds: Seeds, pictures: list[int]
) -> None:
    """Keep those of the pictures that are not shown here. `origin` is the import."""
    query = f"SELECT id FROM pictures WHERE id IN {EACH} AND path IS NULL"
    absent = {picture for (picture,) in connection.execute(query, (listed(pictures),))}
    rows = [
        (picture, signal, origin, code.tobytes())
        for picture, code in zip(pictures, seeds.codes, strict=True)
        if picture in absent and code.any()
    ]
    if rows:
        row = (origin, signal, seeds.version, seeds.map.astype("<f2").tobytes())
        connection.execute("INSERT INTO seed_maps VALUES (?, ?, ?, ?)", row)
        connection.executemany("INSERT OR IGNORE INTO seeds VALUES (?, ?, ?, ?)", rows)
        touch = f"UPDATE pictures SET revision = {REVISION} WHERE id IN {EACH}"
        connection.execute(touch, (listed(absent),))


def seeded_vectors(store: Store, signal: str, pictures: Ids) -> dict[int, Floats]:
    """Nearly the vectors of those of the pictures that came with seeds of the present version."""
    found: dict[int, Floats] = {}
    with store.database.read() as connection:
        rows = connection.execute(
            "SELECT import, picture, code FROM seeds JOIN seed_maps USING (import, signal)"
            f" WHERE picture IN {EACH} AND signal = ? AND version = ? ORDER BY import",
            (listed(pictures), signal, store.derived.versions[signal]),
        ).fetchall()
        for origin, group in groupby(rows, itemgetter(0)):
            _, own, codes = zip(*group, strict=True)
            query = "SELECT map FROM seed_maps WHERE import = ? AND signal = ?"
            (packed,) = connection.execute(query, (origin, signal)).fetchone()
            inputs = _inputs(np.frombuffer(b"".join(codes), np.int8).reshape(len(own), -1))
            mapping = np.frombuffer(packed, "<f2").reshape(inputs.shape[1], -1)
            found.update(zip(own, inputs @ mapping.astype(np.float32), strict=True))
    return found


def _inputs(codes: NDArray[np.int8]) -> Floats:
    return np.column_stack([unit(codes.astype(np.float32)), np.ones(len(codes), np.float32)])
