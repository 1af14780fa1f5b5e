"""One list of the sidebar: folders, keywords or past searches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QTreeWidget, QTreeWidgetItem

from urqe_gallery.api import PastSearch
from urqe_gallery.gui.look.colours import GLYPH
from urqe_gallery.gui.look.glyphs import icon
from urqe_gallery.gui.look.wording import tip
from urqe_gallery.gui.widgets.basics import ENTER_KEYS, styled
from urqe_gallery.wording import counted

T = TypeVar("T")

_PLACE = Qt.ItemDataRole.UserRole
_INDENT = 14
# A tree this small fits on screen, so new branches start open.
_OPEN_UP_TO = 25
# Each key runs the first command whose title begins with one of these.
_KEYS: dict[int, tuple[str, ...]] = {
    **dict.fromkeys(ENTER_KEYS, ("",)),
    Qt.Key.Key_F2: ("Rename",),
    Qt.Key.Key_Delete: ("Delete", "Forget", "Remove"),
}


@dataclass(frozen=True)
class Row(Generic[T]):
    """A row is the child of the nearest one before it with a smaller `depth`."""

    subject: T
    title: str
    detail: str
    hint: str = ""
    glyph: str = ""
    depth: int = 0


class SideList(QTreeWidget, Generic[T]):
    """`commands` fill the context menu. The first is also what a click or Enter does."""

    def __init__(self, name: str, commands: dict[str, Callable[[T], object]]) -> None:
        super().__init__(columnCount=2)
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(_INDENT)
        self.rows: Sequence[Row[T]] = ()
        self._commands = commands
        self._icon = cache(icon)
        styled(self, "side", name)
        self.setRootIsDecorated(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        header = self.header()
        header.setStretchLastSection(False)
        header.setMinimumSectionSize(1)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._show_menu)
        self.itemClicked.connect(lambda: self._run(next(iter(commands))))

    def set_rows(self, rows: Sequence[Row[T]]) -> None:
        """Keeps the scroll position and whichever rows were open or current."""
        if rows == self.rows:
            return
        if [(r.title, r.depth) for r in rows] == [(r.title, r.depth) for r in self.rows]:
            for item, old, new in zip(self._items(), self.rows, rows, strict=True):
                if old != new:
                    self._fill_item(item, new)
        else:
            self._rebuild(rows)
        self.rows = rows
        widest = max((row.detail for row in rows), key=len, default="")
        self.setColumnWidth(1, self.fontMetrics().horizontalAdvance(widest) + 18)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        verbs = _KEYS.get(event.key(), ())
        if title := next((each for each in self._commands if each.startswith(verbs)), None):
            self._run(title)
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        # Letters jump to a row here, instead of marking the picture selected in the grid.
        is_offer = event.type() == QEvent.Type.ShortcutOverride
        if is_offer and isinstance(event, QKeyEvent) and _is_letter(event):
            event.accept()
            return True
        return super().event(event)

    def _items(self) -> list[QTreeWidgetItem]:
        return self.findItems("", Qt.MatchFlag.MatchContains | Qt.MatchFlag.MatchRecursive)

    def _rebuild(self, rows: Sequence[Row[T]]) -> None:
        former = list(zip(self._items(), self.rows, strict=True))
        known = {row.hint for item, row in former if item.childCount()}
        opened = {row.hint for item, row in former if item.isExpanded()}
        current = next((row.hint for item, row in former if item is self.currentItem()), None)
        offset = self.verticalScrollBar().value()
        self.clear()
        self.setRootIsDecorated(any(row.depth for row in rows))
        ancestors = [self.invisibleRootItem()]
        for place, row in enumerate(rows):
            del ancestors[row.depth + 1 :]
            item = QTreeWidgetItem(ancestors[-1])
            ancestors.append(item)
            item.setData(0, _PLACE, place)
            self._fill_item(item, row)
            if row.hint in opened or (row.hint not in known and len(rows) <= _OPEN_UP_TO):
                item.setExpanded(True)
            if row.hint == current:
                self.setCurrentItem(item)
        self.verticalScrollBar().setValue(offset)

    def _run(self, title: str) -> None:
        if item := self.currentItem():
            self._commands[title](self.rows[item.data(0, _PLACE)].subject)

    def _show_menu(self, point: QPoint) -> None:
        if item := self.itemAt(point) or self.currentItem():
            self.setCurrentItem(item)
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for title in self._commands:
                menu.addAction(title, partial(self._run, title))
            menu.popup(self.viewport().mapToGlobal(point))

    def _fill_item(self, item: QTreeWidgetItem, row: Row[T]) -> None:
        item.setText(0, row.title)
        item.setToolTip(0, tip(row.hint))
        item.setText(1, row.detail)
        item.setForeground(1, GLYPH)
        item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        if row.glyph:
            item.setIcon(0, self._icon(row.glyph))


def _is_letter(event: QKeyEvent) -> bool:
    return event.text().isalnum() and not event.modifiers() & ~Qt.KeyboardModifier.ShiftModifier


def search_row(past: PastSearch) -> Row[PastSearch]:
    origin = "imported" if past.imported else f"{past.finished:%d %b %Y, %H:%M}"
    hint = f"{past.title}\n{counted(past.liked, 'like')}, {counted(past.disliked, 'dislike')}"
    return Row(past, past.title, f"{past.liked:,}", f"{hint} · {origin}", "clock")
