"""Keywords that pictures deserve: the search's own solve, with tagged look-alikes as the marks."""

import numpy as np

from urqe_gallery.library.storage.database import EACH, listed
from urqe_gallery.search.arrays import Floats, Ids, best, sigmoid
from urqe_gallery.search.index.coselection import picture_variable, word_variable
from urqe_gallery.search.index.index import Memory
from urqe_gallery.search.results import Suggestion
from urqe_gallery.search.suggest.starter_words import starter_words
from urqe_gallery.search.text_match import EVEN_Z, z_scores
from urqe_gallery.spelling import key_of, leaf_of, lineage

_LOOK_ALIKES = 200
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


class TagSuggester:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._tagged: Ids = np.zeros(0, np.int64)
        self._background: Ids = np.zeros(0, np.int64)
        self._made_from: object = None

    def suggest(self, pictures: list[int], count: int) -> list[Suggestion]:
        """Never a keyword that each of the pictures already carries or has refused."""
        memory = self._memory
        if not pictures:
            return []
        with memory.current():
            self._refresh()
            judged = memory.catalogue.sample(np.array(pictures), _JUDGED)
            own = self._own_keywords(judged)
            starters = starter_words(memory, judged)
        settled = self._settled(pictures)
        own = [each for each in own if key_of(each.name) not in settled]
        taken = settled | {key_of(each.name) for each in own}
        leaves = set(map(leaf_of, taken))
        starters = [each for each in starters if key_of(each.name) not in leaves]
        confident = [each for each in own if each.score >= _CONFIDENT]
        doubtful = [each for each in own if each.score < _CONFIDENT]
        # Someone with a vocabulary of their own wants it used, even on a doubtful picture.
        has_vocabulary = len(self._tagged) >= _LOOK_ALIKES
        rest = doubtful + starters if has_vocabulary else starters + doubtful
        return (confident + rest)[:count]

    def _refresh(self) -> None:
        memory, catalogue = self._memory, self._memory.catalogue
        sources = (catalogue.version, memory.network.version)
        if sources != self._made_from:
            tagged = memory.select("SELECT DISTINCT picture FROM tags")
            self._tagged = tagged[catalogue["is_shown"][tagged]]
            self._background = catalogue.sample(catalogue.with_meaning(), _LIBRARY_SAMPLE)
            self._made_from = sources

    def _own_keywords(self, pictures: Ids) -> list[Suggestion]:
        memory = self._memory
        database = memory.store.database
        solved = [self._look_alikes(picture) for picture in pictures]
        members = np.unique(np.concatenate([pictures, *(rows for rows, _ in solved)]))
        weights = np.zeros(len(members))
        for rows, own in solved:
            weights[np.searchsorted(members, rows)] += own / len(pictures)
        tags = f"SELECT picture, word FROM tags WHERE picture IN {EACH}"
        carriers, carried = np.array(database.rows(tags, listed(members)), int).reshape(-1, 2).T
        links = [memory.network.links(picture_variable(picture)) for picture in pictures]
        linked = np.concatenate([each.words for each in links])
        names = f"SELECT id, name FROM words WHERE id IN {EACH} AND +is_phrase = 0 ORDER BY id"
        keywords = dict(database.rows(names, listed(np.union1d(carried, linked))))
        if not keywords:
            return []
        words = np.array(list(keywords))

        scores = np.zeros(len(words))
        np.add.at(scores, np.searchsorted(words, carried), weights[members.searchsorted(carriers)])
        # The prior's share: its value at the pictures, less what the look-alikes explain of it.
        weights[np.searchsorted(members, pictures)] -= 1 / len(pictures)
        scores -= self._name_chances(list(keywords.values()), members) @ weights
        for each in links:
            is_keyword = np.isin(each.words, words)
            strengths = each.to_words[is_keyword] * _HISTORY_SHARE / len(pictures)
            scores[np.searchsorted(words, each.words[is_keyword])] += strengths.clip(0)
        worth = scores / (memory.network.counts(word_variable(words)) + 1) ** _RARITY
        order = [i for i in np.argsort(-worth) if scores[i] > _LEAST_SCORE]
        return [Suggestion(keywords[words[i]], min(float(scores[i]), 1.0)) for i in order]

    def _look_alikes(self, picture: int) -> tuple[Ids, Floats]:
        """The nearest other tagged pictures, and the weight that kernel ridge gives each."""
        codes = self._memory.catalogue.codes
        others = self._tagged[self._tagged != picture]
        likeness = codes[[picture]].kernel(codes, others)[0]
        nearest = best(likeness, _LOOK_ALIKES)
        among = codes[others[nearest]].kernel(codes, others[nearest])
        weights = np.linalg.solve(among + _RIDGE * np.eye(len(nearest)), likeness[nearest])
        return others[nearest], weights

    def _name_chances(self, keywords: list[str], pictures: Ids) -> Floats:
        """Keywords × pictures: how far each picture looks like the keyword's name."""
        catalogue, encoders = self._memory.catalogue, self._memory.encoders
        chances = np.zeros((len(keywords), len(pictures)))
        if not catalogue.space.has_meaning:
            return chances
        known, texts = encoders.stored([key_of(leaf_of(name)) for name in keywords])
        understood, vectors = catalogue.raw("meaning", pictures)
        if known.any() and len(understood):
            texts = encoders.distinctive(texts)
            usual = catalogue.space.text_products(
                texts, catalogue.codes[self._background], catalogue["factor"][self._background]
            )
            z = z_scores(texts @ vectors.T, usual)
            cells = np.ix_(known, np.isin(pictures, understood))
            chances[cells] = _NAME_CHANCE * sigmoid(_NAME_SLOPE * (z - EVEN_Z))
        return chances

    def _settled(self, pictures: list[int]) -> set[str]:
        """The keys of the keywords that all the pictures have answered, and of their parents."""
        rows = self._memory.store.database.rows(
            "SELECT key, min(is_tag) FROM words JOIN ("
            f"  SELECT word, 1 AS is_tag FROM tags WHERE picture IN {EACH}"
            f"  UNION ALL SELECT word, 0 FROM refusals WHERE picture IN {EACH}"
            ") ON id = word GROUP BY word HAVING count(*) >= ?",
            listed(pictures),
            listed(pictures),
            len(pictures),
        )
        return {level for key, is_tag in rows for level in (lineage(key) if is_tag else [key])}
