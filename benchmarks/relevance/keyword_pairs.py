"""Searches that combine two keywords, with and without an And feature for the pair."""

from itertools import combinations
from unittest.mock import patch

import numpy as np

from benchmarks.datasets import Dataset
from benchmarks.report import Report
from urqe_gallery import Filters
from urqe_gallery.signals import history

TAGGED_SHARE = 0.3
FEWEST_WITH_BOTH = 20
JUDGED = 10


def keyword_pairs(dataset: Dataset, report: Report) -> None:
    """Some pictures are tagged. How many of the first untagged ones deserve both keywords?"""
    concepts = dataset.by_keyword(FEWEST_WITH_BOTH, len(dataset.paths))
    pairs = [
        pair
        for pair in combinations(concepts, 2)
        if (concepts[pair[0]] & concepts[pair[1]]).sum() >= FEWEST_WITH_BOTH
    ]
    is_tagged = np.random.default_rng(0).random(len(dataset.paths)) < TAGGED_SHARE
    right = {}
    with dataset.gallery() as gallery:
        for word, members in concepts.items():
            gallery.tag([dataset.paths[i] for i in np.flatnonzero(members & is_tagged)], word)
        gallery.understand()
        for is_on in (True, False):
            hits = []
            with patch.object(history, "AND_FEATURES", is_on):
                for first, second in pairs:
                    search = gallery.search(keep=False)
                    search.like_keyword(first)
                    search.like_keyword(second)
                    search.filters = Filters(untagged=True)
                    shown = [dataset.numbers[m.path] for m in search.images(JUDGED, variety=0.0)]
                    hits.append((concepts[first] & concepts[second])[shown].mean())
            right[is_on] = np.mean(hits)
    report.add(
        f"Two keywords ({len(pairs)} pairs): first page right",
        f"{right[True]:.3f} (with And)",
        f"{right[False]:.3f} (without)",
        "the better is in use",
        right[history.AND_FEATURES] >= right[not history.AND_FEATURES],
    )
