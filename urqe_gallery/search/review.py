"""Finding more pictures for a keyword: a queue that learns from each answer."""

from collections.abc import Iterable
from dataclasses import replace

from urqe_gallery.library.drafts import Draft
from urqe_gallery.library.keywords import Keywords
from urqe_gallery.library.storage.database import EACH, listed
from urqe_gallery.library.storage.undo import Change
from urqe_gallery.paths import AnyPath, as_list
from urqe_gallery.search.index.index import Memory
from urqe_gallery.search.results import Page
from urqe_gallery.search.session import Search
from urqe_gallery.search.verdicts import keywords_meant
from urqe_gallery.search.wishes import Wishes
from urqe_gallery.spelling import keyword_name

# Of a bulk answer, so many pictures count as marks. All of them count through the keyword.
_MARKED_PER_ANSWER = 30
_LATEST_MARKS = 300
# Likely pictures may be tagged in bulk, so they must be likelier right than wrong.
_LIKELY = 0.5


class Review:
    """Made by `Gallery.review`. Answers are stored at once, and there is nothing to finish."""

    def __init__(self, memory: Memory, keyword: str) -> None:
        self.keyword = keyword_name(keyword)
        self._memory = memory
        self._keywords = Keywords(memory.store)
        self._answered: list[int] = []

    def page(self, n: int = 30) -> Page:
        """The likeliest pictures that neither carry the keyword nor have been refused it."""
        draft = Draft(self._memory.store, keep=False)
        search = Search(self._memory, draft, Wishes(settled_keyword=self.keyword))
        search.like_keyword(self.keyword)
        draft.query.marks = self._standing_answers()
        page = search.page(n, variety=0.0)
        return replace(page, likely=sum(match.score >= _LIKELY for match in page.matches))

    def accept(self, paths: Iterable[AnyPath]) -> Change:
        paths = as_list(paths)
        return self._note(paths, self._keywords.tag(paths, self.keyword))

    def reject(self, paths: Iterable[AnyPath]) -> Change:
        paths = as_list(paths)
        return self._note(paths, self._keywords.reject(paths, self.keyword))

    def _note(self, paths: list[AnyPath], change: Change) -> Change:
        self._answered += self._memory.pictures.require(paths[:_MARKED_PER_ANSWER])
        del self._answered[:-_LATEST_MARKS]
        return change

    def _standing_answers(self) -> dict[int, float]:
        """The answers as the library now has them, whatever has undone or redone them since."""
        answers = " UNION ALL ".join(
            f"SELECT picture, {value} FROM {table} WHERE word IN {EACH} AND picture IN {EACH}"
            for table, value in (("refusals", 0.0), ("tags", 1.0))
        )
        parameters = [listed(keywords_meant(self._memory, self.keyword)), listed(self._answered)]
        values = dict(self._memory.store.database.rows(answers, *parameters * 2))
        return {picture: values[picture] for picture in self._answered if picture in values}
