"""What typed text matches: names and captions, keywords, earlier phrases, and meaning."""

from collections import Counter

import numpy as np

from urqe_gallery.library.storage.database import EACH, listed
from urqe_gallery.library.words import words_holding
from urqe_gallery.search.arrays import Floats, best, sigmoid
from urqe_gallery.search.index.index import Memory
from urqe_gallery.search.ranking import calibration
from urqe_gallery.spelling import tokens

# The best matches of a phrase are scored again on their full vectors.
_RESCORED = 2_000
# Phrases are the same search when their vectors are this close, or they share this many words.
_SAME_COSINE = 0.947
_SAME_WORDS = 0.5
REWORDED = 0.7
"""The closeness of a phrase in other words: less than 1, as near opposites can pass for one."""
EVEN_Z = 3.5
"""The z-score at which a picture is as likely to suit a text as not."""
_BEST_PRIOR = 0.9
# The spread of unrelated pictures' cosines, and how many pictures this knowledge is worth.
_USUAL_SPREAD = 0.025
_USUAL_WEIGHT = 20


def named_share(memory: Memory, text: str) -> Floats:
    """For each picture, the share of the words in its names, captions and keywords.

    A rare word counts for more than a common one.
    """
    size = memory.catalogue.size
    share = np.zeros(size, np.float32)
    total = 0.0
    for token in tokens(text):
        with memory.store.database.connect() as connection:
            words = [word for word, _, _ in words_holding(connection, token)]
        holders = memory.select(
            "SELECT rowid AS picture FROM picture_text WHERE picture_text MATCH ?"
            f" UNION ALL SELECT picture FROM tags WHERE word IN {EACH}",
            f'"{token}"',
            listed(words),
        )
        rarity = np.log(2 + size / (len(holders) + 1))
        share[holders] += rarity
        total += rarity
    return share / np.float32(total or 1)


def related_words(memory: Memory, text: str, vector: Floats | None) -> dict[int, float]:
    """The keywords and remembered phrases that say about the same, and how nearly, up to 1."""
    typed = tokens(text)
    shared: Counter[tuple[int, bool, str]] = Counter()
    with memory.store.database.connect() as connection:
        for token in typed:
            shared.update(words_holding(connection, token))
    related = {}
    for (word, _, own), count in shared.items():
        overlap = count / (len(typed) + len(own.split()) - count)
        # One phrase must contain the other: "big red car" is not "big blue car".
        if overlap >= _SAME_WORDS and count == min(len(typed), len(own.split())):
            related[word] = overlap**2
    if vector is not None:
        phrases, vectors = memory.encoders.remembered_phrases()
        close = phrases[vectors @ vector >= _SAME_COSINE].tolist()
        names = f"SELECT id, name FROM words WHERE id IN {EACH}"
        for word, name in memory.store.database.rows(names, listed(close)):
            # The model hardly tells "holiday 2019" from "holiday 2021".
            if _numbers(tokens(name)) == _numbers(typed):
                related[word] = max(related.get(word, 0), REWORDED)
    return related


def text_chances(memory: Memory, vector: Floats) -> tuple[Floats, Floats]:
    """For each picture, how far it shows what a text describes: as a prior, and calibrated.

    The prior is the flatter of the two, which leaves marks room to correct it.
    """
    catalogue = memory.catalogue
    direction = memory.encoders.distinctive(vector)
    understood = catalogue.with_meaning()
    space = catalogue.space
    (cosines,) = space.text_products(direction[None], catalogue.codes, catalogue["factor"])
    rescored, vectors = catalogue.raw("meaning", understood[best(cosines[understood], _RESCORED)])
    result = np.zeros((2, catalogue.size), np.float32)
    if len(rescored):
        cosines[rescored] = vectors @ direction
        cosines = cosines[understood]
        prior = _BEST_PRIOR * sigmoid(z_scores(cosines, cosines) - EVEN_Z)
        for row, chances in zip(result, (prior, calibration.from_cosines(cosines)), strict=True):
            # A picture that is not understood yet is unknown, not unlike.
            row[:] = np.median(chances[:_RESCORED])
            row[understood] = chances
    return result[0], result[1]


def z_scores(cosines: Floats, usual: Floats) -> Floats:
    """How far cosines stand out from the `usual` ones, whose last axis runs over the library."""
    weight = usual.shape[-1] + _USUAL_WEIGHT
    mean = usual.sum(axis=-1, keepdims=True) / weight
    squares = ((usual - mean) ** 2).sum(axis=-1, keepdims=True) + _USUAL_WEIGHT * _USUAL_SPREAD**2
    scores: Floats = (cosines - mean) / np.sqrt(squares / weight)
    return scores


def _numbers(words: list[str]) -> set[str]:
    return set(filter(str.isdigit, words))
