"""The tiles of a grid, as Qt's views and screen readers want them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from urqe_gallery.api import Match
from urqe_gallery.gui.look.wording import mark_state, name_of
from urqe_gallery.wording import counted

Index = QModelIndex | QPersistentModelIndex

_ROOT = QModelIndex()
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsDragEnabled
_TEXT_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)


class TileModel(QAbstractListModel):
    """`tiles` includes the `twins` of `opened` stacks. `divider` is the first less likely tile."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.tiles: list[Match] = []
        self.marks: Mapping[Path, float] = {}
        self.divider: int | None = None
        self.opened: set[Path] = set()
        self.twins: set[Path] = set()
        self._listed: set[Path] = set()
        self._fetched = 0

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.tiles)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS if index.isValid() else Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in _TEXT_ROLES or not index.isValid():
            return None
        tile = self.tiles[index.row()]
        mark = self.marks.get(tile.path)
        notes = [
            name_of(tile.path),
            "" if mark is None else mark_state(mark),
            "raised by your past searches" if tile.is_learned else "",
            f"stack of {counted(len(tile.stack) + 1)}" if tile.stack else "",
            "" if tile.online else "offline",
        ]
        return ", ".join(filter(None, notes))

    def replace(self, matches: Sequence[Match], likely: int | None, keep_open: bool) -> None:
        opened = self.opened if keep_open else set()
        self.beginResetModel()
        self.tiles, self.opened, self.twins = list(matches), set(), set()
        self._listed = {each.path for match in matches for each in (match, *match.stack)}
        self._fetched = len(matches)
        self.divider = likely if likely is not None and likely < len(matches) else None
        self.endResetModel()
        for row in reversed(range(len(matches)) if opened else ()):
            if matches[row].path in opened:
                self.toggle_stack(row)

    def extend(self, matches: Sequence[Match], likely: int | None) -> None:
        """Take the end of a longer list. No tile that is already here moves."""
        start = len(self.tiles)
        fresh = [each for each in matches[self._fetched :] if each.path not in self._listed]
        fetched, self._fetched = self._fetched, len(matches)
        if not fresh:
            return
        self.beginInsertRows(_ROOT, start, start + len(fresh) - 1)
        self.tiles += fresh
        self._listed.update(each.path for match in fresh for each in (match, *match.stack))
        if self.divider is None and likely is not None and likely - fetched < len(fresh):
            self.divider = start + max(likely - fetched, 0)
        self.endInsertRows()

    def toggle_stack(self, row: int) -> None:
        """Open or close the stack that a tile leads or belongs to."""
        while self.tiles[row].path in self.twins:
            row -= 1
        leader = self.tiles[row]
        size = len(leader.stack)
        if not size:
            return
        is_closing = leader.path in self.opened
        (self.beginRemoveRows if is_closing else self.beginInsertRows)(_ROOT, row + 1, row + size)
        self.opened ^= {leader.path}
        self.twins ^= {twin.path for twin in leader.stack}
        if self.divider is not None and self.divider > row:
            self.divider += -size if is_closing else size
        if is_closing:
            del self.tiles[row + 1 : row + 1 + size]
            self.endRemoveRows()
        else:
            self.tiles[row + 1 : row + 1] = leader.stack
            self.endInsertRows()
