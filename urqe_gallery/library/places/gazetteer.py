"""The world's countries, regions, towns and districts, found by position or by name.

`tools/make_gazetteer.py` makes the file. A place is a row of its arrays, and row 0 is nowhere.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from urqe_gallery.arrays import Floats, Integers
from urqe_gallery.bundled import RESOURCES

Kind = Literal["country", "region", "town", "district", "unlisted"]
"""An unlisted place is a further name that some pictures of its parent have."""

KINDS: tuple[Kind, ...] = get_args(Kind)
CODE = "#"
"""Begins a key that is only a code, such as TX: it qualifies a name, but is not one."""

FILE = RESOURCES / "gazetteer.npz"
STEPS_A_DEGREE = 2_000
CELLS_A_DEGREE = 100

_EARTH_KM = 6371.0
# A town is taken for a disc with so many people on each square kilometre.
_DENSITY = 4_000
_LEAST_POPULATION = 500
# How far beyond its disc a town reaches on land and at sea, and how wide a district is at least.
_OUTSKIRTS_KM, _OFFSHORE_KM, _DISTRICT_KM = 6.0, 2.0, 1.2
# The outlines may be wrong by this much. Within it, a town across the border counts as farther.
_BORDER_DEGREES, _ABROAD = 0.025, 2.0
# Away from towns, the region is the one that the nearest few share.
_WITNESSES, _WITNESS_KM = 3, 150.0
# So many districts show where a city is, and its own point then stands only for its centre.
_MANY_DISTRICTS, _CENTRE_KM = 25, 4.0
_CANDIDATES = 24
# Positions in one cube of this side share a search for the towns around them.
_CUBE_KM, _POINTS_AT_ONCE = 5.0, 256
_BOTH_WAYS = np.array([-1, 1], np.float32)


class Level(NamedTuple):
    """One step of the way from a country down to a picture's place."""

    name: str
    kind: Kind
    keys: tuple[str, ...]
    """The `name_key` of each name that it answers to."""


@dataclass(frozen=True)
class Borders:
    """The country of each cell of the map, row by row, as runs of equal cells."""

    starts: Integers
    countries: NDArray[np.uint8]

    def around(self, positions: Floats) -> NDArray[np.uint8]:
        """The country at each position, and then at eight points around it. 0 is the sea."""
        north, east = _BORDER_DEGREES * (np.indices((3, 3)).reshape(2, 1, 9) - 1)
        latitudes, longitudes = positions.T[:, :, None]
        east = east / np.cos(np.radians(latitudes)).clip(0.1)
        width = 360 * CELLS_A_DEGREE
        rows = np.floor((latitudes + north + 90) * CELLS_A_DEGREE).clip(0, width // 2 - 1)
        columns = np.floor((longitudes + east + 180) * CELLS_A_DEGREE) % width
        cells = np.roll(rows * width + columns, -4, axis=1).astype(self.starts.dtype)
        return np.asarray(self.countries[np.searchsorted(self.starts, cells, "right") - 1])


class Gazetteer:
    def __init__(self) -> None:
        with np.load(FILE) as file:
            self._text = file["text"].tobytes()  # A line each: the name, then keys between tabs.
            self._ends = np.flatnonzero(np.frombuffer(self._text, np.uint8) == ord("\n"))
            self._kind, self._parent, self._land = file["kind"], file["parent"], file["land"]
            self.population: Floats = file["population"]
            self.is_word: NDArray[np.bool_] = file["is_word"]
            self._points = on_globe(file["steps"].cumsum(1, np.float32).T / STEPS_A_DEGREE)
            starts = file["run_lengths"].cumsum(dtype=np.int32)
            self._borders = Borders(starts, file["run_countries"])
        self._first_town = int(np.argmax(self._kind >= KINDS.index("town")))
        self._is_mapped = np.bincount(self._parent, minlength=len(self._kind)) >= _MANY_DISTRICTS
        self._town = np.arange(len(self._kind), dtype=np.int32)
        while (is_part := self._kind[self._town] == KINDS.index("district")).any():
            self._town[is_part] = self._parent[self._town[is_part]]

    def level(self, place: int) -> Level:
        line = self._text[self._ends[place - 1] + 1 : self._ends[place] - 1]
        name, *keys = line.decode().split("\t")
        return Level(name, KINDS[self._kind[place]], tuple(keys))

    def lineage(self, place: int) -> list[int]:
        """From the country down to the place itself."""
        return [*self.lineage(int(self._parent[place])), place] if place else []

    def town_of(self, place: int) -> int:
        """The town that a place is, or is a district of; 0 for a region or a country."""
        return int(self._town[place]) if place >= self._first_town else 0

    def named(self, key: str) -> list[int]:
        found, sought, at = [], f"\t{key}\t".encode(), 0
        while (at := self._text.find(sought, at + 1)) > 0:
            found.append(at)
        places: list[int] = np.searchsorted(self._ends, found).tolist()
        return places

    def distance(self, town: int, position: tuple[float, float]) -> float:
        return float(_distances(self._points[town], on_globe(np.array([position]))[0]))

    def at(self, positions: Floats) -> list[int]:
        """The district or town at each position; else its region, its country, or nowhere."""
        points = on_globe(positions)
        near = self._nearest(points)
        distances = _distances(self._points[near], points[:, None])
        lands, radii = self._borders.around(positions), radius_of(self.population[near])
        here, is_at_sea = lands[:, :1], ~lands.any(axis=1, keepdims=True)
        is_home = self._land[near] == here
        is_possible = is_at_sea | (self._land[near][:, :, None] == lands[:, None]).any(axis=2)
        reach = radii + np.where(is_at_sea, _OFFSHORE_KM, _OUTSKIRTS_KM)
        # Between two towns, the larger has more of the way.
        sway = np.where(self._is_mapped[near], radii.clip(max=_CENTRE_KM), radii)
        costs = distances / np.sqrt(sway) * np.where(is_home, 1, _ABROAD)
        costs[~is_possible | (distances > reach)] = np.inf
        towns = self._town[_cheapest(near, costs)]
        is_part = (self._town[near] == towns[:, None]) & (near != towns[:, None])
        is_part &= distances < radii.clip(_DISTRICT_KM)
        districts = _cheapest(near, np.where(is_part, costs, np.inf))
        places = np.where(districts, districts, towns)
        for row in np.flatnonzero((places == 0) & (here[:, 0] > 0)):
            witnesses = near[row, is_home[row] & (distances[row] < _WITNESS_KM)][:_WITNESSES]
            areas = {int(each) for each in self._parent[self._town[witnesses]]}
            if len(areas) > 1 or len(witnesses) < _WITNESSES:
                areas = {self.lineage(each)[0] for each in areas}
            places[row] = areas.pop() if len(areas) == 1 else here[row, 0]
        found: list[int] = places.tolist()
        return found

    def _nearest(self, points: Floats) -> Integers:
        """Each point's nearest towns, in order, as far as they are within `_WITNESS_KM`.

        Not scipy's k-d tree: importing that stalls the window, and takes 25 MB.
        """
        towns, heights = self._by_height
        nearest = np.empty((len(points), _CANDIDATES), np.intp)
        cubes = np.unique(points // _CUBE_KM, axis=0, return_inverse=True)[1]
        across = _CUBE_KM * 3**0.5
        for rows in np.split(np.argsort(cubes), np.bincount(cubes).cumsum()[:-1]):
            first = points[rows[0]]
            low, high = heights.searchsorted(first[2] + (_WITNESS_KM + across) * _BOTH_WAYS)
            band = towns[max(low - _CANDIDATES, 0) : high + _CANDIDATES]
            away = _distances(self._points.take(band, axis=0), first)
            close = band[away <= np.partition(away, _CANDIDATES - 1)[_CANDIDATES - 1] + 2 * across]
            for some in np.array_split(rows, len(rows) // _POINTS_AT_ONCE + 1):
                away = _distances(self._points[close], points[some, None])
                nearest[some] = close[away.argsort()[:, :_CANDIDATES]]
        return nearest

    @cached_property
    def _by_height(self) -> tuple[Integers, Floats]:
        """The towns along the Earth's axis, and where on it each is."""
        towns = self._first_town + self._points[self._first_town :, 2].argsort().astype(np.int32)
        return towns, self._points[towns, 2]


@cache
def load() -> Gazetteer:
    return Gazetteer()


def on_globe(positions: Floats) -> Floats:
    """Points in space, in kilometres, for which neither the date line nor a pole is special."""
    north, east = np.radians(positions, dtype=np.float32).T
    ring = np.cos(north)
    points: Floats = np.stack([ring * np.cos(east), ring * np.sin(east), np.sin(north)], axis=1)
    return points * _EARTH_KM


def radius_of(population: Floats) -> Floats:
    return np.asarray(np.sqrt(population.clip(_LEAST_POPULATION) / (np.pi * _DENSITY)))


def _distances(points: Floats, others: Floats) -> Floats:
    gaps = points - others
    return np.asarray(np.sqrt(np.einsum("...i,...i", gaps, gaps)))


def _cheapest(places: Integers, costs: Floats) -> Integers:
    """Of each row; 0 where every cost is infinite."""
    chosen = places[np.arange(len(places)), costs.argmin(axis=1)]
    return np.where(np.isfinite(costs.min(axis=1)), chosen, 0)
