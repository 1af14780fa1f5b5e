"""Where the window speaks: a passing toast, and notices that stay until dealt with."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame, QWidget

from urqe_gallery.gui.look.glyphs import ICON_SIDE, icon
from urqe_gallery.gui.state.messages import Message
from urqe_gallery.gui.widgets.basics import button, label, refill, row

# Long enough to read a line and reach its button; a problem is longer and matters more.
_TOAST_MILLISECONDS = 7_000
_PROBLEM_MILLISECONDS = 20_000
_WIDEST_TOAST_TEXT = 460
# Clear of the status bar and of a notice.
_TOAST_LIFT = 92


class MessageBar(QFrame):
    """A message, its buttons, and a cross that calls `dismiss`."""

    def __init__(self, kind: str, dismiss: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("kind", kind)
        self.label = label(wrap=True)
        self._glyph = label()
        self._offers = row(spacing=2)
        close = button("", dismiss, "icon", "close", "Dismiss")
        parts = (self._glyph, (self.label, 1), self._offers, close)
        self.setLayout(row(*parts, margins=(14, 6, 8, 6)))
        self.hide()

    def present(self, message: Message, then: Callable[[], object] = lambda: None) -> None:
        def accepting(act: Callable[[], object]) -> Callable[[], object]:
            return lambda: (then(), act())

        self.label.setText(message.text)
        self._glyph.setPixmap(icon("warning" if message.is_problem else "info").pixmap(ICON_SIDE))
        offers = message.offers.items()
        refill(self._offers, [button(title, accepting(act), "link") for title, act in offers])
        self.show()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, message.text))


class Toast(MessageBar):
    """Floats over the foot of its window."""

    def __init__(self, window: QWidget) -> None:
        super().__init__("card", lambda: self.hide())
        self.setParent(window)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._expire)
        window.installEventFilter(self)

    def announce(self, message: Message) -> None:
        width = self.label.fontMetrics().horizontalAdvance(message.text) + 6
        self.present(message, self.hide)
        self.label.setFixedWidth(min(width, _WIDEST_TOAST_TEXT))
        self.label.setMinimumHeight(0)
        self.label.setFixedHeight(self.label.heightForWidth(self.label.width()))
        self.raise_()
        self._place()
        self._timer.start(_PROBLEM_MILLISECONDS if message.is_problem else _TOAST_MILLISECONDS)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        self.adjustSize()
        room = self.window().size() - self.size()
        self.move(room.width() // 2, room.height() - _TOAST_LIFT)

    def _expire(self) -> None:
        if self.underMouse():
            self._timer.start()
        else:
            self.hide()
