"""The engine's one front door.

Growing a model and spreading through it need only numpy and numba. What needs scipy is imported
on first use, which a search in the gallery never comes to.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from urqe_gallery.arrays import Floats, Integers
from urqe_gallery.urqe.features import Feature
from urqe_gallery.urqe.growing import snapshot
from urqe_gallery.urqe.growing.factor import Factor
from urqe_gallery.urqe.ipm import serendipity, varied_order

if TYPE_CHECKING:
    from urqe_gallery.urqe.fitted.table import Sparse, Table
    from urqe_gallery.urqe.inference import Inference

Evidence = Mapping[int, float]

# Up to this many feature functions, inverting the dense matrix takes under a second.
EXACT_SIZE = 2000
# A confidence of 0 is raised to this much a record, so that singular data (3.2.5) has an answer.
LEAST_RIDGE = 1e-8
# Weights less than 45 degrees apart count as alike (5.4.1).
SIMILAR_COSINE = 0.5**0.5


class Model:
    """Estimates the probability of each variable given any of the others.

    Make one with `fit`, `learn`, `empty` or `from_arrays`. Feature functions are numbered
    variables first, then `features`. A model is not thread-safe.
    """

    def __init__(
        self,
        inference: Inference | None = None,
        growing: Factor | None = None,
        features: Iterable[Feature] = (),
    ) -> None:
        self._derived = inference
        self._growing = growing
        self.features = tuple(features)

    @classmethod
    def fit(
        cls,
        rows: Any,
        confidence: float = 5.0,
        features: Iterable[Feature] = (),
        *,
        centre: bool = True,
        sparse: bool | None = None,
        repeats: ArrayLike | None = None,
    ) -> Model:
        """Count a table of records × variables, dense or `scipy.sparse`.

        Values run from 0 to 1 (5.5), with NaN for a missing one. `confidence` is the r of 3.57.
        Without `centre` there is no unit feature, and so no bias. `sparse` chooses factorised RLN
        weights over exact ones; left alone, a large table of plain 0/1 records gets them.
        `repeats` says how many times each record occurred.
        """
        from urqe_gallery.urqe.fitted.moments import Moments
        from urqe_gallery.urqe.fitted.table import Table
        from urqe_gallery.urqe.inference import Inference

        features = tuple(features)
        table = Table.from_rows(rows, repeats, features)
        if sparse is None:
            sparse = table.size > EXACT_SIZE and table.is_plain
        elif sparse and not table.is_plain:
            raise ValueError("sparse weights need plain 0/1 records, without gaps or repeats")
        ridge = _ridge(confidence, "confidence", table.repeats.sum())
        return cls(Inference(Moments.of(table, centre, sparse), ridge), features=features)

    @classmethod
    def learn(
        cls,
        rows: Any,
        tau: float = 5.0,
        psi: float = 0.0,
        features: Iterable[Feature] = (),
        *,
        centre: bool = True,
        repeats: ArrayLike | None = None,
    ) -> Model:
        """Like `fit`, but the RLN's weights are learned by descent with drag (3.32).

        Both drags are in units of the rate δ, so `tau` is the confidence r (3.70). `psi` drives
        redundant weights to zero. Missing values are estimated by the network as it learns.
        """
        from urqe_gallery.urqe.fitted.table import Table
        from urqe_gallery.urqe.inference import Inference
        from urqe_gallery.urqe.reference import drag

        features = tuple(features)
        table = Table.from_rows(rows, repeats, features)
        ridge = _ridge(tau, "tau", table.repeats.sum())
        moments, network = drag.learn(table, centre, ridge, _not_negative(psi, "psi"))
        return cls(Inference(moments, ridge, network), features=features)

    @classmethod
    def empty(cls, confidence: float = 3.0) -> Model:
        """An uncentred model with sparse weights, to be grown by `set_records`."""
        return cls(growing=Factor(_ridge(confidence, "confidence", 1.0)))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Model:
        """Restore what `to_arrays` gave. The model takes the arrays over, and will change them."""
        return cls(growing=snapshot.from_arrays(arrays))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """A copy of a growing model's whole state, fit for `np.savez`."""
        return snapshot.to_arrays(self._require_growing())

    # Estimating

    def predict(
        self,
        evidence: Evidence,
        method: str = "rln",
        bounded: bool = False,
        threshold: float = 1e-7,
    ) -> Floats:
        """One estimate for each variable, given the values of some.

        "ipm" is equation 3.12 and "rln" the network's stable state (3.24). "pull" and "push" reach
        that state by iterating until no change exceeds `threshold`. `bounded` keeps every value
        in [0, 1] while solving (3.3.1).
        """
        known, values = self._known(evidence)
        threshold = _threshold(threshold)
        return self._inference.estimate(known, values, method, bounded, threshold)[: self.size]

    def predictor(self, variables: Iterable[int]) -> Callable[[Floats], Floats]:
        """The IPM prepared for many queries that give values to the same variables (3.8).

        Complex features stay hidden.
        """
        given = self._inference.given(self._checked(variables))
        return lambda values: given(values)[0][: self.size]

    def recommend(
        self, evidence: Evidence, n: int = 10, variety: float = 0.0, method: str = "ipm"
    ) -> list[int]:
        """The `n` best variables that are not evidence, in the order they were picked (5.3.1).

        Before the next pick, each becomes evidence at `1 − variety` times its estimate: with a
        variety of 1, it is assumed to be 0. Only the best `EXACT_SIZE` are reordered.
        """
        if not 0 <= variety <= 1:
            raise ValueError("variety must lie between 0 and 1")
        _not_negative(n, "n")
        known, _ = self._known(evidence)
        inference, estimates = self._inference, self.predict(evidence, method)
        hidden = np.setdiff1d(np.arange(self.size), known)
        ranked = hidden[np.argsort(-estimates[hidden], kind="stable")]
        if variety:
            given, top = inference.given(known), ranked[:EXACT_SIZE]
            among = inference.given(top).covariances(top)
            remaining = given.ipm.remaining(among, given.covariances(top).T)
            keys = estimates[top]
            picks = varied_order(keys, keys, remaining, n, inference.ridge, float(variety))
            ranked[: len(picks)] = top[picks]
        return list(ranked[:n].tolist())

    def joint(
        self, outcome: Evidence, evidence: Evidence | None = None, method: str = "rln"
    ) -> float:
        """The probability that several variables take these values of 0 or 1 together (3.51).

        They are chained in the order given, and the answer depends on that order (3.3.2).
        """
        self._checked(outcome)
        given = dict(evidence or {})
        probability = 1.0
        for variable, value in outcome.items():
            if value not in (0, 1):
                raise ValueError("the values of an outcome must be 0 or 1")
            chance = float(self.predict(given, method)[variable].clip(0.0, 1.0))
            probability *= chance if value else 1.0 - chance
            given[variable] = value
        return probability

    def explain(self, evidence: Evidence, variable: int) -> dict[int | Feature, float]:
        """What each known function adds to the IPM's estimate of a hidden variable (3.8)."""
        self._checked([variable])
        if variable in evidence:
            raise ValueError(f"variable {variable} is evidence, so there is nothing to explain")
        known, values = self._known(evidence)
        given = self._inference.given(known)
        shares = given.ipm.explain(given.covariances(np.array([variable]))[0], values - given.means)
        names = [i if i < self.size else self.features[i - self.size] for i in known.tolist()]
        return dict(zip(names, shares.tolist(), strict=True))

    def serendipity(self, evidence: Evidence, familiarity: Model) -> Floats:
        """Each estimate times the chance that the variable is new to the user (5.2.3).

        `familiarity` is fitted on which variables each user knew, whether they liked them or not.
        """
        known = familiarity.predict(dict.fromkeys(evidence, 1.0), "ipm")
        return serendipity(self.predict(evidence, "ipm"), known)

    def spread(
        self, variable: int, threshold: float = 0.01, budget: int = sys.maxsize
    ) -> tuple[Integers, Floats]:
        """Clamp one variable of a growing model to 1, and run the thresholded push (3.2.6).

        Returns the other variables reached, in ascending order, and their values. Those that share
        a record with it get the IPM's exact value; the push carries on from them. The threshold
        doubles whenever a round would read more than `budget` rows of weights.
        """
        return self._require_growing().spread(variable, _threshold(threshold), budget)

    # Looking inside

    @property
    def size(self) -> int:
        """The number of variables."""
        if self._growing is not None:
            return self._growing.records.size
        return self.table.size - len(self.features)

    @property
    def table(self) -> Table:
        return self._inference.moments.table

    @property
    def counts(self) -> NDArray[Any]:
        """How many records hold each variable."""
        if self._growing is not None:
            return self._growing.records.counts
        moments = self._inference.moments
        return moments.count * moments.frequencies[: self.size]

    @property
    def weights(self) -> Sparse:
        """ω: row i holds the weights into function i. A huge network's slightest are left out."""
        return self._inference.weights

    @property
    def factor(self) -> Sparse:
        """A growing model's weights in their compact form G: Q = GᵀG, and ω = −Q_ij / Q_ii."""
        from scipy.sparse import csr_array

        entries, rows, columns = self._require_growing().triplets()
        return csr_array((entries.astype(float), (rows, columns)), shape=(self.size, self.size))

    @property
    def bias(self) -> Floats:
        """The weights from the unit feature."""
        return self._inference.bias

    def utility(self) -> dict[Feature, float]:
        """How much the network draws on each complex feature (4.7)."""
        frequencies = self._inference.moments.frequencies
        utilities = frequencies * (1.0 - frequencies) * abs(self.weights).sum(axis=0)
        return dict(zip(self.features, utilities[self.size :].tolist(), strict=True))

    def similar_weights(
        self,
        variables: Iterable[int] | None = None,
        threshold: float = SIMILAR_COSINE,
        fewest_weights: int = 2,
    ) -> list[tuple[int, int, float]]:
        """Pairs of these variables whose weights are alike (4.8), with the cosine, closest first.

        A variable with fewer than `fewest_weights` says too little to be compared.
        """
        from urqe_gallery.urqe.fitted.rln import similar_pairs

        wanted = range(self.size) if variables is None else sorted(set(variables))
        present = self._checked(each for each in wanted if each < self.size)
        return similar_pairs(self._inference.network, present, threshold, fewest_weights)

    # Growing

    def set_records(
        self,
        records: Mapping[int, Sequence[int]],
        ties: Mapping[int, int] | None = None,
        hurry: bool = False,
    ) -> None:
        """Add, replace or, given no members, remove the records with these keys.

        `ties` gives variables a lasting key that orders those of equal count, so that the weights
        do not depend on the numbering. If very many rows of weights are affected, only the
        members' own are refreshed, and the rest wait for `settle`. In a `hurry`, so do the members'
        if there are thousands.
        """
        self._require_growing().change(records, ties or {}, hurry)
        self._derived = None

    def settle(self, limit: int | None = None) -> None:
        """Refresh the rows of weights that are out of date, or at most `limit` of them."""
        _not_negative(limit or 0, "limit")
        if not self.is_settled:
            self._require_growing().settle(limit)
            self._derived = None

    @property
    def is_settled(self) -> bool:
        """Whether the weights are those that these records would give if loaded afresh."""
        return self._growing is None or not self._growing.stale.any()

    def records_of(self, variable: int) -> Integers:
        """The keys of the records that hold a variable, in ascending order."""
        return self._require_growing().records.keys_of(variable)

    def members(self, key: int) -> Integers:
        """The variables in a record, in ascending order; none if there is no such record."""
        return self._require_growing().records.variables_of(key)

    @property
    def _inference(self) -> Inference:
        if self._derived is None:
            from urqe_gallery.urqe.inference import Inference

            self._derived = Inference.from_factor(self._require_growing())
        return self._derived

    def _checked(self, variables: Iterable[int]) -> Integers:
        listed, size = list(variables), self.size
        for variable in listed:
            if not isinstance(variable, int | np.integer) or not 0 <= variable < size:
                raise ValueError(f"no variable {variable!r}: the model has {size}, numbered from 0")
        return np.array(listed, np.int64)

    def _known(self, evidence: Evidence) -> tuple[Integers, Floats]:
        """F_E: the numbers and values of the evidence, and of the features that it decides."""
        variables = self._checked(evidence)
        values = np.array(list(evidence.values()), float)
        if not np.all((values >= 0) & (values <= 1)):
            raise ValueError("evidence values must lie between 0 and 1")
        decided = {}
        for number, feature in enumerate(self.features, self.size):
            if not feature.variables.isdisjoint(evidence):
                value = feature.evaluate(lambda variable: np.array(evidence.get(variable, np.nan)))
                if not np.isnan(value):
                    decided[number] = value
        known = np.concatenate([variables, np.fromiter(decided, np.int64)])
        return known, np.concatenate([values, np.fromiter(decided.values(), float)])

    def _require_growing(self) -> Factor:
        if self._growing is None:
            raise ValueError("this needs a growing model: start from Model.empty()")
        return self._growing


def _not_negative(value: float, name: str) -> float:
    if not 0 <= value < np.inf:
        raise ValueError(f"{name} must be a finite number that is not negative")
    return float(value)


def _ridge(confidence: float, name: str, record_count: float) -> float:
    return max(_not_negative(confidence, name), LEAST_RIDGE * max(float(record_count), 1.0))


def _threshold(threshold: float) -> float:
    if not 0 < threshold < 1:
        raise ValueError("threshold must be more than 0 and less than 1")
    return float(threshold)
