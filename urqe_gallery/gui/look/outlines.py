"""Outlining the places in a picture that matched a search."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QTransform

from urqe_gallery.api import Box
from urqe_gallery.gui.look.colours import SCRIM

# A highlighter's yellow on a dark edge shows on paper and on a night scene alike.
MATCHED = QColor("#ffd43b")
_MARGIN = 3
_RADIUS = 3


Outlines = Sequence[Sequence[Box]]
"""The boxes of each reason that has any. One reason's neighbouring boxes share an outline."""


def draw_outlines(painter: QPainter, area: QRectF, outlines: Outlines, ratio: float = 1) -> None:
    """`area` is the whole picture, and `ratio` the painter's units to a logical pixel."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    margin, inside = _MARGIN * ratio, area.adjusted(ratio, ratio, -ratio, -ratio)
    placing = QTransform(area.width(), 0, 0, area.height(), area.left(), area.top())
    for boxes in outlines:
        shape = QPainterPath()
        shape.setFillRule(Qt.FillRule.WindingFill)
        for left, top, right, bottom in boxes:
            frame = placing.mapRect(QRectF(left, top, right - left, bottom - top))
            frame = frame.adjusted(-margin, -margin, margin, margin) & inside
            shape.addRoundedRect(frame, _RADIUS * ratio, _RADIUS * ratio)
        shape = shape.simplified()
        for ink, width in ((SCRIM, 4), (MATCHED, 2)):
            painter.strokePath(shape, QPen(ink, width * ratio))
