"""The simulated searcher, who marks every picture on every page."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from benchmarks.datasets import Dataset
from benchmarks.relevance.searchers import Ours, Searcher
from urqe_gallery import Gallery

PAGE = 10
PAGES = 6
STARTS = 4
LESSONS_PER_CONCEPT = 10
LESSON_PAGES = 3
# A teacher is careless: the chances of liking a member, and anything else.
LIKES_MEMBER = 0.8
LIKES_OTHER = 0.03


@dataclass
class Task:
    name: str
    dataset: Dataset
    concepts: dict[str, np.ndarray]

    @cached_property
    def taught(self) -> np.ndarray:
        return np.arange(len(self.concepts)) % 2 == 0

    @cached_property
    def held_out(self) -> np.ndarray:
        """The half of the concepts, taught and not, that no constant was tuned on."""
        return np.arange(len(self.concepts)) // 2 % 2 == 1

    def halves(self, values: np.ndarray, rows: np.ndarray | slice = slice(None)) -> str:
        """The mean of some concepts' values, then those of the tuning and the held-out half."""
        tuning, held_out = values[~self.held_out[rows]], values[self.held_out[rows]]
        return f"{values.mean():.3f} ({tuning.mean():.3f} / {held_out.mean():.3f})"


def browse(searcher: Searcher, members: np.ndarray, pages: int, goal: int) -> np.ndarray:
    """The share of `goal` members met by the end of each page."""
    met = np.zeros(PAGES)
    for page in range(pages):
        for picture in searcher.page(PAGE):
            searcher.mark(picture, members[picture])
            met[page:] += members[picture]
    return met / goal


def from_examples(
    task: Task, begin: Callable[[], Searcher], rows: np.ndarray | slice = slice(None)
) -> np.ndarray:
    """Concepts × pages of the share found, starting from one member. `rows` chooses concepts."""
    chance = np.random.default_rng(0)
    found = np.zeros((len(task.concepts), PAGES))
    for row, members in enumerate(task.concepts.values()):
        others = int(members.sum()) - 1
        starts = chance.choice(np.flatnonzero(members), STARTS, replace=False)
        for start in starts if row in np.arange(len(found))[rows] else ():
            searcher = begin()
            searcher.mark(int(start), True)
            pages = min(math.ceil(others / PAGE), PAGES)
            found[row] += browse(searcher, members, pages, min(others, PAGE * PAGES)) / STARTS
    return found[rows]


def from_text(task: Task, begin: Callable[[str], Searcher]) -> np.ndarray:
    """The same, starting from the concept's name, and always for six pages."""
    return np.array(
        [
            browse(begin(name), members, PAGES, min(members.sum(), PAGE * PAGES))
            for name, members in task.concepts.items()
        ]
    )


def teach(task: Task, gallery: Gallery) -> list[list[int]]:
    """Make and finish searches for the taught concepts, and return what each one liked."""
    chance = np.random.default_rng(1)
    concepts = np.array(list(task.concepts.values()))[task.taught]
    records = []
    for members in chance.choice(concepts, LESSONS_PER_CONCEPT * len(concepts)):
        searcher = Ours(gallery, task.dataset, keep=True)
        likes = [int(chance.choice(np.flatnonzero(members)))]
        searcher.mark(likes[0], True)
        for _ in range(LESSON_PAGES):
            for picture in searcher.page(PAGE):
                liked = chance.random() < (LIKES_MEMBER if members[picture] else LIKES_OTHER)
                searcher.mark(picture, liked)
                likes += [picture] * liked
        searcher.search.finish()
        records.append(likes)
    gallery.tidy()
    return records
