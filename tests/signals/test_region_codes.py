"""What is stored of regions, and the lists that find them, on seeded random numbers."""

import numpy as np
import pytest

from urqe_gallery.arrays import unit
from urqe_gallery.models.siglip.region_space import AXES, region_space
from urqe_gallery.search.index.regions import Regions, box_around_best, pack_regions
from urqe_gallery.search.index.things import LEVELS, Things, pack_things, unpack_things


@pytest.mark.parametrize("seed", range(3))
def test_packed_regions_keep_their_directions(seed):
    chance = np.random.default_rng(seed)
    points = unit(
        (chance.normal(size=(49, AXES)) + chance.normal(size=AXES)) * region_space().spread
    )
    regions = Regions.of(np.array([1]), np.frombuffer(pack_regions(points), np.uint8))
    restored = regions.points(np.zeros(49, int), np.arange(49))
    assert (unit(restored) * points).sum(axis=1).min() > 0.85
    assert regions.products(points[seed])[0] == pytest.approx(restored @ points[seed], abs=1e-4)
    assert regions.products(points[seed]).argmax() == seed


def test_a_box_takes_in_good_neighbours_and_no_others():
    products = np.zeros((7, 7))
    products[1, 4:6], products[6, 0] = (1, 0.9), 0.95
    assert box_around_best(products.ravel()) == pytest.approx(np.array([4, 1, 6, 2]) / 7)


def test_packed_things_keep_their_order():
    presence = np.linspace(-3, 12, len(region_space().names))
    (restored,) = unpack_things(np.frombuffer(pack_things(presence), np.uint8)[None])
    assert np.all(np.diff(restored) >= 0)
    assert np.abs(restored - presence)[np.abs(presence - 1) < 3].max() < 0.5


def test_lists_follow_pictures_that_come_change_and_go():
    chance, things, size = np.random.default_rng(0), Things(), 9_000
    count = len(region_space().names)
    shown = np.full(size, -1)

    def read(pictures):
        found = pictures[shown[pictures] >= 0]
        presence = chance.normal(size=(len(found), count)) / 4
        presence[np.arange(len(found)), shown[found]] = 5
        return found, presence

    for _ in range(6):
        changed = chance.choice(size, 600, replace=False)
        shown[changed] = chance.choice([-1, 0, 7, count - 1], len(changed))
        things.update(changed, read)
        for thing in (0, 7, count - 1):
            levels = things.sum(np.array([thing]), LEVELS[None], size)
            assert np.array_equal(levels > 4, shown == thing)
