"""The words in a picture's file name, folders, caption and keywords. The scan indexes them."""

from collections.abc import Iterator, Sequence

import numpy as np

from urqe_gallery.arrays import Floats
from urqe_gallery.query import Marked, Query
from urqe_gallery.search.ranking.terms import Scorer, Term
from urqe_gallery.spelling import tokens

# The chance that a picture is wanted because it holds every word.
_NAMED_CHANCE = 0.7
# The share from which it holds every word, allowing for rounding.
_ALL_WORDS = 0.999


class Names(Scorer):
    kind = "name"

    def terms(self, query: Query[Marked], earlier: Sequence[Term]) -> Iterator[Term]:
        for text in query.texts:
            sentence = f"Its name, folder, caption or keywords match “{text}”"
            yield Term("chance", _NAMED_CHANCE * self._share(text) ** 2, sentence, text, True)
        for text in query.excluded:
            yield Term("veto", self._share(text) >= _ALL_WORDS)

    def _share(self, text: str) -> Floats:
        """The share of the text's words that each picture holds. A rare word counts for more."""
        index, size = self.index, self.index.catalogue.size
        share = np.zeros(size, np.float32)
        total = 0.0
        for token in tokens(text):
            carriers = index.tags.carriers(index.words.holding(token))
            holders = index.catalogue.known(np.append(index.pictures.named(token), carriers))
            rarity = np.log(2 + size / (len(holders) + 1))
            share[holders] += rarity
            total += rarity
        return share / np.float32(total or 1)
