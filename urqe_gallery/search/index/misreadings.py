"""The ways in which a typed word may stand in text that a machine has read."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from string import ascii_lowercase, digits
from typing import NamedTuple

import numpy as np

from urqe_gallery.arrays import Floats, Ids
from urqe_gallery.library.printed import Places, TermIndex

# A shorter word is one letter away from too many others. A long one may be further off.
_FORGIVEN_LETTERS, _LONG_WORD, _LONGEST_WORD = 5, 7, 30
# So many terms that begin like the word are compared with it, and must share so much.
_MOST_COMPOUNDS, _MOST_KIN, _KIN = 20, 100, 0.75
# How well a term stands for a word: its plural, or else a near miss. That is probably a misreading
# if the word itself stands nowhere and the term seldom, and otherwise probably another word.
_PLURAL, MISREAD, _DOUBTFUL, _OTHER_WORD = 0.93, 0.85, 0.7, 0.4
_SELDOM = 3
# Two readings of a word share this much. One picture may catch a few words that its twin missed.
_ALIKE, _MANY_MORE, _MOST_COMPARED = 0.7, 4, 24
_NOWHERE = np.zeros(0, np.int64)


class Found(NamedTuple):
    """Each run of terms that matches: its picture's tie, where it starts and ends, its worth."""

    ties: Ids
    starts: Ids
    ends: Ids
    worth: Floats

    @classmethod
    def at(cls, places: Places, worth: float) -> "Found":
        return cls(*places, places.numbers + 1, np.full(len(places.ties), worth, np.float32))

    @classmethod
    def either(cls, several: Sequence["Found"]) -> "Found":
        nothing = cls.at(Places(_NOWHERE, _NOWHERE), 0)
        return cls(*map(np.concatenate, zip(nothing, *several, strict=True)))

    def at_least(self, worth: float) -> "Found":
        kept = self.worth >= np.float32(worth)
        return Found(self.ties[kept], self.starts[kept], self.ends[kept], self.worth[kept])

    def then(self, other: "Found") -> "Found":
        """The runs that `other` continues. A tie plus a term's number is a key for one place."""
        keys = (self.ties + self.ends, other.ties + other.starts)
        _, own, others = np.intersect1d(*keys, return_indices=True)
        worth = np.minimum(self.worth[own], other.worth[others])
        return Found(self.ties[own], self.starts[own], other.ends[others], worth)


def find(index: TermIndex, word: str, forgives: bool = True) -> Found:
    """Where a word stands, the best ways first."""
    found = [Found.at(index.places(word), 1)]
    if not word.isalpha() or len(word) > _LONGEST_WORD:
        return found[0]
    plurals = _plurals(word)
    found += [Found.at(index.places(each), _PLURAL) for each in index.known(plurals)]
    if not forgives or len(word) < _FORGIVEN_LETTERS:
        return Found.either(found)
    is_absent = not len(found[0].ties)
    near = {*index.known(_slips(word)), *index.starting(word, _MOST_COMPOUNDS)} - {word, *plurals}
    misses = [Found.at(index.places(each), 1) for each in sorted(near)]
    for cut in range(1, len(word)) if is_absent else ():
        if len(index.known(halves := [word[:cut], word[cut:]])) == 2:
            first, second = (Found.at(index.places(each), 1) for each in halves)
            misses.append(first.then(second))
    is_long = len(word) >= _LONG_WORD
    worth = MISREAD if is_absent else _DOUBTFUL if is_long else _OTHER_WORD
    found += [_weighed(each, worth) for each in misses]
    if is_absent and is_long:
        ends = index.known(word[lost:] for lost in range(2, len(word) // 3 + 1))
        kin = get_close_matches(word, index.starting(word[:3], _MOST_KIN), _SELDOM, _KIN)
        for each in sorted({*ends, *kin} - near):
            found.append(_weighed(Found.at(index.places(each), 1), _DOUBTFUL))
    return Found.either(found)


def _weighed(found: Found, worth: float) -> Found:
    is_seldom = len(np.unique(found.ties)) <= _SELDOM
    return found._replace(worth=found.worth * (worth if is_seldom else _OTHER_WORD))


def find_phrase(index: TermIndex, words: Sequence[str], forgives: bool = True) -> Found:
    """Where words stand one after another, with or without spaces."""
    found = find(index, words[0], forgives)
    for word in words[1:]:
        if len(found.ties):
            found = found.then(find(index, word, forgives))
    joined = "".join(words)
    if len(words) > 1 and joined.isalpha():
        return Found.either([found, find(index, joined, forgives)])
    return found


def differ(one: frozenset[str] | None, other: frozenset[str] | None) -> bool:
    """Whether the terms of two pictures differ by more than two readings of one text would.

    None stands for a picture that has not been read.
    """
    if one is None or other is None:
        return False
    if len(one ^ other) > _MOST_COMPARED:
        return True
    own, others = _unmatched(one, other), _unmatched(other, one)
    return bool(own and others) or len(own + others) >= _MANY_MORE


def _unmatched(terms: frozenset[str], others: frozenset[str]) -> list[str]:
    """The words and numbers that the other picture lacks, even nearly."""
    lacking = [term for term in terms - others if len(term) > 2 or term.isdecimal()]
    spare = others - terms
    return [
        term
        for term in lacking
        if not term[0].isalpha()
        or (
            not any(term in each or (len(each) > 2 and each in term) for each in spare)
            and not get_close_matches(term, spare, 1, _ALIKE)
        )
    ]


def _plurals(word: str) -> set[str]:
    forms = {f"{word}s"} if len(word) > 2 else set()
    for one, many in (("", "s"), ("y", "ies"), *((e, f"{e}es") for e in ("s", "x", "h", "o"))):
        if word.endswith(many) and len(word) - len(many) + len(one) > 2:
            forms.add(word.removesuffix(many) + one)
        if word.endswith(one) and len(word) > 2:
            forms.add(word.removesuffix(one) + many)
    return forms


def _slips(word: str) -> Iterator[str]:
    """The word with one letter lost, added or changed, or with two letters read as one."""
    letters = {*ascii_lowercase, *digits, *word}
    for place in range(len(word) + 1):
        before, after = word[:place], word[place:]
        yield before + after[1:]
        for letter in letters:
            yield before + letter + after
            yield before + letter + after[1:]
    for pair, single in (("rn", "m"), ("cl", "d"), ("vv", "w"), ("ri", "n"), ("li", "h")):
        yield word.replace(pair, single, 1)
        yield word.replace(single, pair, 1)
