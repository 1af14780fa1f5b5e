"""The half of a live search that runs on the search lane."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from urqe_gallery.api import Match, Page, Query, Search, Suggestion, from_bytes

_SUGGESTED_KEYWORDS = 8


@dataclass(frozen=True)
class Answer:
    page: Page
    suggestions: Sequence[Suggestion] = ()
    questions: Sequence[Match] = ()


class Driver:
    """`examples` keeps every outside picture it has met, so that unmarking one can be undone."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self.examples: dict[Path, bytes] = {}

    def read(self) -> Query[Path]:
        search = self.search
        marks = search.marks
        self.examples |= {path: png for path in marks if (png := search.example(path))}
        return Query(search.text, search.marked_keywords, marks)

    def apply(self, before: Query[Path], after: Query[Path]) -> None:
        """Tell the search how `after` differs from `before`."""
        search = self.search
        if after.text != before.text:
            search.describe(after.text)
        for name in before.keywords.keys() - after.keywords.keys():
            search.unmark_keyword(name)
        for name, wanted in after.keywords.items():
            if before.keywords.get(name) != wanted:
                (search.like_keyword if wanted else search.dislike_keyword)(name)
        self._apply_marks(before.marks, after.marks)

    def add_example(self, add: Callable[[Search], object]) -> Mapping[Path, float]:
        """Run something that likes pictures from outside, and return the marks it made."""
        before = self.search.marks
        add(self.search)
        return {path: new for path, new in self.read().marks.items() if before.get(path) != new}

    def answer(
        self, query: Query[Path], count: int, variety: float, stacks: bool, questions: int
    ) -> Answer:
        search = self.search
        search.filters, search.colour = query.filters, query.colour
        search.rediscover = query.rediscover
        page = search.page(count, variety, stacks)
        return Answer(
            page,
            search.keywords(_SUGGESTED_KEYWORDS) if query.has_evidence else (),
            search.questions(questions) if questions else (),
        )

    def _apply_marks(self, before: Mapping[Path, float], after: Mapping[Path, float]) -> None:
        changed: dict[float | None, list[Path]] = defaultdict(list)
        for path in {**before, **after}:
            if before.get(path) != after.get(path):
                changed[after.get(path)].append(path)
        for value, paths in changed.items():
            for path in paths:
                is_gone = path in self.examples and not self.search.example(path)
                if is_gone and not path.exists():
                    self.search.like_image(from_bytes(self.examples[path]), path.name)
            self.search.mark(paths, value)
