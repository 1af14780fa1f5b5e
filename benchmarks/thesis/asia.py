"""Diagnosis from few records (5.1), on the chest clinic of Lauritzen and Spiegelhalter, 1988."""

from itertools import combinations, product

import numpy as np

from benchmarks.report import Options, Report
from urqe_gallery.urqe import And, Model

ASIA, SMOKING, X_RAY, DYSPNOEA, TUBERCULOSIS, CANCER, BRONCHITIS = range(7)
SIGNS = [ASIA, SMOKING, X_RAY, DYSPNOEA]
DISEASES = [TUBERCULOSIS, CANCER, BRONCHITIS]
PATIENTS = np.array(list(product([0, 1], repeat=7)))  # Every possible record.

CONFIDENCE = 8.0
FEATURES = [And(*signs) for size in (2, 3, 4) for signs in combinations(SIGNS, size)]  # Table 5.1
TRAINING_SIZES = (20, 100, 1000, 20_000)
TRIALS = 100

# Every assignment to one, two, three or four signs.
QUERIES = [
    dict(zip(signs, values, strict=True))
    for size in range(1, len(SIGNS) + 1)
    for signs in combinations(SIGNS, size)
    for values in product([0, 1], repeat=size)
]


def measure(options: Options, report: Report) -> None:
    joint = np.array([probability(*patient) for patient in PATIENTS])
    truth = nearest_neighbour(joint)
    random = np.random.default_rng(0)
    for size in TRAINING_SIZES:
        samples = random.multinomial(size, joint, TRIALS)
        ours, bayes, nearest = (
            np.mean([np.abs(method(counts) - truth) for counts in samples])
            for method in (ipm, naive_bayes, nearest_neighbour)
        )
        peers = f"naive Bayes {bayes:.4f}, nearest neighbour {nearest:.4f}"
        what = f"Asia, mean error from {size:,} records"
        report.add(what, f"{ours:.4f}", peers, "below both", bool(ours < min(bayes, nearest)))


def probability(
    asia: int,
    smoking: int,
    x_ray: int,
    dyspnoea: int,
    tuberculosis: int,
    cancer: int,
    bronchitis: int,
) -> float:
    either = tuberculosis | cancer
    chances = [
        (asia, 0.01),
        (smoking, 0.5),
        (tuberculosis, (0.01, 0.05)[asia]),
        (cancer, (0.01, 0.1)[smoking]),
        (bronchitis, (0.3, 0.6)[smoking]),
        (x_ray, (0.05, 0.98)[either]),
        (dyspnoea, ((0.1, 0.8), (0.7, 0.9))[either][bronchitis]),
    ]
    return float(np.prod([chance if value else 1 - chance for value, chance in chances]))


# Each method takes how often each of PATIENTS was seen, and gives queries × diseases.


def ipm(counts: np.ndarray) -> np.ndarray:
    model = Model.fit(PATIENTS, CONFIDENCE, FEATURES, repeats=counts)
    return np.array([model.predict(query, "ipm")[DISEASES] for query in QUERIES]).clip(0, 1)


def nearest_neighbour(counts: np.ndarray) -> np.ndarray:
    """Equation 5.1."""
    matching = np.array([counts * matches(query) for query in QUERIES])
    return share_or_prior(matching @ PATIENTS[:, DISEASES], matching.sum(1, keepdims=True), counts)


def naive_bayes(counts: np.ndarray) -> np.ndarray:
    ill, well = (
        np.array([naive_joint(counts * state.T, query) for query in QUERIES])
        for state in (PATIENTS[:, DISEASES], 1 - PATIENTS[:, DISEASES])
    )
    return share_or_prior(ill, ill + well, counts)


def naive_joint(counts_by_disease: np.ndarray, query: dict[int, int]) -> np.ndarray:
    """How many such patients would show these signs, were the signs independent."""
    totals = counts_by_disease.sum(axis=1)
    showing = [counts_by_disease @ matches({sign: value}) for sign, value in query.items()]
    return totals * np.prod(showing / np.maximum(totals, 1), axis=0)


def matches(query: dict[int, int]) -> np.ndarray:
    return (PATIENTS[:, list(query)] == list(query.values())).all(axis=1)


def share_or_prior(part: np.ndarray, whole: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Evidence that seems impossible gets the prior, as in the thesis."""
    prior = counts @ PATIENTS[:, DISEASES] / counts.sum()
    return np.divide(part, whole, out=np.tile(prior, (len(QUERIES), 1)), where=whole > 0)
