"""The gallery and its peers behind one small interface: mark pictures, and get the next page."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Protocol

import numpy as np
from sklearn.svm import LinearSVC

from benchmarks.datasets import Dataset
from urqe_gallery import Gallery

RANDOM_NEGATIVES = 100


class Searcher(Protocol):
    def mark(self, picture: int, liked: bool) -> None: ...

    def page(self, count: int) -> list[int]: ...


class Ours:
    def __init__(self, gallery: Gallery, dataset: Dataset, text: str = "", keep: bool = False):
        self.dataset = dataset
        self.search = gallery.search(keep=keep)
        self.search.describe(text)

    def mark(self, picture: int, liked: bool) -> None:
        (self.search.like if liked else self.search.dislike)(self.dataset.paths[picture])

    def page(self, count: int) -> list[int]:
        return [self.dataset.numbers[each.path] for each in self.search.images(count, variety=0.0)]


class Peer:
    """Ranks by a rule over the raw vectors. `text` is the vector of a typed phrase."""

    def __init__(self, rule: "Rule", vectors: np.ndarray, text: np.ndarray | None = None):
        self.rule = rule
        self.vectors = vectors
        self.text = text
        self.likes: list[int] = []
        self.dislikes: list[int] = []

    def mark(self, picture: int, liked: bool) -> None:
        (self.likes if liked else self.dislikes).append(picture)

    def page(self, count: int) -> list[int]:
        scores = self.rule(self)
        scores[self.likes + self.dislikes] = -np.inf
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
    marked = peer.likes + peer.dislikes
    drawn = np.random.default_rng(marked).choice(len(peer.vectors), RANDOM_NEGATIVES, False)
    pictures = marked + [each for each in drawn.tolist() if each not in marked]
    labels = np.arange(len(pictures)) < len(peer.likes)
    model = LinearSVC(C=3, class_weight="balanced", random_state=0)
    return peer.vectors @ model.fit(peer.vectors[pictures], labels).coef_[0].astype(np.float32)


def svm_with_history(records: list[list[int]], weight: float) -> Rule:
    """The SVM, plus how often each picture was liked together with the present likes."""
    together: dict[int, Counter[int]] = defaultdict(Counter)
    for record in records:
        for picture in record:
            together[picture].update(record)

    def rule(peer: Peer) -> np.ndarray:
        counts = np.zeros(len(peer.vectors))
        for picture in peer.likes:
            counts[list(together[picture])] += list(together[picture].values())
        counts[peer.likes] = 0
        return svm(peer) + weight * counts / max(counts.max(), 1)

    return rule


PEERS = {"Nearest": nearest, "Vector sum": vector_sum, "Rocchio": rocchio, "SVM": svm}
