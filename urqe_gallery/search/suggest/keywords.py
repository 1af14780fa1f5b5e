"""Keywords that pictures deserve: the search's own solve, with tagged neighbours as the marks."""

import numpy as np

from urqe_gallery.arrays import Floats, Ids, best, sigmoid
from urqe_gallery.library.records import picture_variable, word_variable
from urqe_gallery.search.index.index import Index
from urqe_gallery.search.ranking.calibration import EVEN_Z, z_scores
from urqe_gallery.search.results import Suggestion
from urqe_gallery.search.suggest.starter_words import starter_words
from urqe_gallery.spelling import key_of, leaf_of

_NEIGHBOURS = 200
_RIDGE = 0.2
# A selection is judged by a sample of so many of its pictures.
_JUDGED = 8
# A keyword's name counts as a prior: this chance at most, and this steep in the z-score.
_NAME_CHANCE = 0.3
_NAME_SLOPE = 1.5
_LIBRARY_SAMPLE = 500
# Rare keywords are favoured slightly, or the commonest would fill every list.
_RARITY = 0.1
_HISTORY_SHARE = 0.5
# From this score on, one of the user's keywords comes before every starter word.
_CONFIDENT = 0.15
_LEAST_SCORE = 0.01


class KeywordSuggester:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._tagged: Ids = np.zeros(0, np.int64)
        self._background: Ids = np.zeros(0, np.int64)
        self._made_from: object = None

    def suggest(self, pictures: list[int], count: int) -> list[Suggestion]:
        """Never a keyword that each of the pictures already carries or has refused."""
        index = self._index
        if not pictures:
            return []
        with index.current():
            self._refresh()
            judged = index.catalogue.sample(np.array(pictures), _JUDGED)
            own = self._own_keywords(judged)
            starters = starter_words(index, judged)
        answered = index.tags.answered_by(pictures)
        own = [each for each in own if key_of(each.name) not in answered]
        taken = answered | {key_of(each.name) for each in own}
        leaves = set(map(leaf_of, taken))
        starters = [each for each in starters if key_of(each.name) not in leaves]
        confident = [each for each in own if each.score >= _CONFIDENT]
        doubtful = [each for each in own if each.score < _CONFIDENT]
        # Someone with a vocabulary of their own wants it used, even on a doubtful picture.
        has_vocabulary = len(self._tagged) >= _NEIGHBOURS
        rest = doubtful + starters if has_vocabulary else starters + doubtful
        return (confident + rest)[:count]

    def _refresh(self) -> None:
        index, catalogue = self._index, self._index.catalogue
        sources = (catalogue.version, index.coselection.version)
        if sources != self._made_from:
            tagged = catalogue.known(index.tags.tagged())
            self._tagged = tagged[catalogue.is_shown[tagged]]
            self._background = catalogue.sample(catalogue.embedded(), _LIBRARY_SAMPLE)
            self._made_from = sources

    def _own_keywords(self, pictures: Ids) -> list[Suggestion]:
        index = self._index
        solved = [self._neighbours(picture) for picture in pictures]
        members = np.unique(np.concatenate([pictures, *(rows for rows, _ in solved)]))
        weights = np.zeros(len(members))
        for rows, own in solved:
            weights[np.searchsorted(members, rows)] += own / len(pictures)
        carriers, carried = np.array(index.tags.of(members), int).reshape(-1, 2).T
        links = [index.coselection.links(picture_variable(picture)) for picture in pictures]
        linked = np.concatenate([each.words for each in links])
        described = index.words.describe(np.union1d(carried, linked)).items()
        keywords = {word: own.name for word, own in described if not own.is_phrase}
        if not keywords:
            return []
        words = np.array(list(keywords))

        scores = np.zeros(len(words))
        np.add.at(scores, np.searchsorted(words, carried), weights[members.searchsorted(carriers)])
        # The prior's share: its value at the pictures, less what the neighbours explain of it.
        weights[np.searchsorted(members, pictures)] -= 1 / len(pictures)
        scores -= self._name_chances(list(keywords.values()), members) @ weights
        for each in links:
            is_keyword = np.isin(each.words, words)
            strengths = each.to_words[is_keyword] * _HISTORY_SHARE / len(pictures)
            scores[np.searchsorted(words, each.words[is_keyword])] += strengths.clip(0)
        worth = scores / (index.coselection.counts(word_variable(words)) + 1) ** _RARITY
        order = [i for i in np.argsort(-worth) if scores[i] > _LEAST_SCORE]
        return [Suggestion(keywords[words[i]], min(float(scores[i]), 1.0)) for i in order]

    def _neighbours(self, picture: int) -> tuple[Ids, Floats]:
        """The nearest other tagged pictures, and the weight that kernel ridge gives each."""
        codes = self._index.catalogue.codes
        others = self._tagged[self._tagged != picture]
        likeness = codes[[picture]].kernel(codes, others)[0]
        nearest = best(likeness, _NEIGHBOURS)
        among = codes[others[nearest]].kernel(codes, others[nearest])
        weights = np.linalg.solve(among + _RIDGE * np.eye(len(nearest)), likeness[nearest])
        return others[nearest], weights

    def _name_chances(self, keywords: list[str], pictures: Ids) -> Floats:
        """Keywords × pictures: how far each picture looks like the keyword's name."""
        catalogue, phrases = self._index.catalogue, self._index.phrases
        chances = np.zeros((len(keywords), len(pictures)))
        if not catalogue.projection.has_embedding:
            return chances
        known, texts = phrases.stored([key_of(leaf_of(name)) for name in keywords])
        embedded, vectors = catalogue.raw("embedding", pictures)
        if known.any() and len(embedded):
            texts = phrases.distinctive(texts)
            sample, scales = self._background, catalogue.embedding_scale[self._background]
            usual = catalogue.projection.text_products(texts, catalogue.codes[sample], scales)
            z = z_scores(texts @ vectors.T, usual)
            cells = np.ix_(known, np.isin(pictures, embedded))
            chances[cells] = _NAME_CHANCE * sigmoid(_NAME_SLOPE * (z - EVEN_Z))
        return chances
