"""What it has learned: the list of topics, one topic, and the web, with the ways between them."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from urqe_gallery.api import Topic
from urqe_gallery.gui.context import Context
from urqe_gallery.gui.pages.network import NetworkPage
from urqe_gallery.gui.pages.topic import TopicPage
from urqe_gallery.gui.pages.topics import TopicsPage


class LearnedPage(QStackedWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.topics = TopicsPage(context, self._open, self._show_web_of)
        self.topic = TopicPage(context, self.show_topics, self._show_web_of)
        self.network = NetworkPage(context, self._go_back, self.show_topics)
        self._before_web: QWidget = self.topics
        for page in (self.topics, self.topic, self.network):
            self.addWidget(page)

    def show_topics(self) -> None:
        self._go(self.topics)

    def show_web(self, subject: Path | str | None, back_to: QWidget | None = None) -> None:
        self._before_web = back_to or self.topics
        self.network.begin(subject)
        self._go(self.network)

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Not by a focus proxy, which would be a stop that leads the Tab key in a circle."""
        if page := self.currentWidget():
            page.setFocus(event.reason())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._go_back()
        else:
            super().keyPressEvent(event)

    def _open(self, topic: Topic) -> None:
        self.topic.begin(topic)
        self._go(self.topic)

    def _show_web_of(self, topic: Topic | None) -> None:
        subjects: list[Path | str] = [*topic.covers, *topic.words] if topic else []
        self.show_web(next(iter(subjects), None), self.currentWidget())

    def _go_back(self) -> None:
        self._go(self._before_web if self.currentWidget() is self.network else self.topics)

    def _go(self, page: QWidget) -> None:
        self.setCurrentWidget(page)
        page.setFocus(Qt.FocusReason.ShortcutFocusReason)
