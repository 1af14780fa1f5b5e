"""Pictures to browse, mark, select and drag away."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QItemSelectionModel, QPoint, QRect, Qt, Signal
from PySide6.QtGui import (
    QDrag,
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QAbstractItemView, QToolTip

from urqe_gallery.api import DISLIKE, LIKE, Match
from urqe_gallery.gui.grid.fade import Fade
from urqe_gallery.gui.grid.tile_view import TileView
from urqe_gallery.gui.look import painting
from urqe_gallery.gui.look.painting import Control, GridStyle, TileState
from urqe_gallery.gui.look.wording import tip
from urqe_gallery.gui.state.workspace import Workspace
from urqe_gallery.gui.system.desktop import as_mime
from urqe_gallery.gui.widgets.basics import ENTER_KEYS, styled
from urqe_gallery.gui.widgets.focus import holds_focus

_DRAGGED_WIDTH = 96


class PictureGrid(TileView):
    marked = Signal(object, object)
    """Paths, and their new value or None."""

    opened = Signal()
    why_requested = Signal(object)
    touched = Signal()
    """The user has moved the pointer, clicked, scrolled or pressed a key in the grid."""

    filled = Signal()
    """Every tile in view has been painted with its picture."""

    def __init__(
        self, space: Workspace, name: str, style: GridStyle, width: int, columns: int | None = None
    ) -> None:
        super().__init__(style, width, columns)
        self.is_whole = False
        self.fade = Fade(self.viewport())
        self._thumbnails = space.thumbnails
        self._pointer: QPoint | None = None
        self._pressed_control = False
        self._aimed_by_key: Path | None = None
        self._aimed_by_pointer: Path | None = None
        styled(self, "tray" if "remove" in style.controls else "grid", name)
        self.setMouseTracking(True)
        self.setDragDropMode(QAbstractItemView.DragDropMode.DragOnly)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.verticalScrollBar().actionTriggered.connect(self.touched)
        self.selectionModel().currentChanged.connect(lambda: self.viewport().update())
        space.thumbnails.arrived.connect(self._repaint)

    @property
    def paths(self) -> list[Path]:
        return [tile.path for tile in self.tiles.tiles]

    def chosen(self) -> list[Path]:
        """The selected pictures. A closed stack stands for its top picture only."""
        return [self.tiles.tiles[tile].path for tile in self.selected_tiles()]

    def set_marks(self, marks: Mapping[Path, float]) -> None:
        self.tiles.marks = marks
        self.viewport().update()

    def show_ranking(self, matches: Sequence[Match], likely: int | None, is_asked: bool) -> None:
        """Show a new ranking from its top. `is_asked` is false if the user was not expecting it."""
        self._begin_change(is_asked)
        self.tiles.replace(matches, likely, keep_open=False)
        self.verticalScrollBar().setValue(0)
        if matches and holds_focus(self):
            self.go_to(0)

    def show_in_place(self, matches: Sequence[Match], likely: int | None) -> None:
        """Keep the scroll position, the selection and the cursor."""
        chosen, before, offset = set(self.chosen()), self.paths, self.verticalOffset()
        cursor = self.currentIndex().row()
        if before[: len(matches)] != [match.path for match in matches[: len(before)]]:
            self._begin_change(is_asked=False)
        self.tiles.replace(matches, likely, keep_open=True)
        paths = self.paths
        if cursor >= 0 and paths:
            kept = paths.index(before[cursor]) if before[cursor] in paths else None
            index = self.tiles.index(min(cursor, len(paths) - 1) if kept is None else kept)
            self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
            still = [tile for tile, path in enumerate(paths) if path in chosen]
            self.select(still or ([index.row()] if holds_focus(self) else []))
        elif paths and holds_focus(self):
            self.go_to(0)
        self.verticalScrollBar().setValue(offset)

    def mark_chosen(self, value: float | None) -> None:
        """Mark the selection. After one picture, move on, so that a key can be tapped in a run."""
        if self.fade.is_running and self._aimed_by_key:
            aimed, self._aimed_by_key = self._aimed_by_key, None
            self.marked.emit([aimed], value)
            return
        tiles = self.selected_tiles()
        if tiles:
            self.marked.emit(self.chosen(), value)
        is_run = len(tiles) == 1 and value is not None and "like" in self.grid_style.controls
        if is_run and tiles[0] + 1 < self.places.count:
            self.go_to(tiles[0] + 1)

    def toggle_stack(self) -> None:
        if self.currentIndex().isValid():
            self.tiles.toggle_stack(self.currentIndex().row())

    # Events

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            is_filled = self._paint_tiles(painter)
            if self.tiles.divider is not None:
                places = self.places
                top, width = places.divider_top - self.verticalOffset(), places.width
                band = QRect(places.margin, top, width - 2 * places.margin, places.divider_height)
                painting.draw_divider(painter, band, *self.divider_words)
            self.fade.draw(painter)
        if is_filled:
            self.filled.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        before, self._pointer = self._hit(self._pointer), event.position().toPoint()
        self.touched.emit()
        if self._hit(self._pointer) != before:
            self.viewport().update()
        if event.buttons() and not self._pressed_control:
            super().mouseMoveEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.touched.emit()
        tile, control = self._hit(event.position().toPoint())
        self._pressed_control = bool(control) and event.button() == Qt.MouseButton.LeftButton
        if control and self._pressed_control:
            self._press(tile, control)
        else:
            # Scrolling a half-hidden tile into view would move it from under a double click.
            self.setAutoScroll(False)
            super().mousePressEvent(event)
            self.setAutoScroll(True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._pressed_control:
            super().mouseReleaseEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        tile, control = self._hit(event.position().toPoint())
        if tile >= 0 and not control and event.button() == Qt.MouseButton.LeftButton:
            self.go_to(tile)
            self.opened.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.touched.emit()
        is_plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if is_plain and event.key() in (*ENTER_KEYS, Qt.Key.Key_Space):
            self.opened.emit()
        elif event.key() == Qt.Key.Key_Escape and len(self.selected_tiles()) > 1:
            self.go_to(self.currentIndex().row())
        else:
            self._aimed_by_key = None
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        by_keys = (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        is_by_key = event.reason() in (*by_keys, Qt.FocusReason.ShortcutFocusReason)
        if is_by_key and self.places.count and not self.selectionModel().hasSelection():
            self.go_to(max(self.currentIndex().row(), 0))

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._pointer = None
            self.viewport().update()
        elif event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tip(self._hint(*self._hit(event.pos()))), self)
            return True
        return super().viewportEvent(event)

    def startDrag(self, actions: Qt.DropAction) -> None:
        """Only ever a copy: another program must not move the originals."""
        drag = QDrag(self)
        drag.setMimeData(as_mime(self.chosen()))
        face = self.viewport().grab(self.visualRect(self.currentIndex()))
        drag.setPixmap(face.scaledToWidth(round(_DRAGGED_WIDTH * face.devicePixelRatio())))
        drag.exec(Qt.DropAction.CopyAction)

    def _paint_tiles(self, painter: QPainter) -> bool:
        model, style = self.tiles, self.grid_style
        hovered, control = self._hit(self._pointer)
        current = self.currentIndex().row() if self.hasFocus() else -1
        spans, visible = self.selected_spans(), self.visible_tiles()
        is_filled = bool(visible)
        # Backwards, because the thumbnail asked for last is decoded first.
        for row in reversed(visible):
            tile, area = model.tiles[row], self.area_of(row)
            is_filled &= painting.draw_thumbnail(
                painter, self._thumbnails, tile.path, style.use, area, self.is_whole
            )
            state = TileState(
                mark=model.marks.get(tile.path),
                stack_size=len(tile.stack) + 1,
                is_selected=any(row in span for span in spans),
                is_current=row == current,
                is_hovered=row == hovered,
                in_open_stack=tile.path in model.opened or tile.path in model.twins,
                hovered_control=control if row == hovered else None,
            )
            painting.draw_overlays(painter, style, tile, area, state)
        return is_filled

    def _hit(self, point: QPoint | None) -> tuple[int, Control | None]:
        tile = -1 if point is None else self.indexAt(point).row()
        if tile < 0 or point is None:
            return -1, None
        areas = painting.control_areas(self.grid_style, self.tiles.tiles[tile], self.area_of(tile))
        return tile, next((name for name, area in areas.items() if area.contains(point)), None)

    def _hint(self, tile: int, control: Control | None) -> str:
        if control is None:
            return self.tiles.index(tile).data() or ""
        raised = "Your past searches raised this. " if self.tiles.tiles[tile].is_learned else ""
        hints = {
            "like": self.grid_style.yes_hint,
            "dislike": self.grid_style.no_hint,
            "remove": self.grid_style.remove_hint,
            "why": f"{raised}Why this? (W)",
            "stack": "Show or hide the near-duplicates (S)",
        }
        return hints[control]

    def _press(self, tile: int, control: Control) -> None:
        path = self.tiles.tiles[tile].path
        if control == "stack":
            self.tiles.toggle_stack(tile)
        elif control == "why":
            self.go_to(tile)
            self.setFocus()
            self.why_requested.emit([path])
        else:
            if self.fade.is_running and self._aimed_by_pointer:
                path, self._aimed_by_pointer = self._aimed_by_pointer, None
            value = {"like": LIKE, "dislike": DISLIKE}.get(control)
            self.marked.emit([path], None if self.tiles.marks.get(path) == value else value)

    def _begin_change(self, is_asked: bool) -> None:
        """Fade over, and note what the user was aiming at: a mark during the fade is for that."""

        def unmarked(tile: int) -> Path | None:
            path = self.tiles.tiles[tile].path if tile >= 0 and not is_asked else None
            return None if path in self.tiles.marks else path

        selected = self.selected_tiles()
        self._aimed_by_key = unmarked(selected[0] if len(selected) == 1 else -1)
        self._aimed_by_pointer = unmarked(self._hit(self._pointer)[0])
        if self.places.count and self.isVisible() and "like" in self.grid_style.controls:
            self.fade.begin()

    def _repaint(self, use: str) -> None:
        if use == self.grid_style.use:
            self.viewport().update()
