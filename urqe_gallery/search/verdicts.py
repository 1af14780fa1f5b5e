"""What the user has said of pictures and words together: tags, refusals and past marks."""

from typing import Literal

import numpy as np

from urqe_gallery.library.history import LIKED
from urqe_gallery.library.storage.database import EACH, listed
from urqe_gallery.library.words import keywords_named
from urqe_gallery.search.arrays import Ids
from urqe_gallery.search.index.index import Memory
from urqe_gallery.spelling import tidy


def keywords_meant(memory: Memory, text: str) -> list[int]:
    with memory.store.database.connect() as connection:
        return keywords_named(connection, tidy(text))


def holders(memory: Memory, table: Literal["tags", "refusals"], words: list[int]) -> Ids:
    """The pictures that carry, or have refused, any of these keywords."""
    return memory.select(f"SELECT picture FROM {table} WHERE word IN {EACH}", listed(words))


def verdicts(memory: Memory, groups: list[list[int]]) -> tuple[Ids, Ids]:
    """The pictures mostly liked, and mostly disliked, in records with a word of every group."""
    parameters = [listed(words) for words in groups] * 2

    def in_all(query: str) -> str:
        return " INTERSECT ".join([f"{query} word IN {EACH}"] * len(groups))

    marks = (
        "SELECT picture FROM marks JOIN searches ON id = search WHERE finished AND search IN"
        f" ({in_all('SELECT search FROM search_words WHERE wanted AND')})"
        " GROUP BY picture HAVING avg(value)"
    )
    tagged = in_all("SELECT picture FROM tags WHERE")
    refused = in_all("SELECT picture FROM refusals WHERE")
    liked = memory.select(f"{tagged} UNION {marks} >= {LIKED}", *parameters)
    disliked = memory.select(f"{refused} UNION {marks} < {LIKED}", *parameters)
    return liked, np.setdiff1d(disliked, liked)
