"""A list view laid out by `Geometry`. Qt keeps selection, keys and accessibility."""

from dataclasses import replace

from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPoint,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QRegion, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QListView

from urqe_gallery.gui.grid.geometry import DIVIDER_HEIGHT, Geometry
from urqe_gallery.gui.grid.model import Index, TileModel
from urqe_gallery.gui.look.painting import GridStyle

LESS_LIKELY = "Less likely from here"
_Move = QAbstractItemView.CursorAction
# In pixels. One notch of a mouse wheel scrolls three steps.
_SCROLL_STEP = 40
# More pictures are fetched when fewer screenfuls than this are left to scroll.
_SCREENS_AHEAD = 3


class TileView(QListView):
    neared_end = Signal()

    divider_words = (LESS_LIKELY, "")
    """The divider's title, and a sentence of advice if it needs one."""

    def __init__(self, style: GridStyle, tile_width: int, columns: int | None) -> None:
        super().__init__()
        self.grid_style = style
        self.tiles = TileModel(self)
        self.places = Geometry(0, 0, tile_width, style.gap, style.margin, fixed_columns=columns)
        self._tile_width = tile_width
        self.setModel(self.tiles)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # A bar that came and went would change the size of every tile.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(_SCROLL_STEP)
        for signal in (self.tiles.modelReset, self.tiles.rowsInserted, self.tiles.rowsRemoved):
            signal.connect(self.doItemsLayout)

    def set_tile_width(self, width: int) -> None:
        self._tile_width = width
        self._lay_out_in_place()

    def line_height_at(self, width: int) -> int:
        """The height that shows one line of tiles in a view of this width."""
        return replace(self.places, count=1, width=width).height

    def area_of(self, tile: int) -> QRect:
        left, top = self.places.corner(tile)
        size = (self.places.tile_width, self.places.tile_height)
        return QRect(left, top - self.verticalOffset(), *size)

    def visible_tiles(self) -> range:
        top = self.verticalOffset()
        return self.places.between(top, top + self.viewport().height())

    def selected_spans(self) -> list[range]:
        spans = self.selectionModel().selection()
        return [range(s.top(), s.bottom() + 1) for s in map(spans.at, range(spans.count()))]

    def selected_tiles(self) -> list[int]:
        return sorted({tile for span in self.selected_spans() for tile in span})

    def likely_tiles(self) -> list[int]:
        """Those above the divider that have no mark."""
        above = self.tiles.tiles[: self.tiles.divider]
        return [tile for tile, match in enumerate(above) if match.path not in self.tiles.marks]

    def select_likely(self) -> None:
        self.select(self.likely_tiles())

    def go_to(self, tile: int) -> None:
        flag = QItemSelectionModel.SelectionFlag.ClearAndSelect
        self.selectionModel().setCurrentIndex(self.tiles.index(tile), flag)

    def select(self, tiles: list[int]) -> None:
        selection = QItemSelection()
        chosen = set(tiles)
        firsts = (tile for tile in tiles if tile - 1 not in chosen)
        lasts = (tile for tile in tiles if tile + 1 not in chosen)
        for first, last in zip(firsts, lasts, strict=True):
            selection.select(self.tiles.index(first), self.tiles.index(last))
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    # What Qt asks of a view

    def doItemsLayout(self) -> None:
        QAbstractItemView.doItemsLayout(self)

    def updateGeometries(self) -> None:
        viewport = self.viewport()
        self.places = replace(
            self.places,
            count=len(self.tiles.tiles),
            width=viewport.width(),
            wanted_tile=self._tile_width,
            divider=self.tiles.divider,
            divider_height=self._divider_height(),
        )
        bar = self.verticalScrollBar()
        bar.setPageStep(viewport.height())
        bar.setRange(0, max(self.places.height - viewport.height(), 0))
        bar.setEnabled(bar.maximum() > 0)
        self._report_near_end()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out_in_place()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.viewport().update()
        self._report_near_end()

    def horizontalOffset(self) -> int:
        return 0

    def verticalOffset(self) -> int:
        return self.verticalScrollBar().value()

    def visualRect(self, index: Index) -> QRect:
        return self.area_of(index.row()) if index.isValid() else QRect()

    def visualRegionForSelection(self, selection: QItemSelection) -> QRegion:
        return QRegion(self.viewport().rect())

    def indexAt(self, point: QPoint) -> QModelIndex:
        tile = self._nearest(point)
        is_hit = tile >= 0 and self.area_of(tile).contains(point)
        return self.tiles.index(tile) if is_hit else QModelIndex()

    def scrollTo(
        self,
        index: Index,
        hint: QAbstractItemView.ScrollHint = QAbstractItemView.ScrollHint.EnsureVisible,
    ) -> None:
        if not index.isValid():
            return
        area, bar, margin = self.visualRect(index), self.verticalScrollBar(), self.grid_style.margin
        above, below = area.top() - margin, area.bottom() + margin - self.viewport().height()
        if index.row() == 0:
            bar.setValue(0)
        elif above < 0 or below > 0:
            bar.setValue(bar.value() + (above if above < 0 else below))

    def moveCursor(self, action: _Move, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        places, tile = self.places, self.currentIndex().row()
        if tile < 0:
            return self.tiles.index(self.visible_tiles().start)
        page = max(self.viewport().height() // places.line_height, 1)
        lines = {_Move.MoveUp: -1, _Move.MoveDown: 1, _Move.MovePageUp: -page}
        steps = {_Move.MoveLeft: -1, _Move.MovePrevious: -1, _Move.MoveHome: -tile}
        steps |= {_Move.MoveRight: 1, _Move.MoveNext: 1, _Move.MoveEnd: places.count}
        if action in steps:
            return self.tiles.index(min(max(tile + steps[action], 0), places.count - 1))
        return self.tiles.index(places.below(tile, lines.get(action, page)))

    def setSelection(self, rect: QRect, command: QItemSelectionModel.SelectionFlag) -> None:
        """Everything from one corner to the other in reading order, as in a text."""
        first, last = sorted([self._nearest(rect.topLeft()), self._nearest(rect.bottomRight())])
        span = QItemSelection(self.tiles.index(first), self.tiles.index(last))
        self.selectionModel().select(span, command)

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here, and do not jump to file names."""

    def _divider_height(self) -> int:
        advice, metrics = self.divider_words[1], self.fontMetrics()
        if not advice:
            return DIVIDER_HEIGHT
        room = QRect(0, 0, self.viewport().width() - 2 * self.grid_style.margin - 2, 0)
        wrapped = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, advice)
        return metrics.height() + wrapped.height() + 20

    def _nearest(self, point: QPoint) -> int:
        return self.places.nearest(point.x(), point.y() + self.verticalOffset())

    def _lay_out_in_place(self) -> None:
        """Keep the same pictures in view when the tiles change size."""
        before, first = self.places, self.visible_tiles().start
        offset = self.verticalOffset()
        self.doItemsLayout()
        if offset and self.places.count:
            shift = self.places.corner(first)[1] - before.corner(first)[1]
            self.verticalScrollBar().setValue(offset + shift)

    def _report_near_end(self) -> None:
        bar = self.verticalScrollBar()
        if bar.maximum() - bar.value() < _SCREENS_AHEAD * bar.pageStep():
            self.neared_end.emit()
