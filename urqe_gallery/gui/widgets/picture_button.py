"""A button whose face is one picture or a collage, with a caption below."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent

from urqe_gallery.gui.look.colours import colour
from urqe_gallery.gui.look.painting import draw_ring, draw_thumbnail
from urqe_gallery.gui.widgets.basics import Button
from urqe_gallery.gui.work.thumbnails import Thumbnails

# Room for the focus ring around the pictures, and between those of a collage.
_MARGIN = 4
_GAP = 3


class PictureButton(Button):
    """Of three or more `paths`, the first is shown large and two more beside it."""

    def __init__(
        self,
        thumbnails: Thumbnails,
        paths: Sequence[Path],
        size: QSize,
        name: str,
        caption: tuple[str, str] | None = None,
    ) -> None:
        super().__init__("", hint=name)
        self._thumbnails = thumbnails
        self._paths = paths
        self._caption = caption
        self._use = f"button {size.width()}"
        self.set_face(size)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        thumbnails.arrived.connect(self._repaint)

    def set_face(self, size: QSize) -> None:
        self._face = QRect(_MARGIN, _MARGIN, size.width(), size.height())
        self.setFixedSize(self.sizeHint())

    def sizeHint(self) -> QSize:
        caption = 2 * self.fontMetrics().height() if self._caption else 0
        return self._face.size() + QSize(2 * _MARGIN, 2 * _MARGIN + caption)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for path, area in zip(self._paths, self._areas(), strict=False):
                draw_thumbnail(painter, self._thumbnails, path, self._use, area)
            if self.hasFocus() or self.underMouse():
                draw_ring(painter, QRectF(self._face), colour("accent"), 2, outset=3)
            if self._caption:
                self._draw_caption(painter, *self._caption)

    def _areas(self) -> list[QRect]:
        face = self._face
        if len(self._paths) < 3:
            return [face]
        side, half = face.width() // 3, (face.height() - _GAP) // 2
        upper = QRect(face.right() + 1 - side, face.top(), side, half)
        return [face.adjusted(0, 0, -side - _GAP, 0), upper, upper.translated(0, half + _GAP)]

    def _draw_caption(self, painter: QPainter, title: str, detail: str) -> None:
        metrics = self.fontMetrics()
        line = QRect(self._face.left() + 2, self._face.bottom() + 8, 0, metrics.height())
        line.setRight(self._face.right() - 2)
        painter.setPen(colour("muted"))
        painter.drawText(line, Qt.AlignmentFlag.AlignRight, detail)
        room = line.width() - metrics.horizontalAdvance(detail) - 8
        painter.setPen(colour("text"))
        shown = metrics.elidedText(title, Qt.TextElideMode.ElideRight, room)
        painter.drawText(line, Qt.AlignmentFlag.AlignLeft, shown)

    def _repaint(self, use: str) -> None:
        if use == self._use:
            self.update()
