"""Proposing complex features, and pruning them (4.1, 4.2). Each list is ready for `Model.fit`."""

from collections.abc import Iterable

import numpy as np

from urqe_gallery.arrays import Floats
from urqe_gallery.urqe.features import And, Feature, Or
from urqe_gallery.urqe.model import SIMILAR_COSINE, Model

# A fall in squared error this small is rounding.
NO_GAIN = 1e-6


def propose_from_frequency(model: Model, threshold: float) -> list[Feature]:
    """And of each pair that holds in more than `threshold` records, and fails in as many (4.1.1).

    The most even splits come first.
    """
    table = model.table
    first, second, counts = table.pairs(model.size)
    evenness = np.minimum(counts, table.repeats.sum() - counts)
    order = np.lexsort((second, first, -evenness))
    return _new(model, (And(first[i], second[i]) for i in order if evenness[i] > threshold))


def propose_from_errors(model: Model, threshold: float) -> list[Feature]:
    """For each variable whose mean error (4.3) exceeds `threshold`, the And that best tracks it."""
    table = model.table
    total = table.repeats.sum()
    first, second, counts = table.pairs(model.size)
    # The 1 keeps a pair that never varies from winning.
    variances = counts * (1.0 - counts / max(total, 1.0)) + 1.0
    proposals = []
    for variable in range(model.size):
        errors = table.repeats * _errors(model, variable)
        if len(counts) == 0 or np.abs(errors).sum() <= threshold * total:
            continue
        gains = table.pair_sums(errors)[first, second] ** 2 / variances
        gains[(first == variable) | (second == variable)] = 0.0
        if gains.max() > NO_GAIN:
            best = gains.argmax()
            proposals.append(And(first[best], second[best]))
    return _new(model, proposals)


def propose_from_weights(
    model: Model, variables: Iterable[int] | None = None, threshold: float = SIMILAR_COSINE
) -> list[Feature]:
    """Or of each group of variables whose weights are all alike (4.9), closest joined first."""
    pairs = [pair[:2] for pair in model.similar_weights(variables, threshold)]
    alike = set(pairs)
    groups: dict[int, tuple[int, ...]] = {
        variable: (variable,) for pair in pairs for variable in pair
    }
    for first, second in pairs:
        if all((min(a, b), max(a, b)) in alike for a in groups[first] for b in groups[second]):
            joined = tuple(sorted(groups[first] + groups[second]))
            groups.update(dict.fromkeys(joined, joined))
    return _new(model, (Or(*group) for group in groups.values() if len(group) > 1))


def prune(model: Model, threshold: float) -> list[Feature]:
    """The model's features whose utility (4.7) reaches `threshold` (4.2.2)."""
    return [feature for feature, utility in model.utility().items() if utility >= threshold]


def _new(model: Model, features: Iterable[Feature]) -> list[Feature]:
    present = set(model.features)
    return [feature for feature in dict.fromkeys(features) if feature not in present]


def _errors(model: Model, variable: int) -> Floats:
    """In each record, the variable less its estimate from the others; 0 if a value is missing.

    The features it is part of would give it away, so they are hidden with it.
    """
    features = enumerate(model.features, model.size)
    hidden = [variable, *(number for number, each in features if variable in each.variables)]
    incoming = model.weights[hidden].toarray()
    response = np.linalg.inv(np.eye(len(hidden)) - incoming[:, hidden])[0]
    coefficients = response @ incoming
    coefficients[hidden] = 0.0
    coefficients[variable] = -1.0
    offset = response @ model.bias[hidden]
    errors: Floats = np.nan_to_num(-(model.table.values @ coefficients + offset))
    return errors
