"""What stands in a page that has nothing to show: why, and what to do next."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from urqe_gallery.gui.look.glyphs import icon
from urqe_gallery.gui.state.messages import Offers
from urqe_gallery.gui.widgets.basics import button, column, label, refill, row

_GLYPH_SIDE = 48
_TEXT_WIDTH = 380


class EmptyState(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "canvas")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.title = label(kind="title", wrap=True)
        self.text = label(kind="muted", wrap=True)
        self._glyph = label()
        self._offers = row()
        for each in (self._glyph, self.title, self.text):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
            each.setFixedWidth(_TEXT_WIDTH)
        offers = row(None, self._offers, None, margins=(0, 8, 0, 0))
        words = column(None, self._glyph, self.title, self.text, offers, None, spacing=10)
        self.setLayout(row(None, words, None))

    def explain(self, glyph: str, title: str, text: str, offers: Offers | None = None) -> None:
        if (title, text) == (self.title.text(), self.text.text()):
            return
        self._glyph.setPixmap(icon(glyph).pixmap(_GLYPH_SIDE))
        self.title.setText(title)
        self.text.setText(text)
        buttons = [
            button(name, act, "" if place else "primary")
            for place, (name, act) in enumerate((offers or {}).items())
        ]
        refill(self._offers, buttons)
