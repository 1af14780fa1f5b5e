"""Predicting which pages a visitor to microsoft.com opens: tables 5.4, 5.5 and 5.6."""

import csv
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.report import Options, Report
from urqe_gallery.urqe import Model, propose_from_frequency

CONFIDENCE = 5.0
HALF_LIFE = 5
SPLITS = 5  # Random divisions of each visit into given and withheld pages; scores are their mean.
PROTOCOLS = {"given 2": 2, "given 5": 5, "given 10": 10, "all but 1": -1}

# As printed, in the order of PROTOCOLS.
TABLE_5_4 = (61.07, 60.20, 55.58, 64.61)
REQUIRED_DIFFERENCE = (0.91, 1.82, 4.49, 0.93)
TABLE_5_5 = (9090, 5495, 2857)
TABLE_5_6 = {  # threshold: number of And features, scores
    1000: (28, (61.30, 60.37, 55.34, 64.68)),
    100: (326, (61.34, 60.14, 54.19, 64.54)),
    50: (647, (61.37, 60.07, 53.46, 64.52)),
}

Case = tuple[dict[int, float], np.ndarray]  # evidence, withheld pages


def measure(options: Options, report: Report) -> None:
    folder = options.data / "msweb"
    if not folder.is_dir():
        report.add("MS Web", f"skipped: no {folder}")
        return
    training = read_visits(folder / "anonymous-msweb.data")
    testing = read_visits(folder / "anonymous-msweb.test")
    rows = as_rows(training, 1 + max(visit.max() for visit in training + testing))
    cases = {name: split_visits(testing, given) for name, given in PROTOCOLS.items()}

    model = Model.fit(rows, CONFIDENCE)
    for name, printed, allowed in zip(PROTOCOLS, TABLE_5_4, REQUIRED_DIFFERENCE, strict=True):
        score = accuracy(by_ipm(model), cases[name])
        popularity = accuracy(lambda _: model.counts, cases[name])
        peer = f"thesis {printed:.2f}, popularity {popularity:.2f}"
        met = abs(score - printed) <= allowed
        report.add(f"Table 5.4, {name}", f"{score:.2f}", peer, f"thesis ± {allowed}", met)

    for name, printed in zip(PROTOCOLS, TABLE_5_5, strict=False):
        rate = queries_a_second(model, cases[name])
        report.add(f"Queries a second, {name}", f"{rate:,.0f}", f"thesis {printed:,} (1 GHz)")

    for threshold, (printed_count, printed_scores) in TABLE_5_6.items():
        features = propose_from_frequency(model, threshold)
        richer = Model.fit(rows, CONFIDENCE, features)
        scores = [accuracy(by_ipm(richer), cases[name]) for name in PROTOCOLS]
        report.add(
            f"Table 5.6, pairs seen over {threshold} times",
            f"{len(features)} And: {in_a_row(scores)}",
            f"thesis {printed_count} And: {in_a_row(printed_scores)}",
        )


def read_visits(path: Path) -> list[np.ndarray]:
    """Each visitor's pages. In the file, a C line starts a visitor and pages count from 1000."""
    visits: list[list[int]] = []
    with path.open(encoding="latin-1", newline="") as file:
        for kind, number, *_ in csv.reader(file):
            if kind == "C":
                visits.append([])
            elif kind == "V":
                visits[-1].append(int(number) - 1000)
    return [np.array(visit) for visit in visits]


def as_rows(visits: list[np.ndarray], page_count: int) -> sparse.csr_array:
    pages = np.concatenate(visits)
    visitors = np.repeat(np.arange(len(visits)), [len(visit) for visit in visits])
    return sparse.csr_array((np.ones(len(pages)), (visitors, pages)), (len(visits), page_count))


def split_visits(visits: list[np.ndarray], given: int) -> list[Case]:
    """Split every visit long enough to leave something on both sides."""
    random = np.random.default_rng(0)
    usable = [visit for visit in visits if len(visit) > abs(given)]
    shuffled = [random.permutation(visit) for visit in usable * SPLITS]
    return [(dict.fromkeys(pages[:given].tolist(), 1.0), pages[given:]) for pages in shuffled]


def by_ipm(model: Model) -> Callable[[dict[int, float]], np.ndarray]:
    return lambda evidence: model.predict(evidence, "ipm")


def accuracy(predict: Callable[[dict[int, float]], np.ndarray], cases: list[Case]) -> float:
    """Equation 5.3."""
    scores = []
    for evidence, withheld in cases:
        estimates = np.array(predict(evidence), float)
        estimates[list(evidence)] = -np.inf
        ranks = np.flatnonzero(np.isin(np.argsort(-estimates, kind="stable"), withheld))
        best_ranks = np.arange(len(withheld))
        scores.append(np.exp2(-ranks / HALF_LIFE).sum() / np.exp2(-best_ranks / HALF_LIFE).sum())
    return 100 * float(np.mean(scores))


def queries_a_second(model: Model, cases: list[Case]) -> float:
    start = time.process_time()
    for evidence, _ in cases:
        model.predict(evidence, "ipm")
    return len(cases) / (time.process_time() - start)


def in_a_row(scores: tuple[float, ...] | list[float]) -> str:
    return " / ".join(f"{score:.2f}" for score in scores)
