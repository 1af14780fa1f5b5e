"""Widgets set like words on a page."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPoint, QRect, QSize
from PySide6.QtWidgets import QSizePolicy, QWidget

from urqe_gallery.gui.widgets.basics import discard
from urqe_gallery.gui.widgets.focus import tab_after


class Flow(QWidget):
    """Wraps onto as many lines as it takes or, with `one_line`, leaves out what does not fit."""

    def __init__(self, spacing: int = 6, one_line: bool = False) -> None:
        super().__init__()
        self.widgets: list[QWidget] = []
        self._spacing = spacing
        self._one_line = one_line
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def fill(self, widgets: Sequence[QWidget]) -> None:
        former, self.widgets = self.widgets, list(widgets)
        for widget in self.widgets:
            widget.setParent(self)
        tab_after(self, self.widgets)
        self.arrange()
        discard(*former)

    def arrange(self) -> None:
        sizes = [each.sizeHint().boundedTo(each.maximumSize()) for each in self.widgets]
        line = max((size.height() for size in sizes), default=0)
        left = top = 0
        for widget, wanted in zip(self.widgets, sizes, strict=True):
            size = wanted.boundedTo(QSize(self.width(), line))
            if left and left + size.width() > self.width():
                left, top = 0, top + line + self._spacing
            widget.setGeometry(QRect(QPoint(left, top + (line - size.height()) // 2), size))
            widget.setVisible(not (top and self._one_line))
            left += size.width() + self._spacing
        self.setFixedHeight(line if self._one_line else top + line)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.arrange()
        return super().event(event)
