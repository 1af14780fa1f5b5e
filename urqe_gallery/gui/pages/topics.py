"""Everything that was taught, topic by topic."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit

from urqe_gallery import limits
from urqe_gallery.api import Topic
from urqe_gallery.gui.commands import topics
from urqe_gallery.gui.context import Context
from urqe_gallery.gui.pages.page import CanvasPage
from urqe_gallery.gui.pages.topic_list import TopicList
from urqe_gallery.gui.state.messages import Offers
from urqe_gallery.gui.widgets.basics import ElidedLabel, button, column, row, styled

# More topics are read so many at a time, when fewer screenfuls than this are left to scroll.
_BATCH = 12
_SCREENS_AHEAD = 3
_FILTER_WIDTH = 140


class TopicsPage(CanvasPage):
    def __init__(
        self,
        context: Context,
        open_topic: Callable[[Topic], object],
        show_web: Callable[[Topic | None], object],
    ) -> None:
        super().__init__()
        self._context = context
        self._lane = context.space.lanes.advice
        self._has_more = False
        commands: dict[str, Callable[[Topic], object]] = {
            "Open": open_topic,
            "Search From It": partial(topics.search_from, context),
            "Show Its Web of Links": show_web,
            "Rename…": partial(topics.ask_name, context),
            "Forget": partial(topics.forget, context),
        }
        self.listing = TopicList(context.space.thumbnails, commands)
        self.filter = QLineEdit(placeholderText="Filter topics", clearButtonEnabled=True)
        self.filter.setMaxLength(limits.PHRASE_CHARACTERS)
        self.filter.setFixedWidth(_FILTER_WIDTH)
        self.filter.textChanged.connect(self._follow_filter)
        self.filter.returnPressed.connect(self.setFocus)
        advice = ElidedLabel("Your searches, by topic. Open one to correct it.", "muted")
        words = column(ElidedLabel("What it has learned", "title"), advice, spacing=2)
        hint = "Draw how pictures and words are linked"
        web = button("Web of links", lambda: show_web(None), glyph="network", hint=hint)
        head = row(
            (words, 1), styled(self.filter, "", "Filter topics"), web, margins=(16, 12, 14, 8)
        )
        self.lay_out(self.listing, head)
        self.filter.hide()
        self.empty.explain("clock", "Gathering what was taught", "This takes a moment.")
        self.put_in_middle(self.empty)
        bar = self.listing.verticalScrollBar()
        bar.valueChanged.connect(self._extend, Qt.ConnectionType.QueuedConnection)
        context.space.changed.connect(self._refresh)
        context.indexer.scanned.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        """Read again as far as the user has come. The rest follows as it is scrolled to."""
        if self.isVisible():
            listing = self.listing
            lowest = listing.indexAt(listing.viewport().rect().bottomLeft()).row()
            self._read(0, max(lowest, listing.currentIndex().row(), 0) + _BATCH)

    def _follow_filter(self) -> None:
        self.listing.scrollToTop()
        self._read(0, _BATCH)

    def _extend(self) -> None:
        bar = self.listing.verticalScrollBar()
        is_near_end = bar.maximum() - bar.value() < _SCREENS_AHEAD * bar.pageStep()
        if is_near_end and self._has_more and not self._lane.has("topics"):
            self._read(len(self.listing.topics), _BATCH)

    def _read(self, start: int, count: int) -> None:
        work = partial(self._context.gallery.topics.all, count, start, self.filter.text())
        self._lane.submit(work, partial(self._show, start, count), key="topics")

    def _show(self, start: int, count: int, found: list[Topic]) -> None:
        listed, typed = [*self.listing.topics[:start], *found], self.filter.text()
        self._has_more = len(found) == count
        self.listing.set_topics(listed)
        self.filter.setVisible(len(listed) >= _BATCH or bool(typed) or self.filter.hasFocus())
        if typed:
            text = "Only your own names, phrases and keywords are looked through."
            clear: Offers = {"Clear the filter": self.filter.clear}
            self.empty.explain("filter", "No topic has those words", text, clear)
        else:
            text = (
                "Like a few pictures that belong together, and choose New search. "
                "They become a topic, and later searches bring them up."
            )
            begin: Offers = {"Go to the pictures": self._context.search.asked.emit}
            self.empty.explain("network", "Nothing learned here yet", text, begin)
        self.put_in_middle(self.listing if listed else self.empty)
        self._extend()
