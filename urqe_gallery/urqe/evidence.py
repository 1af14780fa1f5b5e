"""From what a caller knows of some variables to the evidence functions F_E."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from urqe_gallery.arrays import Floats, Integers
from urqe_gallery.urqe.features import Feature

Evidence = Mapping[int, float]


def checked_variables(variables: Iterable[int], size: int) -> Integers:
    listed = list(variables)
    for variable in listed:
        if not isinstance(variable, int | np.integer) or not 0 <= variable < size:
            raise ValueError(f"no variable {variable!r}: the model has {size}, numbered from 0")
    return np.array(listed, np.int64)


def known_functions(
    evidence: Evidence, size: int, features: Sequence[Feature]
) -> tuple[Integers, Floats]:
    """The numbers and values of the evidence variables, and of the features that they decide."""
    variables = checked_variables(evidence, size)
    values = np.array(list(evidence.values()), float)
    if not np.all((values >= 0) & (values <= 1)):
        raise ValueError("evidence values must lie between 0 and 1")
    decided = {}
    for number, feature in enumerate(features, size):
        if not feature.variables.isdisjoint(evidence):
            value = feature.evaluate(lambda variable: np.array(evidence.get(variable, np.nan)))
            if not np.isnan(value):
                decided[number] = value
    known = np.concatenate([variables, np.fromiter(decided, np.int64)])
    return known, np.concatenate([values, np.fromiter(decided.values(), float)])
