"""Which part of a picture is in view, and how large."""

from dataclasses import dataclass, field

from PySide6.QtCore import QPointF, QRectF, QSizeF

# Screen pixels to a picture pixel: enough to see single pixels.
_GREATEST = 8.0
# A small picture is enlarged to fit only this far.
_MOST_FITTED = 3.0


@dataclass
class Zoom:
    """Sizes are in screen pixels. `scale` is None while the picture is fitted to the view."""

    picture: QSizeF = field(default_factory=lambda: QSizeF(1, 1))
    view: QSizeF = field(default_factory=lambda: QSizeF(1, 1))
    scale: float | None = None
    focus: QPointF = field(default_factory=lambda: QPointF(0.5, 0.5))

    @property
    def fitted(self) -> float:
        across = self.view.width() / self.picture.width()
        return min(across, self.view.height() / self.picture.height(), _MOST_FITTED)

    @property
    def shown_scale(self) -> float:
        return self.scale or self.fitted

    @property
    def area(self) -> QRectF:
        """Where the whole picture lies in the view, never further out than it need be."""
        size = self.picture * self.shown_scale
        left = _start(self.focus.x(), size.width(), self.view.width())
        top = _start(self.focus.y(), size.height(), self.view.height())
        return QRectF(QPointF(left, top), size)

    def share_at(self, point: QPointF) -> QPointF:
        """A point of the view, as shares of the picture's sides."""
        area = self.area
        offset = point - area.topLeft()
        return QPointF(offset.x() / area.width(), offset.y() / area.height())

    def set_scale(self, scale: float, anchor: QPointF | None = None) -> None:
        """Zoom, keeping the same spot of the picture under `anchor`."""
        anchor = self._middle if anchor is None else anchor
        self.focus = self.share_at(anchor)
        scale = min(max(scale, min(self.fitted, 1.0)), _GREATEST)
        self.scale = None if scale == self.fitted else scale
        self._shift(anchor - self._middle)

    def pan(self, by: QPointF) -> None:
        self.focus = self.share_at(self._middle)
        self._shift(by)

    @property
    def _middle(self) -> QPointF:
        return QPointF(self.view.width() / 2, self.view.height() / 2)

    def _shift(self, by: QPointF) -> None:
        size = self.picture * self.shown_scale
        self.focus -= QPointF(by.x() / size.width(), by.y() / size.height())


def _start(focus: float, length: float, room: float) -> float:
    if length <= room:
        return (room - length) / 2
    return min(max(room / 2 - focus * length, room - length), 0)
