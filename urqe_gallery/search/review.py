"""Finding more pictures for a keyword: a queue that learns from each answer."""

from collections.abc import Iterable

from urqe_gallery.library.drafts import Draft
from urqe_gallery.library.keywords import Keywords
from urqe_gallery.library.paths import AnyPath, as_list
from urqe_gallery.library.spelling import keyword_name
from urqe_gallery.library.undo import Change
from urqe_gallery.search.memory import Memory
from urqe_gallery.search.prior import Wishes
from urqe_gallery.search.results import Page
from urqe_gallery.search.session import Search

# Of a bulk answer, so many pictures count as marks. All of them count through the keyword.
_MARKED_PER_ANSWER = 30
_LATEST_MARKS = 300


class Review:
    """Made by `Gallery.review`. Answers are stored at once, and there is nothing to finish."""

    def __init__(self, memory: Memory, keyword: str) -> None:
        self.keyword = keyword_name(keyword)
        self._memory = memory
        self._keywords = Keywords(memory.store)
        self._answers: list[tuple[int, float, Change]] = []

    def page(self, n: int = 30) -> Page:
        """The likeliest pictures that neither carry the keyword nor have been refused it."""
        draft = Draft(self._memory.store, keep=False)
        search = Search(self._memory, draft, Wishes(settled_keyword=self.keyword))
        search.like_keyword(self.keyword)
        for picture, value, change in self._answers[-_LATEST_MARKS:]:
            if not change.is_undone:
                draft.set_marks([picture], value)
        return search.page(n, variety=0.0)

    def accept(self, paths: Iterable[AnyPath]) -> Change:
        paths = as_list(paths)
        return self._note(paths, 1.0, self._keywords.tag(paths, self.keyword))

    def reject(self, paths: Iterable[AnyPath]) -> Change:
        paths = as_list(paths)
        return self._note(paths, 0.0, self._keywords.reject(paths, self.keyword))

    def _note(self, paths: list[AnyPath], value: float, change: Change) -> Change:
        pictures = self._memory.pictures.require(paths[:_MARKED_PER_ANSWER])
        self._answers += [(picture, value, change) for picture in pictures]
        return change
