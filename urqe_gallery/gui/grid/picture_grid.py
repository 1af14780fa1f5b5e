"""Pictures to browse, mark, select and drag away."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import (
    QAccessible,
    QDrag,
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QAbstractItemView, QApplication, QToolTip

from urqe_gallery.api import DISLIKE, LIKE, Match
from urqe_gallery.gui.grid.bands import draw_band
from urqe_gallery.gui.grid.bookmark import Bookmark
from urqe_gallery.gui.grid.fade import Fade
from urqe_gallery.gui.grid.selection import Selection
from urqe_gallery.gui.grid.tile_view import TileView
from urqe_gallery.gui.look import painting
from urqe_gallery.gui.look.captions import draw_captions
from urqe_gallery.gui.look.painting import Control, GridStyle, TileState
from urqe_gallery.gui.look.wording import caption_notes, tip
from urqe_gallery.gui.state.listing import Days, Listing
from urqe_gallery.gui.state.workspace import Workspace
from urqe_gallery.gui.system.desktop import as_mime
from urqe_gallery.gui.widgets.basics import ENTER_KEYS, styled
from urqe_gallery.gui.widgets.focus import holds_focus

_DRAGGED_WIDTH = 96
_Reason = Qt.FocusReason
_PASSING_FOCUS = (
    _Reason.MouseFocusReason,
    _Reason.PopupFocusReason,
    _Reason.ActiveWindowFocusReason,
)


class PictureGrid(TileView):
    marked = Signal(object, object)
    """Paths, and their new value or None."""

    opened = Signal()
    why_requested = Signal(object)
    touched = Signal()
    """The user has moved the pointer, clicked, scrolled or pressed a key in the grid."""

    filled = Signal()
    """Every tile in view has been painted with its picture."""

    def __init__(self, space: Workspace, name: str, style: GridStyle, width: int) -> None:
        super().__init__(style, width)
        self.is_whole = False
        self.fade = Fade(self.viewport())
        self.selection = Selection(self, space.lanes.lookups)
        self._thumbnails, self._captions = space.thumbnails, space.captions
        self._pointer: QPoint | None = None
        self._grasped: QPoint | None = None
        self._is_sweeping = False
        self._marks_by_key = False
        self._aimed_by_pointer: Path | None = None
        styled(self, "tray" if "remove" in style.controls else "grid", name)
        self.setMouseTracking(True)
        self.setDragDropMode(QAbstractItemView.DragDropMode.DragOnly)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.scrubber.actionTriggered.connect(self.touched)
        space.thumbnails.arrived.connect(self._repaint)
        space.captions.arrived.connect(self._repaint_captions)

    @property
    def paths(self) -> list[Path]:
        return [tile.path for tile in self.tiles.tiles]

    def set_marks(self, marks: Mapping[Path, float]) -> None:
        before, self.tiles.marks = self.currentIndex().data(), marks
        self.viewport().update()
        if self.currentIndex().data() != before:
            self.tell_screen_reader(QAccessible.Event.NameChanged)

    def show_from_top(self, matches: Sequence[Match], likely: int | None) -> None:
        """Show what the user has asked for."""
        self._begin_change(is_asked=True)
        self.tiles.replace(matches, likely, keep_open=False)
        self.scrubber.setValue(0)
        if matches and holds_focus(self):
            self.go_to(0)

    def show_reranked(self, matches: Sequence[Match], likely: int | None) -> None:
        """After marks. The picture that the next key would mark stays under the cursor."""
        self._begin_change(is_asked=False)
        Bookmark(self).rerank(matches, likely, self._marks_by_key)

    def show_in_place(
        self, matches: Sequence[Match], likely: int | None, bookmark: Bookmark | None = None
    ) -> None:
        """Keep the scroll position, the selection and the cursor, or go back to a bookmark's."""
        is_ranking = self.tiles.listing is None and not isinstance(matches, Listing)
        if (
            is_ranking
            and self.paths[: len(matches)] != [each.path for each in matches][: self.places.count]
        ):
            self._begin_change(is_asked=False)
        was_all, bookmark = self.selection.is_all and not bookmark, bookmark or Bookmark(self)
        self.tiles.replace(matches, likely, keep_open=True)
        bookmark.restore()
        if was_all:
            self.selectAll()

    def selectAll(self) -> None:
        self.selection.take_all()

    def run_on_chosen(self, act: Callable[[list[Path]], object], moves_on: bool) -> None:
        """For a key that is tapped in a run. One tile is then just the picture that it shows."""
        spans = self.selected_spans()
        if sum(map(len, spans)) != 1 or self.selection.is_all:
            self.selection.gather(act)
            return
        act([self.tiles.tiles[spans[0].start].path])
        if moves_on and spans[0].stop < self.places.count:
            self.go_to(spans[0].stop)

    def mark_chosen(self, value: float | None) -> None:
        self._marks_by_key = sum(map(len, self.selected_spans())) == 1
        is_run = value is not None and "like" in self.grid_style.controls
        self.run_on_chosen(lambda paths: self.marked.emit(paths, value), is_run)

    def toggle_stack(self) -> None:
        if self.currentIndex().isValid():
            self.tiles.toggle_stack(self.currentIndex().row())

    # Events

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            is_filled = self._paint_tiles(painter)
            for band in self.visible_bands():
                draw_band(painter, self.band_area(band), self.bands[band])
            self.fade.draw(painter)
        if is_filled:
            self.filled.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        before, self._pointer = self._hit(self._pointer), event.position().toPoint()
        self.touched.emit()
        if self._hit(self._pointer) != before:
            self.viewport().update()
        # Not left to Qt, which would first ask every selected tile whether it can be dragged.
        if self._grasped is not None and event.buttons() & Qt.MouseButton.LeftButton:
            if (self._pointer - self._grasped).manhattanLength() > QApplication.startDragDistance():
                self._drag(self._grasped)
        elif event.buttons() and self._is_sweeping:
            super().mouseMoveEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.touched.emit()
        point, is_left = event.position().toPoint(), event.button() == Qt.MouseButton.LeftButton
        (tile, control), days = self._hit(point), self._days_at(point)
        self._grasped = point if tile >= 0 and is_left else None
        self._is_sweeping = tile < 0 and not days
        if days and is_left:
            self.go_to(days.start)
            self.select(range(days.start, days.start + days.size))
        elif not (control and is_left):
            # Scrolling a half-hidden tile into view would move it from under a double click.
            self.setAutoScroll(False)
            super().mousePressEvent(event)
            self.setAutoScroll(True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """A tile's buttons act only now, since a drag may well begin on one."""
        (tile, control), self._grasped = self._hit(self._grasped), None
        point = event.position().toPoint()
        if control:
            self._press(tile, control)
        elif self._is_sweeping or not (self._hit(point)[1] or self._days_at(point)):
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
        elif event.key() == Qt.Key.Key_Escape and sum(map(len, self.selected_spans())) > 1:
            self.go_to(self.currentIndex().row())
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        is_led_here = event.reason() not in _PASSING_FOCUS
        if is_led_here and self.places.count and not self.selectionModel().hasSelection():
            self.go_to(max(self.currentIndex().row(), self.visible_tiles().start))
        self.tell_screen_reader(QAccessible.Event.Focus)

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
        drag.setMimeData(as_mime(self.selection.paths()))
        face = self.viewport().grab(self.visualRect(self.currentIndex()))
        drag.setPixmap(face.scaledToWidth(round(_DRAGGED_WIDTH * face.devicePixelRatio())))
        TileView.dragged = self
        drag.exec(Qt.DropAction.CopyAction)
        TileView.dragged = None

    def _drag(self, grasped: QPoint) -> None:
        (tile, _), self._grasped = self._hit(grasped), None
        if not any(tile in span for span in self.selected_spans()):
            self.go_to(tile)
        self.startDrag(Qt.DropAction.CopyAction)

    def _paint_tiles(self, painter: QPainter) -> bool:
        model, style = self.tiles, self.grid_style
        hovered, control = self._hit(self._pointer)
        current = self.currentIndex().row() if self.hasFocus() else -1
        spans, visible = self.selected_spans(), self.visible_tiles()
        is_filled, painted = bool(visible), []
        # Backwards, because the thumbnail asked for last is decoded first.
        for row in reversed(visible):
            tile, area = model.tiles[row], self.area_of(row)
            painted.append((area, tile))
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
        if self.has_captions:
            draw_captions(painter, [(a, t, self._captions.get(t.path)) for a, t in painted])
        return is_filled

    def _days_at(self, point: QPoint) -> Days | None:
        hit = (self.bands[at] for at in self.visible_bands() if self.band_area(at).contains(point))
        return next((band for band in hit if isinstance(band, Days)), None)

    def _hit(self, point: QPoint | None) -> tuple[int, Control | None]:
        tile = -1 if point is None else self.indexAt(point).row()
        if tile < 0 or point is None:
            return -1, None
        areas = painting.control_areas(self.grid_style, self.tiles.tiles[tile], self.area_of(tile))
        return tile, next((name for name, area in areas.items() if area.contains(point)), None)

    def _hint(self, tile: int, control: Control | None) -> str:
        if control is None:
            caption = self._captions.get(self.tiles.tiles[tile].path) if tile >= 0 else None
            return "\n".join(filter(None, [self.tiles.index(tile).data(), caption_notes(caption)]))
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
            self._marks_by_key = False
            if self.fade.is_running and self._aimed_by_pointer:
                path, self._aimed_by_pointer = self._aimed_by_pointer, None
            value = {"like": LIKE, "dislike": DISLIKE}.get(control)
            self.marked.emit([path], None if self.tiles.marks.get(path) == value else value)

    def _begin_change(self, is_asked: bool) -> None:
        """Fade over, and note what the user was aiming at: a mark during the fade is for that."""
        tile = -1 if is_asked else self._hit(self._pointer)[0]
        aimed = self.tiles.tiles[tile].path if tile >= 0 else None
        self._aimed_by_pointer = None if aimed in self.tiles.marks else aimed
        if self.places.count and self.isVisible() and "like" in self.grid_style.controls:
            self.fade.begin()

    def _repaint(self, use: str) -> None:
        if use == self.grid_style.use:
            self.viewport().update()

    def _repaint_captions(self) -> None:
        if self.has_captions:
            self.viewport().update()
