"""A page of ranked pictures that rearranges itself, but never while the user is working in it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from urqe_gallery.api import Page
from urqe_gallery.gui.grid.picture_grid import PictureGrid
from urqe_gallery.gui.look.painting import GridStyle
from urqe_gallery.gui.pages.page import CanvasPage
from urqe_gallery.gui.state.driver import Answer
from urqe_gallery.gui.state.feed import Feed, Pace, Question
from urqe_gallery.gui.state.workspace import Workspace


class RankedPage(CanvasPage):
    """Subclasses call `lay_out`, and word the divider and the empty state."""

    presented = Signal(object)
    """An `Answer` is now on screen."""

    def __init__(self, space: Workspace, name: str, style: GridStyle, question: Question) -> None:
        super().__init__()
        self._preferences = space.preferences
        self.grid = PictureGrid(space, name, style, space.preferences.tile_width)
        self.feed = Feed(space, question, self._must_wait)
        self.feed.shown.connect(self._show)
        self.feed.extended.connect(self.grid.tiles.extend)
        self.grid.touched.connect(self.feed.touch)
        # Queued, because the grid also nears its end while it is being laid out.
        self.grid.neared_end.connect(self.feed.extend, Qt.ConnectionType.QueuedConnection)
        space.preferences_changed.connect(self._follow_preferences)
        self._follow_preferences()

    def word_divider(self, page: Page) -> tuple[str, str]:
        raise NotImplementedError

    def explain_emptiness(self) -> None:
        raise NotImplementedError

    def _must_wait(self, pace: Pace) -> bool:
        grid = self.grid
        is_held = QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton
        is_covered = QApplication.activePopupWidget() or QApplication.activeModalWidget()
        if is_held or is_covered or not self.isVisible():
            return True
        if pace is Pace.IN_PLACE:
            return False
        is_gathering = sum(path not in grid.tiles.marks for path in grid.chosen()) > 1
        return is_gathering or (pace is Pace.IDLE and grid.verticalOffset() > 0)

    def _show(self, answer: Answer, pace: Pace) -> None:
        page = answer.page
        self.grid.divider_words = self.word_divider(page)
        if pace < Pace.PAUSE:
            self.grid.show_in_place(page.matches, page.likely)
        else:
            self.grid.show_ranking(page.matches, page.likely, is_asked=pace is Pace.NOW)
        if not page.matches:
            self.explain_emptiness()
        self.put_in_middle(self.grid if page.matches else self.empty)
        self.presented.emit(answer)

    def _follow_preferences(self) -> None:
        self.grid.is_whole = self._preferences.whole_pictures
        self.grid.set_tile_width(self._preferences.tile_width)
