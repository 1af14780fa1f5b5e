"""The calm transition from one ranking to the next."""

from PySide6.QtCore import QEasingCurve, QVariantAnimation
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QWidget

# About a person's reaction time, and long enough for the new thumbnails to be decoded.
MILLISECONDS = 260


class Fade(QVariantAnimation):
    """Shows what a widget looked like, ever fainter, over what it looks like now."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        self._widget = widget
        self._before: QPixmap | None = None
        self.setStartValue(1.0)
        self.setEndValue(0.0)
        self.setDuration(MILLISECONDS)
        self.setEasingCurve(QEasingCurve.Type.InOutQuad)
        self.valueChanged.connect(lambda: widget.update())
        self.finished.connect(self._forget)

    @property
    def is_running(self) -> bool:
        return self._before is not None

    def begin(self) -> None:
        before = self._widget.grab()
        self.stop()
        self._before = before
        self.start()

    def draw(self, painter: QPainter) -> None:
        if self._before is not None:
            painter.setOpacity(self.currentValue())
            painter.drawPixmap(0, 0, self._before)

    def _forget(self) -> None:
        self._before = None
        self._widget.update()
