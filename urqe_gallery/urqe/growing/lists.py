"""The container that lets a model grow without being copied."""

from dataclasses import dataclass, field

import numpy as np

from urqe_gallery.arrays import Integers, grown

ListArrays = tuple[Integers, Integers]  # The `spans` and `items` of a `Lists`, for compiled loops.


def distinct(values: Integers) -> Integers:
    """The sorted distinct values, by one sort: `np.unique` would hash them first."""
    ordered = np.sort(values)
    is_new = np.ones(len(ordered), bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_new]


def pack(owners: Integers, items: Integers) -> Integers:
    """Each (owner, item) link as one integer, so that sets of links sort and compare quickly."""
    return (owners.astype(np.int64) << 32) | items


def unpack(links: Integers) -> tuple[Integers, Integers]:
    return links >> 32, links & 0xFFFFFFFF


def without(links: Integers, unwanted: Integers) -> Integers:
    """Those of the distinct `links` that are not among the distinct `unwanted`."""
    return np.setdiff1d(links, unwanted, assume_unique=True)


@dataclass
class Lists:
    """A sorted list of integers for each owner: `items[start:stop]`, by its row of `spans`.

    An edited list is written afresh at the end of `items`, so an edit costs only the lists it
    touches. The gaps left behind are closed when they outweigh what is in use.
    """

    spans: Integers = field(default_factory=lambda: np.zeros((1, 2), np.int32))
    items: Integers = field(default_factory=lambda: np.zeros(0, np.int32))

    def __getitem__(self, owner: int) -> Integers:
        start, stop = self.spans[owner]
        return self.items[start:stop]

    @property
    def arrays(self) -> ListArrays:
        return self.spans, self.items

    def reserve(self, owners: int) -> None:
        self.spans = grown(self.spans, owners)

    def sizes(self, owners: Integers) -> Integers:
        sizes: Integers = self.spans[owners, 1] - self.spans[owners, 0]
        return sizes

    def gather(self, owners: Integers) -> tuple[Integers, Integers]:
        """The lists of these owners end to end: each item's owner, and the items."""
        sizes = self.sizes(owners)
        shifts = self.spans[owners, 1] - np.cumsum(sizes)
        positions = np.repeat(shifts, sizes) + np.arange(sizes.sum())
        return np.repeat(owners, sizes), self.items[positions]

    def edit(self, removed: Integers, added: Integers) -> None:
        """Take out and put in packed links."""
        owners = distinct(unpack(np.concatenate([removed, added]))[0])
        kept = without(pack(*self.gather(owners)), removed)
        links = np.sort(np.concatenate([kept, added]))
        self.spans[owners] = 0
        self._write(owners, links, self._make_room(len(links)))

    def _make_room(self, wanted: int) -> int:
        """The position from which `wanted` items may be written."""
        end = int(self.spans[:, 1].max())
        if end + wanted > len(self.items):
            everyone = np.arange(len(self.spans))
            in_use = int(self.sizes(everyone).sum())
            if end > 2 * in_use:
                self._write(everyone, pack(*self.gather(everyone)), 0)
                end = in_use
            self.items = grown(self.items, end + wanted)
        return end

    def _write(self, owners: Integers, links: Integers, position: int) -> None:
        link_owners, items = unpack(links)
        self.spans[owners, 0] = position + np.searchsorted(link_owners, owners, "left")
        self.spans[owners, 1] = position + np.searchsorted(link_owners, owners, "right")
        self.items[position : position + len(items)] = items
