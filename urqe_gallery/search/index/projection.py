"""The space that a library's pictures are compared in, fitted to that library.

Three steps, each eased off while the library is too small to support it: keep and partly whiten
the principal axes; shrink the directions in which near neighbours differ; and spread out crowded
regions, so that a picture like many others is not near everything.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from urqe_gallery.search.arrays import Floats, Mask
from urqe_gallery.search.index.codes import CODE_SIZE, COLOUR_AXES, EMBEDDING_AXES, Codes


class Recipe(NamedTuple):
    axes: int
    whitening: float


RECIPES = {"meaning": Recipe(EMBEDDING_AXES, 0.0), "colour": Recipe(COLOUR_AXES, 0.25)}
MEANING_SHARE = 0.7
"""Of the cosine of two pictures; colour has the rest, or all of it without the semantic model."""

# Library sizes at which centring and whitening are at half strength, and spreading at full.
_HALF_CENTRED = 5
_HALF_WHITENED = 100
_FULLY_SPREAD = 2_000
# Added to every variance, as a share of their sum, so that no axis of noise is blown up.
_VARIANCE_FLOOR = 1e-4
_NEIGHBOURS = 10
_PICTURES_PER_NEIGHBOUR = 30
_NEIGHBOUR_SAMPLE = 5_000
_NEIGHBOUR_FLOOR = 0.3
_NEIGHBOUR_WHITENING = 0.5
# Crowding is a picture's mean cosine with the nearest few of some fixed references.
_REFERENCES = 1_024
_CROWD_SHARE = 0.03
_SMALLEST_CROWD = 5
_CROWD_POWER = 0.65
_STRETCH_RANGE = (0.7, 1.5)
_CHUNK = 1_000


class Vectors(NamedTuple):
    """Some pictures' raw vectors. `meaning` has a row for each that is `understood`."""

    colour: Floats
    meaning: Floats
    understood: Mask


@dataclass(frozen=True)
class Space:
    """`arrays` holds each kind's centre and map, and the references for crowding."""

    arrays: Mapping[str, Any]

    @classmethod
    def fit(cls, sample: Vectors) -> "Space":
        arrays: dict[str, Any] = {}
        for kind, recipe in RECIPES.items():
            if len(vectors := getattr(sample, kind)):
                arrays[f"{kind}_centre"], arrays[f"{kind}_map"] = _principal_map(vectors, recipe)
        space = cls(arrays)
        directions, _ = space._directions(sample)
        for kind, part in zip(RECIPES, np.hsplit(directions, [EMBEDDING_AXES]), strict=True):
            rows = np.flatnonzero(part.any(axis=1))[:_NEIGHBOUR_SAMPLE]
            if len(rows) >= _PICTURES_PER_NEIGHBOUR:
                whitener = _neighbour_whitener(part[rows], directions[rows])
                arrays[f"{kind}_map"] = arrays[f"{kind}_map"] @ whitener
        if space.has_meaning:
            arrays["meaning_unmap"] = np.linalg.pinv(arrays["meaning_map"], rcond=1e-4)
        colour_only = sample._replace(understood=np.zeros_like(sample.understood))
        for name, vectors, rows in (
            ("meaning", sample, np.flatnonzero(sample.understood)),
            ("colour", colour_only, np.arange(len(sample.colour))),
        ):
            references = space._directions(vectors)[0][rows[:_REFERENCES]]
            arrays[f"{name}_references"] = references
            arrays[f"{name}_power"] = _CROWD_POWER * min(len(rows) / _FULLY_SPREAD, 1)
            arrays[f"{name}_room"] = _room(references, references).sum() / max(len(references), 1)
        return space

    @property
    def has_meaning(self) -> bool:
        return "meaning_map" in self.arrays

    def encode(self, vectors: Vectors) -> tuple[Codes, Floats]:
        """The codes, and the factors that restore their meanings: 0 where there is none."""
        directions, lengths = self._directions(vectors)
        stretch = np.ones(len(directions), np.float32)
        for name, rows in (("meaning", lengths > 0), ("colour", lengths == 0)):
            references = self.arrays[f"{name}_references"]
            if rows.any() and len(references):
                crowding = self.arrays[f"{name}_room"] / _room(directions[rows], references)
                stretch[rows] = crowding ** self.arrays[f"{name}_power"]
        stretch = stretch.clip(*_STRETCH_RANGE)
        return Codes.of(directions * stretch[:, None]), lengths / stretch / MEANING_SHARE**0.5

    def mean_meaning(self, codes: Codes, factors: Floats) -> Floats:
        """Nearly the mean raw vector of pictures that have a meaning."""
        offset = factors @ codes.points[:, :EMBEDDING_AXES] / np.count_nonzero(factors)
        mean: Floats = self.arrays["meaning_centre"] + offset @ self.arrays["meaning_unmap"]
        return mean.astype(np.float32)

    def text_products(self, texts: Floats, codes: Codes, factors: Floats) -> Floats:
        """Nearly `texts @ raw meaning`, from the codes alone."""
        points = np.zeros((len(texts), CODE_SIZE), np.float32)
        points[:, :EMBEDDING_AXES] = texts @ self.arrays["meaning_unmap"].T
        products = Codes.of(points).products(codes)
        products *= factors
        products += (texts @ self.arrays["meaning_centre"])[:, None]
        return products

    def _directions(self, vectors: Vectors) -> tuple[Floats, Floats]:
        """Unit vectors that mix the kinds, and the length that each meaning had."""
        directions = np.zeros((len(vectors.colour), CODE_SIZE), np.float32)
        lengths = np.zeros(len(directions), np.float32)
        directions[:, EMBEDDING_AXES:] = _unit(self._project("colour", vectors.colour))
        if self.has_meaning and vectors.understood.any():
            meaning = self._project("meaning", vectors.meaning)
            lengths[vectors.understood] = np.linalg.norm(meaning, axis=1)
            directions[vectors.understood, :EMBEDDING_AXES] = MEANING_SHARE**0.5 * _unit(meaning)
            directions[vectors.understood, EMBEDDING_AXES:] *= (1 - MEANING_SHARE) ** 0.5
        return directions, lengths

    def _project(self, kind: str, vectors: Floats) -> Floats:
        projected: Floats = (vectors - self.arrays[f"{kind}_centre"]) @ self.arrays[f"{kind}_map"]
        return projected


def _strength(count: int, half: int = _HALF_WHITENED) -> float:
    return count / (count + half)


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return unit


def _principal_map(vectors: Floats, recipe: Recipe) -> tuple[Floats, Floats]:
    centre = vectors.mean(axis=0) * _strength(len(vectors), _HALF_CENTRED)
    centred = vectors - centre
    if len(vectors) < vectors.shape[1] // 2:
        _, singular, rows = np.linalg.svd(centred, full_matrices=False)
        variances, axes = singular**2, rows.T
    else:
        variances, axes = np.linalg.eigh(centred.T @ centred)
        variances, axes = variances[::-1].clip(0), axes[:, ::-1]
    kept = min(recipe.axes, len(variances))
    shares = variances[:kept] / max(variances.sum(), 1e-20)
    gains = (shares + _VARIANCE_FLOOR) ** (-recipe.whitening * _strength(len(vectors)))
    mapping = np.zeros((vectors.shape[1], recipe.axes), np.float32)
    mapping[:, :kept] = axes[:, :kept] * gains
    return centre, mapping


def _neighbour_whitener(part: Floats, directions: Floats) -> Floats:
    """A map of `part` that evens out the differences between neighbours in `directions`."""
    part = _unit(part)
    # One more, because each picture finds itself, at a difference of nothing.
    count = 1 + min(_NEIGHBOURS, len(part) // _PICTURES_PER_NEIGHBOUR)
    scatter = np.zeros((part.shape[1],) * 2, np.float32)
    for start in range(0, len(part), _CHUNK):
        cosines = directions[start : start + _CHUNK] @ directions.T
        nearest = np.argpartition(cosines, -count)[:, -count:]
        differences = np.concatenate(part[nearest] - part[start : start + _CHUNK, None])
        scatter += differences.T @ differences
    variances, axes = np.linalg.eigh(scatter)
    relative = variances.clip(0) / max(variances.mean(), 1e-12)
    gains = (relative + _NEIGHBOUR_FLOOR) ** (-_NEIGHBOUR_WHITENING * _strength(len(part)))
    whitener: Floats = axes * gains
    return whitener


def _room(directions: Floats, references: Floats) -> Floats:
    """One minus each picture's crowding."""
    cosines = directions @ references.T
    if not cosines.size:
        return np.ones(len(directions), np.float32)
    # A reference is not its own neighbour.
    cosines[cosines > 0.9999] = 0
    count = min(max(int(_CROWD_SHARE * len(references)), _SMALLEST_CROWD), len(references))
    room: Floats = 1 - np.partition(cosines, -count)[:, -count:].mean(axis=1)
    return room
