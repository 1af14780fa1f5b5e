"""A grid's scroll bar. Beside a timeline it shows the years, and a click goes to a month."""

from bisect import bisect_right
from datetime import date

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QScrollBar, QToolTip

from urqe_gallery.gui.look.colours import colour
from urqe_gallery.gui.look.painting import fill, small_font
from urqe_gallery.gui.look.wording import month_title

_PADDING = 12
# A click within so many pixels of a month's beginning goes exactly there.
_SNAP = 6
_DOT_SPACING = 6


class Scrubber(QScrollBar):
    """`months` are in the grid's order, each with the value that brings its heading to the top."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self.months: list[tuple[int, date]] = []
        self._scale_image = QPixmap()
        self._drawn_for: object = None
        self.setMouseTracking(True)

    def month_at(self, value: int) -> int:
        """The place in `months` of the one that is at the top of the grid."""
        return max(bisect_right(self.months, (value, date.max)) - 1, 0)

    def height_of(self, value: int) -> float:
        return _PADDING + self._scale() * value

    def set_months(self, months: list[tuple[int, date]]) -> None:
        self.months = months
        self.setFixedWidth(self.sizeHint().width())
        self.update()

    def sizeHint(self) -> QSize:
        hint = super().sizeHint()
        if self.months:
            hint.setWidth(self.fontMetrics().horizontalAdvance("2000") + 12)
        return hint

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.months:
            super().paintEvent(event)
            return
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("canvas"))
            if not self.maximum():
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.drawPixmap(0, 0, self._drawn_scale())
            shown = max(self._scale() * self.pageStep(), 10)
            thumb = QRectF(self.width() - 7, self.height_of(self.value()) - 2, 4, shown)
            fill(painter, thumb, colour("accent"), 2)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.months and event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self.mouseMoveEvent(event)
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.months:
            super().mouseMoveEvent(event)
            return
        value = round((event.position().y() - _PADDING) / self._scale())
        start = min((start for start, _ in self.months), key=lambda start: abs(start - value))
        value = start if abs(start - value) * self._scale() <= _SNAP else value
        if self.isSliderDown():
            self.setSliderPosition(value)
        month = self.months[self.month_at(value)][1]
        QToolTip.showText(event.globalPosition().toPoint(), month_title(month), self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)
        super().mouseReleaseEvent(event)

    def _scale(self) -> float:
        return max(self.height() - 2 * _PADDING, 1) / max(self.maximum() + self.pageStep(), 1)

    def _drawn_scale(self) -> QPixmap:
        """It is kept, since scrolling repaints the bar at every frame."""
        ratio = self.devicePixelRatioF()
        wanted = (self.months, self.size(), ratio, self._scale(), colour("canvas"), self.font())
        if wanted != self._drawn_for:
            self._drawn_for, self._scale_image = wanted, QPixmap(self.size() * ratio)
            self._scale_image.setDevicePixelRatio(ratio)
            self._scale_image.fill(colour("canvas"))
            with QPainter(self._scale_image) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setFont(small_font(self.font()))
                self._paint_scale(painter)
        return self._scale_image

    def _paint_scale(self, painter: QPainter) -> None:
        """Each year that has room for its name, and between them a dot for a month."""
        line, year, named, dotted = painter.fontMetrics().height(), 0, -99.0, -99.0
        for start, month in self.months:
            top = self.height_of(start)
            if month.year != year and top - named >= line + 2:
                area = QRectF(0, top - line / 2, self.width() - 10, line)
                painter.fillRect(area, colour("canvas"))
                painter.setPen(colour("muted"))
                painter.drawText(area, Qt.AlignmentFlag.AlignRight, str(month.year))
                year, named = month.year, top
            elif top - named >= line * 0.8 and top - dotted >= _DOT_SPACING:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colour("line"))
                painter.drawEllipse(QPointF(self.width() - 14, top), 1.6, 1.6)
                dotted = top
