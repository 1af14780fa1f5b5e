"""Labels, buttons and layouts, made in one line. `kind` selects a rule of the style sheet."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSlider,
    QVBoxLayout,
    QWidget,
)

from urqe_gallery.gui.look.glyphs import icon
from urqe_gallery.gui.look.wording import literal, tip

W = TypeVar("W", bound=QWidget)
L = TypeVar("L", bound=QBoxLayout)

Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""Of a row or a column. `(part, 1)` has a stretch factor, and None is empty room that stretches."""

Margins = tuple[int, int, int, int]
ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class Button(QPushButton):
    """Answers Enter as well as Space, and takes the focus only from the keyboard."""

    def __init__(self, text: str, kind: str = "", glyph: str = "", hint: str = "") -> None:
        super().__init__()
        self.setProperty("kind", kind)
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if glyph:
            self.setIcon(icon(glyph))
        self.set_title(text, hint)

    def set_title(self, text: str, hint: str = "") -> None:
        """Without a `hint`, the tooltip stays as it is."""
        # Qt leaves too little room between an icon and its text.
        self.setText((" " if text and not self.icon().isNull() else "") + literal(text))
        self.setAccessibleName(text or hint)
        self.setToolTip(tip(hint) or self.toolTip())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS:
            self.click()
        else:
            super().keyPressEvent(event)


class ElidedLabel(QLabel):
    """One line that gives way with an ellipsis rather than widen the window."""

    def __init__(self, text: str = "", kind: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("kind", kind)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, self.width() + 1
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment() | Qt.TextFlag.TextSingleLine, text)


def styled(widget: W, kind: str, name: str = "") -> W:
    widget.setProperty("kind", kind)
    widget.setAccessibleName(name)
    return widget


def label(text: str = "", kind: str = "", wrap: bool = False) -> QLabel:
    return styled(QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap), kind)


def glyph_label(name: str, side: int = 16) -> QLabel:
    made = QLabel()
    made.setPixmap(icon(name).pixmap(side))
    return made


def button(
    text: str, act: Callable[[], object], kind: str = "", glyph: str = "", hint: str = ""
) -> Button:
    made = Button(text, kind, glyph, hint)
    made.clicked.connect(lambda: act())
    return made


def toggle(text: str, act: Callable[[bool], object], glyph: str, hint: str) -> Button:
    made = Button(text, "quiet", glyph, hint)
    made.setCheckable(True)
    made.clicked.connect(lambda: act(made.isChecked()))
    return made


def check_box(
    text: str, is_checked: bool = False, act: Callable[[bool], object] | None = None
) -> QCheckBox:
    made = QCheckBox(literal(text))
    made.setChecked(is_checked)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if act:
        made.clicked.connect(lambda: act(made.isChecked()))
    return made


def combo_box(name: str, titles: Iterable[str] = ()) -> QComboBox:
    made = styled(QComboBox(), "", name)
    made.addItems(list(titles))
    return made


def slider(name: str, lowest: int, highest: int, step: int) -> QSlider:
    made = styled(QSlider(Qt.Orientation.Horizontal), "", name)
    made.setRange(lowest, highest)
    made.setSingleStep(step)
    made.setPageStep(2 * step)
    made.setFixedWidth(90)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def row(*parts: Part, spacing: int = 8, margins: Margins = (0, 0, 0, 0)) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margins)


def column(*parts: Part, spacing: int = 8, margins: Margins = (0, 0, 0, 0)) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margins)


def framed(layout: QLayout, kind: str = "") -> QFrame:
    frame = styled(QFrame(), kind)
    frame.setLayout(layout)
    return frame


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(framed(layout))
    return area


def refill(layout: QLayout, widgets: Sequence[QWidget]) -> None:
    """Replace the widgets of a layout."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            discard(widget)
    for each in widgets:
        layout.addWidget(each)
        each.show()


def discard(*widgets: QWidget) -> None:
    for widget in widgets:
        widget.hide()
        widget.deleteLater()


def add_parts(layout: QBoxLayout, *parts: Part) -> None:
    for each in parts:
        part, stretch = each if isinstance(each, tuple) else (each, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, stretch)
        else:
            layout.addWidget(part, stretch)


def _filled(layout: L, parts: tuple[Part, ...], spacing: int, margins: Margins) -> L:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    add_parts(layout, *parts)
    return layout
