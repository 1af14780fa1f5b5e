"""What the library can tell outside a search."""

from collections.abc import Iterable

from urqe_gallery.errors import NotFoundError
from urqe_gallery.library.records import picture_variable, word_variable
from urqe_gallery.paths import AnyPath
from urqe_gallery.query import Theme
from urqe_gallery.search.index.index import Index
from urqe_gallery.search.results import Suggestion, checked_count
from urqe_gallery.search.suggest import graph
from urqe_gallery.search.suggest.completion import Completer, Completion
from urqe_gallery.search.suggest.graph import Neighbourhood
from urqe_gallery.search.suggest.keywords import KeywordSuggester
from urqe_gallery.search.suggest.synonyms import synonyms
from urqe_gallery.search.suggest.themes import find_themes


class Advice:
    """Reached as `Gallery.advice`. Nothing here changes the library."""

    def __init__(self, index: Index, suggester: KeywordSuggester) -> None:
        self._index = index
        self._suggester = suggester
        self._completer = Completer(index)
        index.store.forgetters.append(lambda words: self.forget() if words else None)

    def keywords_for(self, paths: AnyPath | Iterable[AnyPath], n: int = 5) -> list[Suggestion]:
        """Keywords for a picture or a selection: the user's own first, then everyday words."""
        pictures = self._index.pictures.require(paths)
        left = {name: None for _, each, name in self._index.tags.left_behind() if each in pictures}
        others = self._suggester.for_selection(pictures)
        first = [Suggestion(name, 0.5) for name in left]
        return [*first, *(e for e in others if e.name not in left)][: checked_count(n)]

    def complete(self, text: str, n: int = 8) -> list[Completion]:
        return self._completer.complete(text, checked_count(n))

    def themes(self, n: int = 12) -> list[Theme]:
        """Up to `n` themes, largest first. Start from one with `Gallery.search(theme=...)`."""
        return find_themes(self._index, checked_count(n))

    def synonyms(self, n: int = 5) -> list[list[str]]:
        """Groups of keywords that are used so alike that they may mean the same."""
        return synonyms(self._index, checked_count(n))

    def around_picture(self, path: AnyPath, n: int = 14) -> Neighbourhood:
        (picture,) = self._index.pictures.require(path)
        return graph.neighbourhood(self._index, picture_variable(picture), checked_count(n))

    def around_word(self, text: str, n: int = 14) -> Neighbourhood:
        """The neighbourhood of a keyword or, if there is none such, of a remembered phrase."""
        word = self._index.words.find(text)
        if word is None:
            raise NotFoundError(f"Nothing is known of “{text}” yet. Search with it first.")
        return graph.neighbourhood(self._index, word_variable(word), checked_count(n))

    def forget(self) -> None:
        """Drop the past phrases that completion holds in memory."""
        self._completer.forget()
