"""Keywords that go with a search, cheap enough to suggest on every click."""

from collections import defaultdict

import numpy as np

from urqe_gallery.library.history import LIKED
from urqe_gallery.library.storage.database import EACH, listed
from urqe_gallery.search.index.coselection import NO_LINKS
from urqe_gallery.search.index.index import Memory
from urqe_gallery.search.ranking.prior import BASE_CHANCE
from urqe_gallery.search.ranking.ranker import Ranker
from urqe_gallery.search.results import Suggestion
from urqe_gallery.search.suggest.starter_words import starter_words
from urqe_gallery.search.wishes import Wishes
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


def live_keywords(memory: Memory, ranker: Ranker, wishes: Wishes, count: int) -> list[Suggestion]:
    """From the network's links to the likes and words, and from the best results' keywords."""
    database = memory.store.database
    evidence = ranker.evidence
    likes = np.flatnonzero(ranker.targets >= LIKED)[-_LATEST_LIKES:]
    sources = [evidence.links[row] for row in likes] + ranker.prior.links
    linked = np.concatenate([NO_LINKS.words, *(links.words for links in sources)])
    strengths = np.concatenate([NO_LINKS.to_words, *(links.to_words for links in sources)])
    words, positions = np.unique(linked, return_inverse=True)
    means = np.bincount(positions, strengths) / max(len(sources), 1)
    scores = defaultdict(float, zip(words.tolist(), means.tolist(), strict=True))
    ranking = ranker.ranking(_VOTERS)[:_VOTERS]
    # Pictures that are first only because a word matched nothing have no say.
    has_say = (ranking.scores > BASE_CHANCE + _LEAST_SCORE) | (not wishes.is_wish)
    top = ranking.pictures[has_say].tolist()
    voters = dict.fromkeys(evidence.pictures[likes].tolist(), 1.0)
    voters |= {
        picture: _VOTE_SHARE / (1 + rank / _HALF_VOTE_RANK) for rank, picture in enumerate(top)
    }
    total = sum(voters.values())
    tags = f"SELECT picture, word FROM tags WHERE picture IN {EACH}"
    for picture, word in database.rows(tags, listed(voters)):
        scores[word] += voters[picture] / total

    query = f"SELECT id, name FROM words WHERE id IN {EACH} AND +is_phrase = 0"
    strong = [word for word, score in scores.items() if score > _LEAST_SCORE]
    own = [
        Suggestion(name, min(scores[word], 1.0))
        for word, name in database.rows(query, listed(strong))
    ]
    own.sort(key=lambda each: (-each.score, each.name))
    said = {key_of(text) for text in (*wishes.texts, *wishes.excluded)}
    typed = set(tokens(wishes.phrase))
    suggestions = [each for each in own if _is_new(each.name, said, typed)][:count]
    if len(suggestions) < count and (len(likes) or wishes.is_wish):
        said |= {leaf_of(key) for key in said}
        said |= {key_of(leaf_of(each.name)) for each in suggestions}
        shown = np.concatenate([evidence.pictures[likes], np.array(top[:_DESCRIBED], np.int64)])
        ceiling = min((each.score for each in suggestions), default=1.0)
        suggestions += [
            Suggestion(each.name, min(each.score, ceiling))
            for each in starter_words(memory, shown)
            if _is_new(each.name, said, typed)
        ]
    return suggestions[:count]


def _is_new(name: str, said: set[str], typed: set[str]) -> bool:
    leaf = leaf_of(name)
    is_typed = bool(typed) and typed.issuperset(tokens(leaf) or [leaf])
    return key_of(name) not in said and key_of(leaf) not in said and not is_typed
