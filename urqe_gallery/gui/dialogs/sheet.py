"""The dialog that all others are made of, and the simplest ones."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHeaderView,
    QLineEdit,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from urqe_gallery import limits
from urqe_gallery.gui.look.wording import tip
from urqe_gallery.gui.widgets.basics import button, column, label, styled
from urqe_gallery.wording import counted

_Role = QDialogButtonBox.ButtonRole
_WIDTH = 460
_TABLE_SIZE = (620, 240)
# Filling a table with more rows than this would hold the window up.
_MOST_ROWS = 2_000


class Sheet(QDialog):
    """A heading, a paragraph, a `body` to fill and buttons. It deletes itself when closed."""

    def __init__(self, parent: QWidget | None, title: str, text: str = "") -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.heading = label(title, "title", wrap=True)
        self.text = label(text, wrap=True)
        self.text.setVisible(bool(text))
        self.heading.setMinimumWidth(_WIDTH)
        self.body = column(spacing=10)
        self.buttons = QDialogButtonBox()
        self._layout = column(
            self.heading, self.text, self.body, self.buttons, spacing=14, margins=(22, 20, 22, 18)
        )
        self.setLayout(self._layout)

    def add_action(
        self, title: str, act: Callable[[], object], kind: str = "primary", closes: bool = True
    ) -> QPushButton:
        """A "primary" action is also what Enter does."""

        def run() -> None:
            if closes:
                self.accept()
            act()

        made = button(title, run, kind)
        self.buttons.addButton(made, _Role.AcceptRole if kind else _Role.ActionRole)
        made.setDefault(kind == "primary")
        return made

    def add_close(self, title: str = "Cancel") -> QPushButton:
        made = button(title, self.reject)
        self.buttons.addButton(made, _Role.RejectRole)
        return made

    def present(self, focus: QWidget | None = None) -> None:
        self.fit()
        self.open()
        if focus:
            focus.setFocus()

    def fit(self) -> None:
        """Take the height that the wrapped text needs."""
        self._layout.activate()
        width = max(self.minimumSizeHint().width(), self.width() if self.isVisible() else 0)
        self.resize(width, self._layout.totalHeightForWidth(width))


def confirm(parent: QWidget, title: str, text: str, verb: str, act: Callable[[], object]) -> None:
    """Ask before something that cannot be undone. Enter alone does not agree to it."""
    sheet = Sheet(parent, title, text)
    sheet.add_action(verb, act, "danger")
    sheet.present(sheet.add_close())


def ask_text(
    parent: QWidget, title: str, text: str, start: str, verb: str, act: Callable[[str], object]
) -> None:
    sheet = Sheet(parent, title, text)
    edit = styled(QLineEdit(start, maxLength=limits.KEYWORD_CHARACTERS), "", title)
    edit.selectAll()
    sheet.body.addWidget(edit)
    sheet.add_action(verb, lambda: act(edit.text()))
    sheet.add_close()
    sheet.present(edit)


def table(name: str, headers: Sequence[str], rows: Sequence[Sequence[str]]) -> QTreeWidget:
    made = styled(QTreeWidget(), "", name)
    made.setRootIsDecorated(False)
    made.setUniformRowHeights(True)
    made.setHeaderLabels(list(headers))
    made.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    made.setMinimumSize(*_TABLE_SIZE)
    for cells in rows:
        item = QTreeWidgetItem(made, list(cells))
        for place, cell in enumerate(cells):
            item.setToolTip(place, tip(cell))
    made.header().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
    made.resizeColumnToContents(0)
    made.setColumnWidth(0, min(made.columnWidth(0) + 16, _TABLE_SIZE[0] // 2))
    return made


def report(
    parent: QWidget, title: str, text: str, headers: Sequence[str], rows: Sequence[Sequence[str]]
) -> None:
    """Tell the user something, with a table if there are rows."""
    sheet = Sheet(parent, title, text)
    if rows:
        sheet.body.addWidget(table(title, headers, rows[:_MOST_ROWS]), 1)
    if len(rows) > _MOST_ROWS:
        sheet.body.addWidget(label(f"And {counted(len(rows) - _MOST_ROWS, 'other')}.", "muted"))
    sheet.present(sheet.add_close("Close"))
