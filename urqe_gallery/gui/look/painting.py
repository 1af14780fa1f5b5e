"""How a tile looks, and where its buttons are."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QMarginsF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from urqe_gallery.api import DISLIKE, LIKE, Match
from urqe_gallery.gui.look.colours import DISLIKED, LIKED, SCRIM, WHITE, colour
from urqe_gallery.gui.look.glyphs import draw_glyph
from urqe_gallery.gui.work.images import Shape
from urqe_gallery.gui.work.thumbnails import Thumbnails

Control = Literal["like", "dislike", "why", "stack", "remove"]

_RADIUS = 5
INSET = 6
_BUTTON = 30
_SMALL_BUTTON = 20
_STACK_WIDTH = 44
_BADGE_WIDTH = 78
_BADGE_TEXT_PIXELS = 12
_SMALL_TYPE = 0.86
_VEIL = 0.6
_POINTED = QColor(0, 0, 0, 220)


@dataclass(frozen=True)
class GridStyle:
    """`controls` appear on a tile under the pointer. `use` names its thumbnails in the cache."""

    use: str
    controls: tuple[Control, ...]
    yes_glyph: str = "like"
    no_glyph: str = "dislike"
    yes_title: str = "Like"
    no_title: str = "Dislike"
    yes_hint: str = "More like this in this search (L)"
    no_hint: str = "Not what this search is for (D)"
    remove_hint: str = "Take the mark away (U)"
    gap: int = 8
    margin: int = 12


@dataclass(slots=True)
class TileState:
    mark: float | None
    stack_size: int
    is_selected: bool
    is_current: bool
    is_hovered: bool
    in_open_stack: bool
    hovered_control: Control | None


def control_areas(style: GridStyle, tile: Match, area: QRect) -> dict[Control, QRectF]:
    inner = QRectF(area).marginsRemoved(QMarginsF(INSET, INSET, INSET, INSET))
    low, small = inner.bottom() - _BUTTON, _SMALL_BUTTON
    # The badge of a learned tile is its "why" button, and has its word if there is room.
    is_wide = tile.is_learned and inner.width() > _BADGE_WIDTH + _STACK_WIDTH + INSET
    why = _BADGE_WIDTH if is_wide else small + 2
    areas: dict[Control, QRectF] = {
        "like": QRectF(inner.left(), low, _BUTTON, _BUTTON),
        "dislike": QRectF(inner.left() + _BUTTON + INSET, low, _BUTTON, _BUTTON),
        "why": QRectF(inner.right() - why, inner.top(), why, small + 2),
        "remove": QRectF(area.right() - small - 1, area.top() + 2, small, small),
        "stack": QRectF(inner.left(), inner.top(), _STACK_WIDTH, small + 2),
    }
    return {name: areas[name] for name in style.controls if name != "stack" or tile.stack}


def draw_thumbnail(
    painter: QPainter,
    thumbnails: Thumbnails,
    path: Path,
    use: str,
    area: QRect,
    is_whole: bool = False,
) -> bool:
    """Draw a picture or its placeholder. False if the picture is still on its way."""
    ratio = painter.device().devicePixelRatioF()
    width, height = round(area.width() * ratio), round(area.height() * ratio)
    image = thumbnails.get(path, use, Shape(width, height, _RADIUS * ratio, is_whole))
    if image is not None and not image.isNull():
        painter.drawImage(area, image)
        return True
    fill(painter, QRectF(area), colour("hover"), _RADIUS)
    if image is not None:
        draw_glyph(painter, "picture", _square(QRectF(area).center(), 24), colour("muted"))
    return image is not None


def draw_ring(painter: QPainter, area: QRectF, ink: QColor, width: float, outset: float) -> None:
    painter.setPen(QPen(ink, width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    grown = area.adjusted(-outset, -outset, outset, outset)
    painter.drawRoundedRect(grown, _RADIUS + outset, _RADIUS + outset)


def draw_overlays(
    painter: QPainter, style: GridStyle, tile: Match, area: QRect, state: TileState
) -> None:
    """Everything on top of a picture. A mark shows as a badge as well as a colour."""
    bounds = QRectF(area)
    shows_marks = "like" in style.controls
    if shows_marks and state.mark == DISLIKE:
        veil = colour("canvas")
        veil.setAlphaF(_VEIL)
        fill(painter, bounds, veil, _RADIUS)
    if shows_marks and state.mark is not None:
        draw_ring(painter, bounds, DISLIKED if state.mark == DISLIKE else LIKED, 3, outset=-1.5)
    if state.is_selected:
        draw_ring(painter, bounds, colour("accent"), 2.5, outset=2.25)
    elif state.is_current:
        draw_ring(painter, bounds, colour("muted"), 1.5, outset=2.25)
    if not tile.online:
        corner = bounds.bottomRight() - QPointF(INSET + 11, INSET + 11)
        draw_button(painter, _square(corner, 22), "offline", SCRIM)
    if state.in_open_stack and not tile.stack:
        corner = bounds.topLeft() + QPointF(INSET + 11, INSET + 11)
        draw_button(painter, _square(corner, 22), "stack", SCRIM)
    is_at_hand = state.is_hovered or state.is_current
    if is_at_hand or state.mark is not None or tile.stack or tile.is_learned:
        for control, place in control_areas(style, tile, area).items():
            if control == "why" and tile.is_learned:
                _draw_badge(painter, place, _POINTED if state.hovered_control == "why" else SCRIM)
            else:
                _draw_control(painter, style, control, place, state)


def small_font(plain: QFont) -> QFont:
    font = QFont(plain)
    font.setPointSizeF(plain.pointSizeF() * _SMALL_TYPE)
    return font


def _draw_control(
    painter: QPainter, style: GridStyle, control: Control, area: QRectF, state: TileState
) -> None:
    is_pointed = state.hovered_control == control
    plain = _POINTED if is_pointed else SCRIM
    if control == "stack":
        fill(painter, area, plain, area.height() / 2)
        glyph = "left" if state.in_open_stack else "stack"
        draw_glyph(painter, glyph, _square(area.center() - QPointF(9, 0), 14), WHITE)
        painter.setPen(WHITE)
        size = str(min(state.stack_size, 99))
        painter.drawText(area.adjusted(18, 0, -4, 0), Qt.AlignmentFlag.AlignCenter, size)
    elif control in ("like", "dislike"):
        is_like = control == "like"
        is_set = state.mark is not None and (state.mark > DISLIKE) == is_like
        if is_set or state.is_hovered or state.is_current:
            ink = (LIKED if is_like else DISLIKED) if is_set else plain
            is_slight = is_set and is_like and state.mark != LIKE
            place = area.adjusted(4, 4, -4, -4) if is_slight else area
            draw_button(painter, place, style.yes_glyph if is_like else style.no_glyph, ink)
    elif state.is_hovered:
        draw_button(painter, area, "question" if control == "why" else "close", plain)


def _draw_badge(painter: QPainter, area: QRectF, ink: QColor) -> None:
    """Past searches raised this picture."""
    fill(painter, area, ink, area.height() / 2)
    centre = QPointF(area.left() + area.height() / 2, area.center().y())
    draw_glyph(painter, "clock", _square(centre, 14), WHITE)
    if area.width() > area.height():
        plain, small = painter.font(), painter.font()
        small.setPixelSize(_BADGE_TEXT_PIXELS)
        painter.setFont(small)
        painter.setPen(WHITE)
        painter.drawText(area.adjusted(20, 0, -6, 0), Qt.AlignmentFlag.AlignCenter, "Learned")
        painter.setFont(plain)


def draw_button(painter: QPainter, area: QRectF, glyph: str, ink: QColor) -> None:
    fill(painter, area, ink, area.height() / 2)
    draw_glyph(painter, glyph, _square(area.center(), 16 if area.width() > 20 else 12), WHITE)


def fill(painter: QPainter, area: QRectF, ink: QColor, radius: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ink)
    painter.drawRoundedRect(area, radius, radius)


def _square(centre: QPointF, side: float) -> QRectF:
    return QRectF(centre.x() - side / 2, centre.y() - side / 2, side, side)
