"""A list of topics, each a line of words over a strip of its pictures."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QContextMenuEvent, QFont, QFontMetrics, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QMenu, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from urqe_gallery.api import Topic
from urqe_gallery.gui.grid.model import Index
from urqe_gallery.gui.look.colours import colour
from urqe_gallery.gui.look.glyphs import draw_glyph
from urqe_gallery.gui.look.painting import draw_ring, draw_thumbnail, fill
from urqe_gallery.gui.look.wording import keyword_title, topic_summary, topic_without_pictures
from urqe_gallery.gui.widgets.basics import ENTER_KEYS, styled
from urqe_gallery.gui.work.thumbnails import Thumbnails

_ROOT = QModelIndex()
_TEXT_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)
_LINE = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_USE = "topics"
_COVER = QSize(96, 80)
_GAP = 6
_PADDING = 10
_SCROLL_STEP = 40


class _Model(QAbstractListModel):
    topics: Sequence[Topic] = ()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.topics)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in _TEXT_ROLES or not index.isValid():
            return None
        topic = self.topics[index.row()]
        return f"{keyword_title(topic.title)}: {topic_summary(topic)}"


class TopicList(QListView):
    """`commands` fill the context menu. The first is also what a click or Enter does."""

    def __init__(
        self, thumbnails: Thumbnails, commands: Mapping[str, Callable[[Topic], object]]
    ) -> None:
        super().__init__()
        self._model = _Model(self)
        self._commands = commands
        self._keys: dict[int, str] = {
            **dict.fromkeys((*ENTER_KEYS, Qt.Key.Key_Space), next(iter(commands))),
            Qt.Key.Key_F2: "Rename…",
            Qt.Key.Key_Delete: "Forget",
        }
        styled(self, "grid", "Topics")
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self, thumbnails))
        self.setUniformItemSizes(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(_SCROLL_STEP)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        thumbnails.arrived.connect(self._repaint)

    @property
    def topics(self) -> Sequence[Topic]:
        return self._model.topics

    def set_topics(self, topics: Sequence[Topic]) -> None:
        """Keeps the scroll position, and the cursor on its topic or else in its place."""
        row, offset = self.currentIndex().row(), self.verticalScrollBar().value()
        held = set(self.topics[row].searches) if row >= 0 else set()
        kept = (place for place, each in enumerate(topics) if not held.isdisjoint(each.searches))
        row = next(kept, min(max(row, 0), len(topics) - 1))
        self._model.beginResetModel()
        self._model.topics = topics
        self._model.endResetModel()
        self.setCurrentIndex(self._model.index(row))
        self.doItemsLayout()
        self.verticalScrollBar().setValue(offset)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self.verticalScrollBar().setEnabled(self.verticalScrollBar().maximum() > 0)

    def keyboardSearch(self, search: str) -> None:
        """Letters are the window's commands. The filter finds a topic."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if title := self._keys.get(event.key()):
            self._run(title)
        else:
            super().keyPressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        is_hit = self.indexAt(event.position().toPoint()) == self.currentIndex()
        if is_hit and event.button() == Qt.MouseButton.LeftButton:
            self._run(next(iter(self._commands)))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            if not self.indexAt(event.pos()).isValid():
                return
            self.setCurrentIndex(self.indexAt(event.pos()))
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for title in self._commands:
            menu.addAction(title, partial(self._run, title))
        menu.popup(event.globalPos())

    def _run(self, title: str) -> None:
        if self.currentIndex().isValid():
            self._commands[title](self.topics[self.currentIndex().row()])

    def _repaint(self, use: str) -> None:
        if use == _USE:
            self.viewport().update()


class _Painter(QStyledItemDelegate):
    def __init__(self, listing: TopicList, thumbnails: Thumbnails) -> None:
        super().__init__(listing)
        self._listing = listing
        self._thumbnails = thumbnails

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, option.fontMetrics.height() + _COVER.height() + 2 * _PADDING + 2 * _GAP)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        topic, card = self._listing.topics[index.row()], option.rect.adjusted(6, 2, -2, -2)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_MouseOver:
            fill(painter, card.toRectF(), colour("panel"), _GAP)
        if option.state & QStyle.StateFlag.State_HasFocus:
            draw_ring(painter, card.toRectF(), colour("accent"), 2, outset=0)
        inner = card.adjusted(_PADDING, _PADDING - 2, -_PADDING, -_PADDING)
        line = QRect(inner.topLeft(), QSize(inner.width(), option.fontMetrics.height()))
        self._draw_words(painter, topic, line, option.font)
        inner.setTop(inner.bottom() + 1 - _COVER.height())
        self._draw_covers(painter, topic, inner)
        painter.restore()

    def _draw_words(self, painter: QPainter, topic: Topic, line: QRect, plain: QFont) -> None:
        draw_glyph(
            painter,
            "right",
            QRect(line.right() - 16, line.top(), 16, 16).toRectF(),
            colour("muted"),
        )
        line = line.adjusted(0, 0, -24, 0)
        bold = QFont(plain)
        bold.setWeight(QFont.Weight.DemiBold)
        for text, font, ink, share in (
            (keyword_title(topic.title), bold, "text", 0.6),
            (topic_summary(topic), plain, "muted", 1),
        ):
            metrics = QFontMetrics(font)
            shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(share * line.width()))
            painter.setFont(font)
            painter.setPen(colour(ink))
            painter.drawText(line, _LINE, shown)
            line.setLeft(line.left() + metrics.horizontalAdvance(shown) + 12)

    def _draw_covers(self, painter: QPainter, topic: Topic, strip: QRect) -> None:
        if not topic.covers:
            fill(painter, strip.toRectF(), colour("hover"), _GAP)
            painter.setPen(colour("muted"))
            centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(strip, centred, topic_without_pictures(topic))
            return
        places = max(round(strip.width() / (_COVER.width() + _GAP)), 2)
        step = (strip.width() + _GAP) // places
        areas = [
            QRect(strip.topLeft() + QPoint(place * step, 0), QSize(step - _GAP, strip.height()))
            for place in range(places)
        ]
        shown = topic.covers[: places if topic.liked <= places else places - 1]
        for path, area in zip(shown, areas, strict=False):
            draw_thumbnail(painter, self._thumbnails, path, _USE, area)
        if more := topic.liked - len(shown):
            area = areas[len(shown)]
            fill(painter, area.toRectF(), colour("hover"), _GAP)
            painter.setPen(colour("muted"))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, f"+{more:,}")
