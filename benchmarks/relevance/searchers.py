"""The gallery and its peers behind one small interface: mark pictures, and get the next page."""

from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import numpy as np
from sklearn.svm import SVC, LinearSVC

from benchmarks.datasets import Dataset
from urqe_gallery import Filters, Gallery

RANDOM_NEGATIVES = 100
RBF_GAMMA, RBF_C = 1.5, 30.0
"""The best of four settings, on concepts of the tuning half."""
HISTORY_WEIGHTS = (1.5, 4.0, 12.0)
"""A peer gets whichever of these weights for its history suits each task best."""


class Searcher(Protocol):
    def mark(self, picture: int, liked: bool) -> None: ...

    def page(self, count: int) -> list[int]: ...


class Ours:
    def __init__(
        self,
        gallery: Gallery,
        dataset: Dataset,
        text: str = "",
        keep: bool = False,
        variety: float = 0.0,
        folder: Path | None = None,
    ):
        self.dataset = dataset
        self.variety = variety
        self.search = gallery.search(keep=keep)
        self.search.describe(text)
        self.search.filters = Filters(folder=folder)

    def mark(self, picture: int, liked: bool) -> None:
        (self.search.like if liked else self.search.dislike)(self.dataset.paths[picture])

    def page(self, count: int) -> list[int]:
        return [self.dataset.numbers[each.path] for each in self.search.images(count, self.variety)]


class Peer:
    """Ranks by a rule over the raw vectors. `text` is the vector of a typed phrase."""

    def __init__(
        self,
        rule: "Rule",
        vectors: np.ndarray,
        text: np.ndarray | None = None,
        allowed: np.ndarray | None = None,
    ):
        self.rule = rule
        self.allowed = allowed
        self.vectors = vectors
        self.text = text
        self.likes: list[int] = []
        self.dislikes: list[int] = []

    def mark(self, picture: int, liked: bool) -> None:
        (self.likes if liked else self.dislikes).append(picture)

    def page(self, count: int) -> list[int]:
        scores = self.rule(self)
        scores[self.likes + self.dislikes] = -np.inf
        if self.allowed is not None:
            scores[~self.allowed] = -np.inf
        top = np.argpartition(scores, -count)[-count:]
        return top[np.argsort(-scores[top])].tolist()


Rule = Callable[[Peer], np.ndarray]


def nearest(peer: Peer) -> np.ndarray:
    """Never uses feedback, like Immich."""
    return peer.vectors @ (peer.vectors[peer.likes[0]] if peer.text is None else peer.text)


def vector_sum(peer: Peer) -> np.ndarray:
    """Adds likes and subtracts dislikes, like rclip."""
    return peer.vectors @ (peer.vectors[peer.likes].sum(0) - peer.vectors[peer.dislikes].sum(0))


def rocchio(peer: Peer) -> np.ndarray:
    query = np.zeros_like(peer.vectors[0]) if peer.text is None else peer.text.copy()
    for weight, pictures in ((0.75, peer.likes), (-0.6, peer.dislikes)):
        if pictures:
            query += weight * peer.vectors[pictures].mean(0)
    return peer.vectors @ query


def svm(peer: Peer) -> np.ndarray:
    """Linear and balanced, with random pictures as extra negatives, like Exquisitor."""
    model = LinearSVC(C=3, class_weight="balanced", random_state=0)
    return peer.vectors @ model.fit(*_training_set(peer)).coef_[0].astype(np.float32)


def rbf_svm(peer: Peer) -> np.ndarray:
    """The same with a Gaussian kernel, the classic of relevance feedback."""
    examples, labels = _training_set(peer)
    kernel = np.exp(2 * RBF_GAMMA * (examples @ examples.T - 1))
    model = SVC(C=RBF_C, kernel="precomputed", class_weight="balanced").fit(kernel, labels)
    kernel = np.exp(2 * RBF_GAMMA * (examples[model.support_] @ peer.vectors.T - 1))
    return model.dual_coef_[0].astype(np.float32) @ kernel


def _training_set(peer: Peer) -> tuple[np.ndarray, np.ndarray]:
    marked = peer.likes + peer.dislikes
    drawn = np.random.default_rng(marked).choice(len(peer.vectors), RANDOM_NEGATIVES, False)
    pictures = marked + [each for each in drawn.tolist() if each not in marked]
    return peer.vectors[pictures], np.arange(len(pictures)) < len(peer.likes)


def with_history(rule: Rule, records: list[list[int]], weight: float) -> Rule:
    """A rule, plus how often each picture was liked together with the present likes.

    `weight` is in standard deviations of the rule's own scores.
    """
    together: dict[int, Counter[int]] = defaultdict(Counter)
    for record in records:
        for picture in record:
            together[picture].update(record)

    def combined(peer: Peer) -> np.ndarray:
        counts = np.zeros(len(peer.vectors))
        for picture in peer.likes:
            counts[list(together[picture])] += list(together[picture].values())
        counts[peer.likes] = 0
        scores = rule(peer)
        return scores + weight * scores.std() * counts / max(counts.max(), 1)

    return combined


PEERS = {
    "Nearest": nearest,
    "Vector sum": vector_sum,
    "Rocchio": rocchio,
    "SVM": svm,
    "RBF SVM": rbf_svm,
}
