"""The picture itself: zoom, pan, and a rectangle to search for."""

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QImage,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from urqe_gallery.gui.look.colours import SCRIM, WHITE, colour
from urqe_gallery.gui.look.outlines import Outlines, draw_outlines
from urqe_gallery.gui.viewer.zoom import Zoom
from urqe_gallery.gui.widgets.basics import ENTER_KEYS

ZOOM_STEP = 1.4
_NOTCH = 120
_PAN_STEP = 120
# In shares of the picture: where the keyboard's rectangle starts, its step, and the least size.
_FIRST_PART = QRectF(0.3, 0.3, 0.4, 0.4)
_PART_STEP = 0.05
_SMALLEST_PART = 0.02
_WHOLE = QRectF(0, 0, 1, 1)
_ARROWS = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}
_ZOOM_KEYS = {Qt.Key.Key_Plus: 1, Qt.Key.Key_Equal: 1, Qt.Key.Key_Minus: -1}


class Canvas(QWidget):
    """`part` is the rectangle being chosen, in shares of the picture, or None.

    `outlines` are the places that matched the search.
    """

    changed = Signal()
    part_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.zoom = Zoom()
        self.part: QRectF | None = None
        self.images: list[QImage] = []
        self.outlines: Outlines = ()
        self._grip: QPointF | None = None
        self.setAccessibleName("Picture")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

    @property
    def lacks_detail(self) -> bool:
        """Whether the picture is shown larger than the largest image that has been loaded."""
        shown = min(self.zoom.area.width(), self.zoom.picture.width())
        return bool(self.images) and self.images[-1].width() < shown - 1

    def clear(self) -> None:
        self.images, self.part, self.zoom = [], None, Zoom(view=self.zoom.view)
        self.outline(())

    def outline(self, outlines: Outlines) -> None:
        self.outlines = outlines
        self.update()

    def add_image(self, image: QImage) -> None:
        """Add a rendering of the picture, larger than those before it."""
        self.images.append(image)
        self._announce()

    def zoom_by(self, ratio: float, anchor: QPointF | None = None) -> None:
        self.zoom.set_scale(self.zoom.shown_scale * ratio, anchor)
        self._announce()

    def toggle_actual_size(self, anchor: QPointF | None = None) -> None:
        self.zoom.set_scale(1.0 if self.zoom.scale is None else self.zoom.fitted, anchor)
        self._announce()

    def set_choosing(self, is_choosing: bool) -> None:
        self.part = QRectF(_FIRST_PART) if is_choosing else None
        self.setFocus()
        self._announce()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("backdrop"))
            if not self.images:
                return
            painter.scale(1 / self.devicePixelRatioF(), 1 / self.devicePixelRatioF())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            area = self.zoom.area
            # The smallest image that is large enough: a much larger one shimmers when scaled.
            enough = (image for image in self.images if image.width() >= area.width() - 1)
            painter.drawImage(area, next(enough, self.images[-1]))
            if self.part is not None:
                self._draw_part(painter, area, self.part)
            else:
                draw_outlines(painter, area, self.outlines, self.devicePixelRatioF())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.zoom.view = QSizeF(self.size()) * self.devicePixelRatioF()
        self._announce()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self.zoom_by(1 + event.value(), self._point(event.position()))
            return True
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / _NOTCH), self._point(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._grip = self._point(event.position())
            if self.part is not None or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self.part = QRectF()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is None:
            return
        point = self._point(event.position())
        # A picture that fits has nowhere to pan, so a drag on it draws the rectangle.
        if self.part is not None or self.zoom.shown_scale <= self.zoom.fitted:
            corners = (self.zoom.share_at(self._grip), self.zoom.share_at(point))
            self.part = QRectF(*corners).normalized() & _WHOLE
        else:
            self.zoom.pan(point - self._grip)
            self._grip = point
        self._announce()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None
        if self.part is not None and min(self.part.width(), self.part.height()) < _SMALLEST_PART:
            self.set_choosing(False)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.toggle_actual_size(self._point(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        is_shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if self.part is not None and key in (*_ARROWS, *_ZOOM_KEYS, *ENTER_KEYS, Qt.Key.Key_Escape):
            self._steer_part(self.part, key)
        elif key in _ARROWS and (is_shifted or _ARROWS[key].y()):
            self.zoom.pan(_ARROWS[key] * -_PAN_STEP)
            self._announce()
        elif key in _ZOOM_KEYS:
            self.zoom_by(ZOOM_STEP ** _ZOOM_KEYS[key])
        elif key == Qt.Key.Key_Z:
            self.toggle_actual_size()
        elif key == Qt.Key.Key_P:
            self.set_choosing(self.part is None)
        else:
            super().keyPressEvent(event)

    def confirm_part(self) -> None:
        if part := self.part:
            self.set_choosing(False)
            self.part_chosen.emit((part.left(), part.top(), part.right(), part.bottom()))

    def _steer_part(self, part: QRectF, key: Qt.Key) -> None:
        if key in ENTER_KEYS:
            self.confirm_part()
        elif key == Qt.Key.Key_Escape:
            self.set_choosing(False)
        else:
            growth = _ZOOM_KEYS.get(key, 0) * _PART_STEP / 2
            moved = part.translated(_ARROWS.get(key, QPointF()) * _PART_STEP)
            moved = moved.adjusted(-growth, -growth, growth, growth) & _WHOLE
            if min(moved.width(), moved.height()) >= _SMALLEST_PART:
                self.part = moved
            self._announce()

    def _draw_part(self, painter: QPainter, area: QRectF, part: QRectF) -> None:
        width, height = area.width(), area.height()
        corner = area.topLeft() + QPointF(part.left() * width, part.top() * height)
        frame = QRectF(corner, QSizeF(part.width() * width, part.height() * height))
        outside = QPainterPath()
        outside.addRect(area)
        outside.addRect(frame)
        painter.fillPath(outside, SCRIM)
        painter.setPen(QPen(WHITE, 2 * self.devicePixelRatioF()))
        painter.drawRect(frame)

    def _point(self, position: QPointF) -> QPointF:
        return position * self.devicePixelRatioF()

    def _announce(self) -> None:
        can_pan = self.part is None and self.zoom.shown_scale > self.zoom.fitted
        self.setCursor(Qt.CursorShape.OpenHandCursor if can_pan else Qt.CursorShape.CrossCursor)
        self.update()
        self.changed.emit()
