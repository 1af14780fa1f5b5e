"""Next-word prediction from the bigram and the distance-two bigram (5.4)."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from urqe_gallery.arrays import Floats
from urqe_gallery.urqe.model import Model

# Two stand-ins that come first in every vocabulary: the edge of a sentence, and any unlisted word.
BOUNDARY = "<boundary>"
UNKNOWN = "<unknown>"
STAND_INS = (BOUNDARY, UNKNOWN)
# Only the commonest words are kept, which bounds the time of a query at a few milliseconds.
VOCABULARY = 10_000
# These two gave the lowest perplexity on the thesis's text, its last tenth set aside.
# A linear estimate can be negative, so each word keeps a share of its overall frequency.
CONFIDENCE = 10.0
LEAST_SHARE = 0.5


class NextWord:
    """Each word is three variables: as the next word, the previous one, and the one before."""

    def __init__(self, words: Sequence[str], model: Model) -> None:
        size = len(words)
        self.words = list(words)
        self._numbers = {word: number for number, word in enumerate(words)}
        self._predict = model.predictor(range(size, 3 * size))
        counts = model.counts[:size] + 0.5  # Even a stand-in that never occurred is possible.
        self._floor = LEAST_SHARE * counts / counts.sum()

    @classmethod
    def fit(
        cls,
        sentences: Iterable[Sequence[str]],
        confidence: float = CONFIDENCE,
        vocabulary: int = VOCABULARY,
    ) -> "NextWord":
        """Learn from sentences already split into words. Words are compared exactly as given."""
        from scipy import sparse

        sentences = [_checked(sentence) for sentence in sentences if len(sentence)]
        counts = Counter(word for sentence in sentences for word in sentence)
        commonest = sorted(counts.keys() - STAND_INS, key=lambda word: (-counts[word], word))
        words = [*STAND_INS, *commonest[:vocabulary]]
        numbers = {word: number for number, word in enumerate(words)}
        variables = [
            [_number(numbers, word), *_context(numbers, sentence[max(place - 2, 0) : place])]
            for sentence in sentences
            for place, word in enumerate([*sentence, BOUNDARY])
        ]
        columns = np.array(variables, np.int64).ravel()
        entries = (np.ones(len(columns)), (np.arange(len(columns)) // 3, columns))
        rows = sparse.csr_array(entries, shape=(len(variables), 3 * len(words)))
        return cls(words, Model.fit(rows, confidence, sparse=True))

    def probabilities(self, previous: Sequence[str]) -> dict[str, float]:
        """The chance of each word after a sentence's first words; `BOUNDARY` is its end."""
        return dict(zip(self.words, self._distribution(previous).tolist(), strict=True))

    def suggest(self, previous: Sequence[str], prefix: str = "", n: int = 5) -> list[str]:
        """The `n` likeliest next words that begin with `prefix`."""
        order = np.argsort(-self._distribution(previous), kind="stable")
        ranked = (self.words[number] for number in order[order >= len(STAND_INS)].tolist())
        return [word for word in ranked if word.startswith(prefix)][: max(n, 0)]

    def _distribution(self, previous: Sequence[str]) -> Floats:
        size = len(self.words)
        values = np.zeros(3 * size)
        values[_context(self._numbers, _checked(previous))] = 1.0
        estimates = np.maximum(self._predict(values[size:])[:size], self._floor)
        distribution: Floats = estimates / estimates.sum()
        return distribution


def _checked(words: Sequence[str]) -> Sequence[str]:
    if isinstance(words, str):
        raise ValueError("give a sentence as a list of words, not as one string")
    return words


def _number(numbers: dict[str, int], word: str) -> int:
    return numbers.get(word, numbers[UNKNOWN])


def _context(numbers: dict[str, int], previous: Sequence[str]) -> list[int]:
    """The two variables that are 1 after these words."""
    earlier, latest = [BOUNDARY, BOUNDARY, *previous][-2:]
    return [len(numbers) + _number(numbers, latest), 2 * len(numbers) + _number(numbers, earlier)]
