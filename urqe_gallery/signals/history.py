"""What past searches chose together: with the words of a query, and with its marked pictures."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from urqe_gallery.arrays import Floats, Ids
from urqe_gallery.library import history
from urqe_gallery.library.records import picture_variable, word_variable
from urqe_gallery.query import DISLIKE, LIKE, Marked, Query
from urqe_gallery.search.index.coselection import Links
from urqe_gallery.search.ranking.terms import Scorer, Term, literal_chance
from urqe_gallery.spelling import tokens

AND_FEATURES = True
"""On, because it finds more for two keywords. `benchmarks relevance` measures both ways."""

# Added to the score of the pictures most often chosen with a word; others get their share.
_CHOSEN_BONUS = 0.7
# A link weaker than this share of a word's strongest is noise.
_FAINT_LINK = 0.02
# A picture that was only chosen with something that was chosen with the word gets this share.
_INDIRECT_SHARE = 0.25
_DISLIKED_BONUS = -0.3
# How many of a word's pictures become pseudo-likes, and pseudo-dislikes.
_PSEUDO_PER_WORD = 40
# The solve is cubic, so many words share this number between them.
_PSEUDO_PER_SEARCH = 400
_MOST_RELATED_WORDS = 8
# Phrases are the same search when their vectors are this close, or they share this many words.
_SAME_COSINE = 0.947
_SAME_WORDS = 0.5
# The closeness of a phrase in other words: less than 1, as near opposites can pass for one.
_REWORDED = 0.7


class History(Scorer):
    kind = "remembered"

    def terms(self, query: Query[Marked], earlier: Sequence[Term]) -> Iterator[Term]:
        records = self.index.records
        count = min(_PSEUDO_PER_WORD, _PSEUDO_PER_SEARCH // max(len(query.texts), 1))
        words = [self._words_like(text, text in query.wanted) for text in query.texts]
        groups = [[word for word in own if own[word] >= _REWORDED] for own in words]
        # The And of several words (thesis chapter 4) stands in for each of them alone.
        together = records.judged_with(groups)[0] if AND_FEATURES and len(groups) > 1 else None
        for text, own, same in zip(query.texts, words, groups, strict=True):
            liked, refused = map(self.index.catalogue.known, records.judged_with([same]))
            chosen = liked if len(same) == len(own) else records.judged_with([list(own)])[0]
            links = [self.index.coselection.links(word_variable(word)) for word in own]
            bonus = _CHOSEN_BONUS * _INDIRECT_SHARE * self._reach(links, list(own.values()))
            bonus[self.index.catalogue.known(chosen)] /= _INDIRECT_SHARE
            # A picture tagged with the word already scores for matching its letters.
            bonus *= 1 - literal_chance(earlier, text)
            bonus[refused] = _DISLIKED_BONUS
            likes = together if together is not None and len(together) else liked
            pseudo = self._pseudo(refused, DISLIKE, count) | self._pseudo(likes, LIKE, count)
            sentence = f"Goes with “{text}” in your past searches and keywords"
            yield Term("bonus", bonus, sentence, text, pseudo_marks=pseudo, links=links)

    def links(self, picture: int) -> Links:
        return self.index.coselection.links(picture_variable(picture))

    def link_sentence(self, picture: int, liked: int, name: str) -> str:
        variables = map(picture_variable, (picture, liked))
        searches = self.index.coselection.shared_searches(*variables)
        if not searches:
            return f"Is linked to {name} through other searches and keywords"
        title = history.History(self.index.store).get(searches[-1]).title
        others = f" and {len(searches) - 1} more" if len(searches) > 1 else ""
        return f"Was liked together with {name} in the search “{title}”{others}"

    def _reach(self, links: list[Links], closeness: list[float]) -> Floats:
        """For each picture its strongest link, as a share of that word's strongest."""
        reach = np.zeros(self.index.catalogue.size, np.float32)
        for own, weight in zip(links, closeness, strict=True):
            shares = own.to_pictures / own.to_pictures.max(initial=1e-9)
            is_clear = (shares > _FAINT_LINK) & (own.pictures < len(reach))
            pictures = own.pictures[is_clear]
            reach[pictures] = np.maximum(reach[pictures], weight * shares[is_clear])
        return reach

    def _pseudo(self, pictures: Ids, value: float, count: int) -> dict[int, float]:
        catalogue = self.index.catalogue
        pictures = catalogue.known(pictures)
        shown = pictures[catalogue.is_shown[pictures]]
        return dict.fromkeys(catalogue.sample(shown, count).tolist(), value)

    def _words_like(self, text: str, is_keyword: bool) -> dict[int, float]:
        """The keywords and remembered phrases that say about the same, and how nearly, up to 1."""
        index, typed = self.index, tokens(text)
        holding = [index.words.holding(token) for token in typed]
        sizes = {word: len(own) for each in holding for word, own in each.items()}
        related = {}
        for word, count in Counter(word for each in holding for word in each).items():
            overlap = count / (len(typed) + sizes[word] - count)
            # One phrase must contain the other: "big red car" is not "big blue car".
            if overlap >= _SAME_WORDS and count == min(len(typed), sizes[word]):
                related[word] = overlap**2
        # A keyword is taken literally. Only a typed phrase is matched to others by embedding.
        if not is_keyword and (vector := index.embedding_of(text)) is not None:
            phrases, vectors = index.phrases.remembered()
            close = phrases[vectors @ vector >= _SAME_COSINE]
            for word, own in index.words.describe(close).items():
                # The model hardly tells "holiday 2019" from "holiday 2021".
                if _numbers(tokens(own.name)) == _numbers(typed):
                    related[word] = max(related.get(word, 0), _REWORDED)
        closest = sorted(related, key=related.__getitem__, reverse=True)[:_MOST_RELATED_WORDS]
        exact = dict.fromkeys(index.words.keywords_named(text), 1.0)
        return {word: related[word] for word in closest} | exact


def _numbers(words: list[str]) -> set[str]:
    return set(filter(str.isdigit, words))
