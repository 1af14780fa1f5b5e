"""Line icons, drawn from the paths in resources/glyphs.toml."""

import tomllib
from functools import cache

from PySide6.QtCore import QByteArray, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from urqe_gallery.bundled import RESOURCES
from urqe_gallery.gui.look.colours import GLYPH

ICON_SIDE = 16
_PIXEL_RATIOS = (1, 2, 3)
_SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="{path}" fill="none"'
    ' stroke="{colour}" stroke-width="2" stroke-linecap="round" stroke-linejoin="round"/></svg>'
)


def icon(name: str, colour: QColor = GLYPH) -> QIcon:
    made = QIcon()
    for ratio in _PIXEL_RATIOS:
        made.addPixmap(QPixmap.fromImage(_image(name, colour.name(), ICON_SIDE * ratio)))
    return made


def draw_glyph(painter: QPainter, name: str, area: QRectF, colour: QColor) -> None:
    side = round(area.width() * painter.device().devicePixelRatioF())
    painter.drawImage(area, _image(name, colour.name(), side))


@cache
def _paths() -> dict[str, str]:
    return tomllib.loads((RESOURCES / "glyphs.toml").read_text(encoding="utf-8"))


@cache
def _image(name: str, colour: str, side: int) -> QImage:
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    renderer = QSvgRenderer(QByteArray(_SVG.format(path=_paths()[name], colour=colour).encode()))
    with QPainter(image) as painter:
        renderer.render(painter)
    return image
