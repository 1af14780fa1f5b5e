"""Below a tile, its name and its day. On it, its stars, and whether it was chosen before."""

from datetime import date
from functools import lru_cache
from pathlib import Path

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter

from urqe_gallery.api import Caption, Match
from urqe_gallery.gui.look.colours import SCRIM, WHITE, colour
from urqe_gallery.gui.look.painting import INSET, draw_button, fill, small_font
from urqe_gallery.gui.look.wording import day_title
from urqe_gallery.paths import printable

# Captions leave out the day unless they have room for this.
_USUAL_CAPTION = "IMG_0000  00 May 0000"
_PILL = 18
_CHOSEN = QColor("#2563d9")
# A screen of the smallest tiles that have captions.
_CACHED_LINES = 400


def draw_captions(painter: QPainter, tiles: list[tuple[QRect, Match, Caption | None]]) -> None:
    plain, font = painter.font(), small_font(painter.font())
    look = (font.toString(), colour("muted").rgba(), painter.device().devicePixelRatioF())
    painter.setFont(font)
    for area, tile, caption in tiles:
        left, top, width, height = area.x(), area.y(), area.width(), area.height()
        line = _line(tile.path, caption.day if caption else None, width - 4, *look)
        painter.drawImage(left + 2, top + height + 4, line)
        if caption and (caption.was_chosen or caption.rating > 0):
            _draw_pills(painter, area, tile, caption)
    painter.setFont(plain)


def _draw_pills(painter: QPainter, area: QRect, tile: Match, caption: Caption) -> None:
    right, top = area.right() - INSET - (0 if tile.online else 26), area.bottom() - INSET - _PILL
    if caption.was_chosen:
        draw_button(painter, QRectF(right - _PILL, top, _PILL, _PILL), "bookmark", _CHOSEN)
        right -= _PILL + 3
    if caption.rating > 0:
        stars = f"★ {caption.rating}"
        width = painter.fontMetrics().horizontalAdvance(stars) + 12
        pill = QRectF(right - width, top, width, _PILL)
        fill(painter, pill, SCRIM, _PILL / 2)
        painter.setPen(WHITE)
        painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, stars)


@lru_cache(_CACHED_LINES)
def _line(path: Path, day: date | None, width: int, face: str, ink: int, ratio: float) -> QImage:
    """Laying text out anew at each repaint would take longer than drawing all the pictures."""
    font = QFont()
    font.fromString(face)
    metrics = QFontMetrics(font)
    line = QRectF(0, 0, width, metrics.height() + 2)  # An underscore may lie lower still.
    image = QImage((line.size() * ratio).toSize(), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setFont(font)
        painter.setPen(QColor.fromRgba(ink))
        if day and metrics.horizontalAdvance(_USUAL_CAPTION) <= width:
            painter.drawText(line, Qt.AlignmentFlag.AlignRight, day_title(day))
            width -= metrics.horizontalAdvance(day_title(day)) + 6
        name = metrics.elidedText(printable(path.stem), Qt.TextElideMode.ElideMiddle, width)
        painter.drawText(line, Qt.AlignmentFlag.AlignLeft | Qt.TextFlag.TextSingleLine, name)
    return image
