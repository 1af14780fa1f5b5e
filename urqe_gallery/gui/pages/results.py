"""The results of the live search."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent

from urqe_gallery.api import Filters, Page
from urqe_gallery.gui.commands import folders, pictures
from urqe_gallery.gui.context import Context
from urqe_gallery.gui.grid.picture_grid import PictureGrid
from urqe_gallery.gui.grid.tile_view import LESS_LIKELY
from urqe_gallery.gui.look.painting import GridStyle
from urqe_gallery.gui.pages.ranked import RankedPage
from urqe_gallery.gui.panels.search_bar import QUESTIONS
from urqe_gallery.gui.state.driver import Answer
from urqe_gallery.gui.state.feed import Pace
from urqe_gallery.gui.state.messages import Offers
from urqe_gallery.gui.widgets.basics import ElidedLabel, column, framed, label, row

_STYLE = GridStyle("results", ("like", "dislike", "why", "stack"))
_QUESTION_STYLE = GridStyle("questions", ("like", "dislike"), margin=8)
# While pictures are being read, a search with fewer results than this keeps taking in new ones.
_SPARSE = 60


class ResultsPage(RankedPage):
    def __init__(self, context: Context) -> None:
        space, search = context.space, context.search
        super().__init__(space, "Results", _STYLE, search.question)
        self._context = context
        self._stacks = space.preferences.stacks
        self.questions = PictureGrid(space, "Questions", _QUESTION_STYLE, 1, columns=QUESTIONS)
        self.questions.setProperty("kind", "tray")
        self.questions.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        advice = ElidedLabel("Like any that come close, and dislike the others.", "muted")
        heading = row(label("Which are nearer?", "heading"), advice, None, margins=(6, 0, 0, 0))
        strip = column(heading, self.questions, spacing=0, margins=(4, 8, 4, 3))
        self._strip = framed(strip, "bar")
        self._strip.hide()
        self.lay_out(self.grid, self._strip)
        for grid in (self.grid, self.questions):
            grid.marked.connect(search.mark)
        self.grid.why_requested.connect(partial(pictures.explain, context))
        self.questions.touched.connect(self.feed.touch)
        self.presented.connect(self._show_questions)
        search.changed.connect(self._follow_marks)
        search.outdated.connect(self.feed.refresh)
        space.changed.connect(lambda: self.feed.refresh(Pace.IN_PLACE))
        space.preferences_changed.connect(self._follow_stacking)
        context.indexer.progressed.connect(self._glimpse)
        context.indexer.scanned.connect(lambda: self.feed.refresh(Pace.IDLE))
        context.overview.status_changed.connect(self.explain_emptiness)
        space.jobs.ticked.connect(self.explain_emptiness)

    def word_divider(self, page: Page) -> tuple[str, str]:
        search, status = self._context.search, self._context.overview.status
        if page.likely != 0:
            return LESS_LIKELY, ""
        if search.query.liked or search.query.theme or search.query.colour:
            return "These come closest so far. Each mark sharpens the search", ""
        advice = "Like the pictures you mean, and these words will find them next time."
        if status and status.model is None:
            advice += " To search by what pictures show, choose “Search by meaning” below."
        elif status and status.pending:
            advice += " Some pictures are still being read for meaning."
        return "Nothing like that here", advice

    def explain_emptiness(self) -> None:
        context, search = self._context, self._context.search
        status, explain = context.overview.status, self.empty.explain
        add: Offers = {"Add a folder…": partial(folders.ask_add, context)}
        if status is None or (context.indexer.is_scanning and not search.query.has_evidence):
            explain("picture", "Looking for pictures", "They appear here as they are read.")
        elif not status.folders:
            text = "Add a folder, or drop one here. Your files are never moved or changed."
            explain("folder", "No pictures yet", text, add)
        elif not status.pictures:
            text = "Your folders hold no pictures that can be read. Add another."
            skipped: Offers = {"Skipped files": partial(folders.show_skipped, context)}
            explain("folder", "No pictures found", text, add | skipped if status.skipped else add)
        elif search.query.filters != Filters():
            clear: Offers = {"Clear filters": partial(search.set_options, filters=Filters())}
            text = "Loosen one, or clear them."
            explain("filter", "No picture passes these filters", text, clear)
        else:
            text = "Every picture is marked or excluded in this search."
            explain("check", "Nothing left to suggest", text, {"New search": search.begin})

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.questions.setFixedHeight(self.questions.line_height_at(self.width() - 8))

    def _show_questions(self, answer: Answer) -> None:
        was_shown, had_focus = self._strip.isVisible(), self.questions.hasFocus()
        if [each.path for each in answer.questions] != self.questions.paths:
            self.questions.show_ranking(answer.questions, None, is_asked=not was_shown)
        self._strip.setVisible(bool(answer.questions))
        if answer.questions and not was_shown:
            self.questions.setFocus(Qt.FocusReason.ShortcutFocusReason)
        elif had_focus and not answer.questions:
            self.grid.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _follow_marks(self) -> None:
        for grid in (self.grid, self.questions):
            grid.set_marks(self._context.search.query.marks)

    def _follow_stacking(self) -> None:
        if self._stacks != self._preferences.stacks:
            self._stacks = self._preferences.stacks
            self.feed.hurry()

    def _glimpse(self) -> None:
        if not self._context.search.query.has_evidence or self.grid.places.count < _SPARSE:
            self.feed.glimpse()
