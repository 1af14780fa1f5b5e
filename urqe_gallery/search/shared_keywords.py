"""The link between pictures that carry the same keyword.

The push passes little through a keyword, since it shares its value among all of the keyword's
pictures. To their owner, two pictures of the same dog are alike however many there are.
"""

from dataclasses import replace

import numpy as np

from urqe_gallery.search.arrays import Ids
from urqe_gallery.search.index.coselection import Links
from urqe_gallery.search.index.index import Memory

# A keyword that just two pictures of a large library share links them about as one search would.
_RAREST_LINK = 0.5
# A keyword on more pictures says little, and would make every click slower.
_MOST_CARRIERS = 2_000


class SharedKeywords:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._carriers: dict[int, Ids] = {}

    def added_to(self, links: Links, picture: int) -> Links:
        """A picture's links, with those to the other carriers of its keywords."""
        words = self._memory.store.database.column(
            "SELECT word FROM tags WHERE picture = ?", picture
        )
        groups = [own for own in map(self._carriers_of, words) if 1 < len(own) <= _MOST_CARRIERS]
        if not groups:
            return links
        sizes = np.array([len(group) for group in groups])
        library_size = np.count_nonzero(self._memory.catalogue["is_shown"])
        shares = _RAREST_LINK * (1 - np.log(sizes) / np.log(library_size + 1)).clip(0)
        pictures, positions = np.unique(
            np.concatenate([links.pictures, *groups]), return_inverse=True
        )
        strengths = np.bincount(positions, np.append(links.to_pictures, shares.repeat(sizes)))
        is_other = pictures != picture
        return replace(
            links,
            pictures=pictures[is_other],
            to_pictures=strengths[is_other],
            own=links.own + shares.sum(),
        )

    def _carriers_of(self, word: int) -> Ids:
        if word not in self._carriers:
            query = "SELECT picture FROM tags WHERE word = ? LIMIT ?"
            self._carriers[word] = self._memory.select(query, word, _MOST_CARRIERS + 1)
        return self._carriers[word]
