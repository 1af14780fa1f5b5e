"""Which past searches belong together: agglomerative clustering by words and shared likes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from urqe_gallery.arrays import Floats, Ids, Mask

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# A search that likes more than this, or than half the library, shares pictures with anything.
_SWEEPING = 100
# Groups whose searches differ in size by more than this factor overlap for less.
_SIZE_RATIO = 3
# One of three likes is enough to chain searches without words. One of four may be a stray.
_CHAINING_SHARE = 0.3
# The same, where more than one picture is shared.
_SURER_SHARE = 0.22
# A picture offers only so many of the groups that hold it, which keeps the cost linear.
_MOST_HOLDERS = 8
# A history is at rest after a few rounds; one long chain of searches would take a round each.
_MOST_ROUNDS = 16
_WORDLESS, _WORDED, _NAMED = range(3)


@dataclass(frozen=True)
class _Pairs:
    """Groups that share pictures. Each `mover` may join its `target`, which outranks it."""

    shared: Floats
    of_mover: Floats
    of_target: Floats
    mover_kind: Ids
    target_kind: Ids

    def are_alike(self) -> Mask:
        """Mostly the same pictures. Groups with words of their own must both be so."""
        shares = self.of_mover, self.of_target
        is_free = self.mover_kind == _WORDLESS
        share = np.where(is_free, np.maximum(*shares), np.minimum(*shares))
        may_move: Mask = self.mover_kind != _NAMED
        return may_move & (self.shared > 1) & (share > 0.5)

    def chain(self) -> Mask:
        is_free: Mask = self.mover_kind == _WORDLESS
        least = np.where(self.shared > 1, _SURER_SHARE, _CHAINING_SHARE)
        return is_free & (self.of_mover >= least) | self.are_alike()

    def chain_without_words(self) -> Mask:
        is_wordless: Mask = self.target_kind == _WORDLESS
        return is_wordless & self.chain() | self.are_alike()


def group_searches(
    names: Sequence[str], words: Sequence[str], likers: Ids, liked: Ids, pictures: int
) -> Ids:
    """A group number for each search, given the keys of its name and words, oldest first.

    Search `likers[i]` liked picture `liked[i]`, of so many `pictures`.
    """
    groups, kinds = _by_words(names, words)
    sizes = np.bincount(likers, minlength=len(groups))
    is_telling = sizes[likers] <= min(_SWEEPING, pictures / 2)
    likers, liked = likers[is_telling], liked[is_telling]
    if not len(liked):
        return groups
    # The surest joins come first, so that a stray picture meets groups that are already large.
    for rule in (_Pairs.are_alike, _Pairs.chain_without_words, _Pairs.chain):
        for _ in range(_MOST_ROUNDS):
            targets = _joins(groups, kinds, likers, liked, rule)
            if targets is None:
                break
            groups = targets[groups]
    return groups


def _by_words(names: Sequence[str], words: Sequence[str]) -> tuple[Ids, Ids]:
    """The first groups, each numbered after its first search, and each number's kind."""
    # A search without a name goes with the latest named one that had its words.
    renamed = {own: name for name, own in zip(names, words, strict=True) if name and own}
    firsts: dict[str, int] = {}
    groups, kinds = np.arange(len(names)), np.full(len(names), _WORDLESS)
    for search, (name, own) in enumerate(zip(names, words, strict=True)):
        if key := name or renamed.get(own, own):
            first = groups[search] = firsts.setdefault(key, search)
            kinds[first] = max(kinds[first], _NAMED if name else _WORDED)
    return groups, kinds


def _joins(
    groups: Ids, kinds: Ids, likers: Ids, liked: Ids, rule: Callable[[_Pairs], Mask]
) -> Ids | None:
    """One round: the group that each group becomes, or None if none can join another."""
    from scipy.sparse import csr_array

    count = len(groups)
    shape = (count, int(liked.max()) + 1)
    likes = csr_array((np.ones(len(liked), np.float32), (groups[likers], liked)), shape=shape)
    held = likes.sign()
    sizes = np.diff(held.indptr)
    searches = np.bincount(groups[np.bincount(likers, minlength=count) > 0], minlength=count)
    typical = likes.sum(axis=1) / np.maximum(searches, 1)
    ranked = np.lexsort((-sizes, -searches, -kinds))
    by_rank = held[ranked]
    overlap = (by_rank @ _first_holders(by_rank)).tocoo()
    is_upward = overlap.col < overlap.row
    movers, targets = ranked[overlap.row[is_upward]], ranked[overlap.col[is_upward]]
    shared, ratio = overlap.data[is_upward], typical[movers] / typical[targets]
    worth = shared * np.minimum(_SIZE_RATIO * np.minimum(ratio, 1 / ratio), 1)
    pairs = _Pairs(
        shared, worth / sizes[movers], worth / sizes[targets], kinds[movers], kinds[targets]
    )
    allowed = np.flatnonzero(rule(pairs))
    if not len(allowed):
        return None
    # The best target of each mover is written last.
    allowed = allowed[np.lexsort((searches[targets[allowed]], worth[allowed]))]
    own, chosen = np.arange(count), np.arange(count)
    chosen[movers[allowed]] = targets[allowed]
    # A group whose target is itself moving waits, and is judged against what that becomes.
    return np.where(chosen[chosen] == chosen, chosen, own)


def _first_holders(held: "csr_array") -> "csr_array":
    """For each picture, the first few groups that hold it."""
    holders = held.T.tocsr()
    places = np.arange(holders.nnz) - np.repeat(holders.indptr[:-1], np.diff(holders.indptr))
    holders.data[places >= _MOST_HOLDERS] = 0
    holders.eliminate_zeros()
    return holders
