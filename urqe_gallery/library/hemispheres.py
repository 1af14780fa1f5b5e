"""On which side of the equator pictures were taken."""

import json

import numpy as np
from numpy.typing import NDArray

from urqe_gallery.arrays import Mask
from urqe_gallery.library.places.gazetteer import CODE
from urqe_gallery.library.places.tree import Tree
from urqe_gallery.library.storage.database import Database
from urqe_gallery.library.storage.schema import NORTH, SOUTH
from urqe_gallery.reading.customs import SOUTHERN, customs


def in_the_south(database: Database, tree: Tree, places: NDArray[np.int32]) -> Mask:
    """By picture id, given their places.

    A picture without a position goes by the others of its place, or else by its country. One that
    has no country either is on the user's side.
    """
    sides = np.zeros(len(places), np.int8)
    for side, condition in ((1, NORTH), (-1, SOUTH)):
        found = database.pictures(f"SELECT picture FROM files WHERE {condition}")
        sides[found[found < len(sides)]] = side
    votes = np.bincount(places, sides, max(tree.places, default=0) + 1)
    votes[0] = 0
    is_south = np.full(len(votes), customs().is_southern)
    for country, keys in database.rows("SELECT id, keys FROM places WHERE kind = 'country'"):
        if country in tree.places and (codes := _codes(keys)):
            is_south[list(tree.below(country))] = not SOUTHERN.isdisjoint(codes)
    return np.where(sides, sides < 0, np.where(votes, votes < 0, is_south)[places])


def _codes(keys: str) -> list[str]:
    return [key.removeprefix(CODE).upper() for key in json.loads(keys) if key.startswith(CODE)]
