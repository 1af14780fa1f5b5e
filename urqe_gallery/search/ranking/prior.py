"""What a search's wishes say of each picture before any is marked."""

import numpy as np

from urqe_gallery.search.arrays import Floats, Ids, Mask, either
from urqe_gallery.search.colour_pick import colour_chances
from urqe_gallery.search.index.coselection import Links, word_variable
from urqe_gallery.search.index.index import Memory
from urqe_gallery.search.results import ReasonKind
from urqe_gallery.search.text_match import REWORDED, named_share, related_words, text_chances
from urqe_gallery.search.verdicts import holders, keywords_meant, verdicts
from urqe_gallery.search.wishes import Wishes
from urqe_gallery.spelling import leaf_of, text_key

BASE_CHANCE = 0.02
"""Above 0, so that a dislike has something to lower."""

AND_FEATURES = True
"""On, because it finds more for two keywords. `benchmarks relevance` measures both ways."""

# The chance that a picture is wanted because its name, caption or keywords hold every word.
_NAMED_CHANCE = 0.7
# Added to the score of the pictures most often chosen with a word; others get their share.
_REMEMBERED_BONUS = 0.7
# A link weaker than this share of a word's strongest is noise.
_FAINT_LINK = 0.02
# A picture that was only chosen with something that was chosen with the word gets this share.
_INDIRECT_SHARE = 0.25
_DISLIKED_BONUS = -0.3
_EXCLUDED_BONUS = -2.0
# The share from which a name holds every word, allowing for rounding.
_ALL_WORDS = 0.999
# How many of a word's pictures stand in for it as likes, and as dislikes.
_HINTS_PER_WORD = 40
# The solve is cubic, so many words share this number between them.
_HINTS_PER_SEARCH = 400
_MOST_RELATED_WORDS = 8


class Prior:
    """Arrays by picture id.

    `chance` is the mean that marks then correct, and `belief` its calibrated counterpart.
    `named` is the part of it that comes from matching names and keywords. `bonus` is added to the
    result. `tier` counts the wanted keywords a picture carries. `hints` are pictures that stand in
    for words, with their values. `causes` holds what each word gave, by (kind, word), for
    explaining.
    """

    def __init__(self, memory: Memory, wishes: Wishes) -> None:
        self._memory = memory
        self._is_review = wishes.settled_keyword is not None
        self._hints_per_word = min(_HINTS_PER_WORD, _HINTS_PER_SEARCH // max(len(wishes.texts), 1))
        size = memory.catalogue.size
        self.allowed: Mask = wishes.filters.passing(memory)
        self.chance: Floats = np.zeros(size, np.float32)
        self.belief: Floats = np.zeros(size, np.float32)
        self.named: Floats = np.zeros(size, np.float32)
        self.bonus: Floats = np.zeros(size, np.float32)
        self.tier = np.zeros(size, np.uint8)
        self.hints = dict.fromkeys(wishes.theme, 1.0)
        self.causes: dict[tuple[ReasonKind, str], Floats | Mask] = {}
        self.links: list[Links] = []
        groups = [self._want(text, is_keyword=text in wishes.wanted) for text in wishes.texts]
        if AND_FEATURES and len(groups) > 1:
            self._combine(groups)
        if wishes.colour is not None:
            self._add_chance("colour", "", colour_chances(memory.catalogue, wishes.colour))
        # The mean, so that a picture must suit all that was asked for to be likely.
        count = max(len(wishes.texts) + (wishes.colour is not None), 1)
        self.named *= (1 - BASE_CHANCE) / count
        self.chance = either(self.chance / count, BASE_CHANCE)
        self.belief = either(self.belief / count, BASE_CHANCE)
        for text in wishes.excluded:
            self._exclude(text)
        if wishes.settled_keyword is not None:
            words = keywords_meant(memory, wishes.settled_keyword)
            self.allowed[holders(memory, "tags", words)] = False
            self.allowed[holders(memory, "refusals", words)] = False

    def hints_beside(self, has_likes: bool) -> dict[int, float]:
        """A like says which of a word's pictures are meant now, so the rest stop standing in.

        Not so in a review, where all that a keyword has ever meant is wanted.
        """
        return self._disliked_hints() if has_likes and not self._is_review else self.hints

    def _want(self, text: str, is_keyword: bool) -> list[int]:
        """Take in one phrase or keyword, and return the known words that mean the same."""
        memory = self._memory
        vector = self._vector(text)
        named = _NAMED_CHANCE * named_share(memory, text) ** 2
        self._add_chance("name", text, named)
        self.named += named
        if vector is not None:
            chance, belief = text_chances(memory, vector)
            self._add_chance("meaning", text, chance * (1 - named), belief * (1 - named))
        keywords = keywords_meant(memory, text)
        carriers = holders(memory, "tags", keywords)
        carries = np.zeros(memory.catalogue.size, bool)
        carries[carriers] = True
        self.tier += carries
        self.causes["keyword", text] = carries
        # A keyword is the very thing meant, so only a phrase has rewordings.
        related = related_words(memory, text, None if is_keyword else vector)
        closest = sorted(related, key=related.__getitem__, reverse=True)[:_MOST_RELATED_WORDS]
        words = {word: related[word] for word in closest} | dict.fromkeys(keywords, 1.0)
        return self._recall(text, words)

    def _recall(self, text: str, words: dict[int, float]) -> list[int]:
        """Bring back what was liked and disliked with these words."""
        memory = self._memory
        catalogue = memory.catalogue
        recalled = np.zeros(catalogue.size, np.float32)
        for word, closeness in words.items():
            links = memory.network.links(word_variable(word))
            self.links.append(links)
            shares = links.to_pictures / links.to_pictures.max(initial=1e-9)
            is_clear = (shares > _FAINT_LINK) & (links.pictures < catalogue.size)
            pictures = links.pictures[is_clear]
            recalled[pictures] = np.maximum(recalled[pictures], closeness * shares[is_clear])
        same = [word for word, closeness in words.items() if closeness >= REWORDED]
        liked, refused = verdicts(memory, [same])
        chosen = liked if len(same) == len(words) else verdicts(memory, [list(words)])[0]
        bonus = _REMEMBERED_BONUS * _INDIRECT_SHARE * recalled
        bonus[chosen] /= _INDIRECT_SHARE
        # A picture tagged with the word has had most of its due from matching it.
        bonus *= 1 - self.causes["name", text]
        bonus[refused] = _DISLIKED_BONUS
        self.bonus += bonus
        self.causes["remembered", text] = bonus
        self._hint(refused, 0.0)
        self._hint(liked, 1.0)
        return same

    def _combine(self, groups: list[list[int]]) -> None:
        """Let the And of several words (thesis chapter 4) stand in for each of them alone."""
        together, _ = verdicts(self._memory, groups)
        if len(together):
            self.hints = self._disliked_hints()
            self._hint(together, 1.0)

    def _disliked_hints(self) -> dict[int, float]:
        return {picture: value for picture, value in self.hints.items() if not value}

    def _hint(self, pictures: Ids, value: float) -> None:
        catalogue = self._memory.catalogue
        shown = pictures[catalogue["is_shown"][pictures]]
        self.hints |= dict.fromkeys(catalogue.sample(shown, self._hints_per_word).tolist(), value)

    def _exclude(self, text: str) -> None:
        memory = self._memory
        self.allowed[holders(memory, "tags", keywords_meant(memory, text))] = False
        self.allowed &= named_share(memory, text) < _ALL_WORDS
        vector = self._vector(text)
        if vector is not None:
            self.bonus += _EXCLUDED_BONUS * text_chances(memory, vector)[1]

    def _add_chance(
        self, kind: ReasonKind, text: str, chance: Floats, belief: Floats | None = None
    ) -> None:
        self.chance += chance
        self.belief += chance if belief is None else belief
        self.causes[kind, text] = chance

    def _vector(self, text: str) -> Floats | None:
        if not self._memory.catalogue.space.has_meaning:
            return None
        return self._memory.encoders.text(text_key(leaf_of(text)))
