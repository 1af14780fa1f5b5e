"""Finding a concept from its name, and knowing where to stop."""

from functools import partial

import numpy as np

from benchmarks.datasets import Dataset
from benchmarks.relevance.searchers import Ours, Peer, Rule, nearest, rocchio
from benchmarks.relevance.simulation import PAGE, PAGES, Task, from_text
from benchmarks.report import Report
from urqe_gallery.models.siglip import TextEncoder

# The longest list that the cutoff is asked about.
LISTED = 2_000
WORDINGS = ("{}", "a photo of {}.")


def by_text(task: Task, elsewhere: Dataset, report: Report) -> None:
    """`elsewhere` is a library that lacks what the task's concepts name."""
    vectors = task.dataset.vectors()
    # The peers get whichever wording suits them better.
    encoder = TextEncoder()
    wordings = [encoder.encode([form.format(name) for name in task.concepts]) for form in WORDINGS]
    plain, feedback = (
        max((_as_peer(task, rule, vectors, texts) for texts in wordings), key=np.sum)
        for rule in (nearest, rocchio)
    )
    with task.dataset.gallery() as gallery:
        ours = from_text(task, partial(Ours, gallery, task.dataset))
        kept = report_cutoff("Cutoff: set F1", task, gallery, wordings, report)
    with elsewhere.gallery() as gallery:
        absent = [not _before_cutoff(gallery, elsewhere, name).any() for name in task.concepts]

    found, by_rocchio = ours[:, -1].mean(), feedback[:, -1].mean()
    peers = f"{by_rocchio:.3f} (Rocchio), {plain[:, -1].mean():.3f} (nearest)"
    report.add("From text: found", f"{found:.3f}", peers, "ahead of Rocchio", found > by_rocchio)
    members = np.array(list(task.concepts.values()))
    goals = members.sum(axis=1).clip(max=PAGE * PAGES)
    first, by_plain = ((each[:, 0] * goals).mean() / PAGE for each in (ours, plain))
    peers = f"{by_plain:.3f} (nearest)"
    report.add("From text: first page right", f"{first:.3f}", peers, "no worse", first >= by_plain)

    report.add("“Nothing like that” for Corel's words, in Corel", f"{(~kept.any(1)).mean():.0%}")
    report.add("“Nothing like that” for Corel's words, in grocery", f"{np.mean(absent):.0%}")


def report_cutoff(what: str, task: Task, gallery, wordings, report: Report) -> np.ndarray:
    """Returns concepts × pictures of what comes before the cutoff."""
    vectors, members = task.dataset.vectors(), np.array(list(task.concepts.values()))
    kept = np.array([_before_cutoff(gallery, task.dataset, name) for name in task.concepts])
    by_threshold = max(
        _f1(cosines >= threshold, members)
        for cosines in (texts @ vectors.T for texts in wordings)
        for threshold in np.quantile(cosines, np.linspace(0.9, 0.9995, 200))
    )
    f1 = _f1(kept, members)
    peers = f"{by_threshold:.3f} (best single cosine)"
    report.add(what, f"{f1:.3f}", peers, "ahead", f1 > by_threshold)
    return kept


def _as_peer(task: Task, rule: Rule, vectors: np.ndarray, texts: np.ndarray) -> np.ndarray:
    by_name = dict(zip(task.concepts, texts, strict=True))
    return from_text(task, lambda name: Peer(rule, vectors, by_name[name]))


def _before_cutoff(gallery, dataset: Dataset, text: str) -> np.ndarray:
    page = Ours(gallery, dataset, text).search.page(LISTED, variety=0.0)
    kept = np.zeros(len(dataset.paths), bool)
    kept[[dataset.numbers[match.path] for match in page.matches[: page.likely]]] = True
    return kept


def _f1(kept: np.ndarray, members: np.ndarray) -> float:
    return float((2 * (kept & members).sum(1) / (kept.sum(1) + members.sum(1))).mean())
