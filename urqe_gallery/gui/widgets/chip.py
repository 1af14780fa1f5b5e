"""A word in a pill, with up to two things to do with it."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame

from urqe_gallery.gui.widgets.basics import Button, button, row

_WIDEST_TEXT = 170
_GLYPH_SIZE = QSize(12, 12)


class Deed(NamedTuple):
    """What pressing one part of a chip does. `hint` is its tooltip and its accessible name."""

    hint: str
    act: Callable[[], object]
    glyph: str = ""


class Chip(QFrame):
    """`is_offer` marks a suggestion, as against something that is already so."""

    def __init__(
        self, text: str, main: Deed, second: Deed | None = None, is_offer: bool = False
    ) -> None:
        super().__init__()
        self.text = text
        self.parts: list[Button] = []
        self.setProperty("kind", "offer" if is_offer else "chip")
        shown = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, _WIDEST_TEXT)
        layout = row(spacing=0, margins=(3, 0, 1 if second else 4, 0))
        for title, deed in ((shown, main), ("", second)):
            if deed:
                part = button(title, deed.act, "in-chip", deed.glyph, deed.hint)
                part.setAccessibleName(deed.hint)
                part.setIconSize(_GLYPH_SIZE)
                layout.addWidget(part)
                self.parts.append(part)
        self.setLayout(layout)
