"""Keywords that go with a search, cheap enough to suggest on every click."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from urqe_gallery.query import LIKED, Marked, Query
from urqe_gallery.search.index.coselection import NO_LINKS, summed
from urqe_gallery.search.index.index import Index
from urqe_gallery.search.ranking.prior import BASE_CHANCE
from urqe_gallery.search.ranking.ranker import Ranker
from urqe_gallery.search.results import Suggestion
from urqe_gallery.search.suggest.starter_words import starter_words
from urqe_gallery.spelling import key_of, leaf_of, tokens

# The best results vote with their keywords, the first most.
_VOTERS = 24
_VOTE_SHARE = 0.5
# The rank at which a result's vote is halved.
_HALF_VOTE_RANK = 3
_LATEST_LIKES = 40
# Starter words describe the likes and so many of the best results.
_DESCRIBED = 4
_LEAST_SCORE = 0.02


def live_keywords(
    index: Index, ranker: Ranker, query: Query[Marked], count: int
) -> list[Suggestion]:
    """From the links of the likes and words, and from the best results' keywords."""
    marks = ranker.marks
    likes = np.flatnonzero(ranker.targets >= LIKED)[-_LATEST_LIKES:]
    sources = [marks.links[row] for row in likes]
    sources += [links for _, term in ranker.prior.terms for links in term.links]
    linked = summed([replace(NO_LINKS, words=e.words, to_words=e.to_words) for e in sources])
    means = linked.to_words / max(len(sources), 1)
    scores = defaultdict(float, zip(linked.words.tolist(), means.tolist(), strict=True))
    ranking = ranker.ranking(_VOTERS)[:_VOTERS]
    # Pictures that are first only because a word matched nothing have no say.
    has_say = (ranking.scores > BASE_CHANCE + _LEAST_SCORE) | (not query.has_subject)
    top = ranking.pictures[has_say].tolist()
    voters = dict.fromkeys(marks.pictures[likes].tolist(), 1.0)
    voters |= {
        picture: _VOTE_SHARE / (1 + rank / _HALF_VOTE_RANK) for rank, picture in enumerate(top)
    }
    total = sum(voters.values())
    for picture, word in index.tags.of(voters):
        scores[word] += voters[picture] / total

    strong = index.words.describe(word for word, score in scores.items() if score > _LEAST_SCORE)
    own = [
        Suggestion(e.name, min(scores[word], 1.0)) for word, e in strong.items() if not e.is_phrase
    ]
    own.sort(key=lambda each: (-each.score, each.name))
    said = {key_of(text) for text in (*query.texts, *query.excluded)}
    typed = set(tokens(query.phrase))
    suggestions = [each for each in own if _is_new(each.name, said, typed)][:count]
    if len(suggestions) < count and (len(likes) or query.has_subject):
        said |= {leaf_of(key) for key in said}
        said |= {key_of(leaf_of(each.name)) for each in suggestions}
        shown = np.concatenate([marks.pictures[likes], np.array(top[:_DESCRIBED], np.int64)])
        ceiling = min((each.score for each in suggestions), default=1.0)
        suggestions += [
            Suggestion(each.name, min(each.score, ceiling))
            for each in starter_words(index, shown)
            if _is_new(each.name, said, typed)
        ]
    return suggestions[:count]


def _is_new(name: str, said: set[str], typed: set[str]) -> bool:
    leaf = leaf_of(name)
    is_typed = bool(typed) and typed.issuperset(tokens(leaf) or [leaf])
    return key_of(name) not in said and key_of(leaf) not in said and not is_typed
