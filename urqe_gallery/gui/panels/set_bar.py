"""The line above the pictures: which these are, how many, and the ways on from here."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QFrame

from urqe_gallery.api import Order, Page
from urqe_gallery.gui.commands import albums, handover
from urqe_gallery.gui.context import Context
from urqe_gallery.gui.grid.picture_grid import PictureGrid
from urqe_gallery.gui.look.wording import month_title, name_of, set_title
from urqe_gallery.gui.state.driver import Answer
from urqe_gallery.gui.state.feed import Feed, Pace
from urqe_gallery.gui.widgets.basics import Button, ElidedLabel, button, combo_box, row
from urqe_gallery.wording import counted

ORDERS: dict[Order, str] = {
    "newest": "Newest first",
    "oldest": "Oldest first",
    "name": "By name",
    "rating": "By rating",
    "album": "Album order",
}
# The buttons give up their words, the last first, to leave the title and the count this much.
_TITLE_ROOM = 230
_NARROW = 520


class SetBar(QFrame):
    """Its height never changes, so the grid below stays put."""

    def __init__(self, context: Context, grid: PictureGrid, feed: Feed) -> None:
        super().__init__()
        self._context, self._grid, self._feed = context, grid, feed
        search = self._search = context.search
        self._answer = Answer(Page([], None, 0))
        self.title, self.count = ElidedLabel(kind="heading"), ElidedLabel(kind="muted")
        self._order = combo_box("Order", ORDERS.values())
        self._order.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._order.activated.connect(lambda at: search.set_order(list(ORDERS)[at]))
        self._back = button("Back", search.go_back, "quiet", "back", "Back to where you were (Esc)")
        hint = "Show the best matches for your marks (R)"
        self._best = button("Best matches", feed.hurry, "primary", hint=hint)
        hint = "Run the open search inside these pictures"
        self._here = button("Search here", search.search_here, "link", "search", hint)
        self._widen = button("Whole library", search.widen, "link", "close", "The whole library")
        self._deliver = button(
            "Hand over…", self.hand_over, "quiet", "copy", "Copy or reduce all of these"
        )
        hint = "Suggest pictures that belong in this album (M)"
        self._more = button("More like these", self.show_more, "quiet", "meaning", hint)
        self._tools = [self._best, self._deliver, self._more, self._here, self._widen]
        self._words = {each: each.accessibleName() for each in (*self._tools, self._back)}
        self.setLayout(
            row(
                self._back,
                self.title,
                (self.count, 1),
                *self._tools,
                self._order,
                spacing=6,
                margins=(12, 6, 12, 0),
            )
        )
        self.setFixedHeight(self._order.sizeHint().height() + 8)
        grid.scrubber.valueChanged.connect(self._follow_scrolling)
        feed.pace_changed.connect(self._follow_scrolling)
        self.describe(self._answer)

    def describe(self, answer: Answer) -> None:
        self._answer = answer
        detour, listing = answer.detour, answer.listing
        typed = [each.label for each in answer.understood if each.is_condition]
        name = " · ".join(filter(None, [set_title(answer.filters), *typed]))
        if detour and detour.kind == "around" and detour.path:
            self.title.setText(f"Taken around {name_of(detour.path)}")
        elif listing is not None:
            self.title.setText(name or "Whole library")
        elif detour and detour.kind == "more":
            self.title.setText(f"More for “{detour.filters.album}”")
        elif detour:
            self.title.setText("Liked in this search")
        else:
            query = self._search.query
            theme = query.theme.name if query.theme and query.theme.members else ""
            name = " · ".join(filter(None, [theme and f"Theme “{theme}”", name]))
            verb = "Rediscovering" if query.rediscover else "Searching"
            self.title.setText(f"{verb}: {name}" if name else f"{verb} the whole library")
        is_part, is_liked = answer.is_part, bool(detour and detour.kind == "liked")
        self._back.setVisible(detour is not None)
        self._here.setVisible(detour is not None and detour.kind == "set")
        self._widen.setVisible(is_part)
        self._deliver.setVisible(bool(answer.tiles) and (is_part if listing else is_liked))
        self._more.setVisible(bool(listing and answer.filters.album))
        self._order.clear()
        self._order.addItems(list(ORDERS.values())[: None if answer.filters.album else -1])
        self._order.setVisible(bool(listing))
        if listing is not None:
            self._order.setCurrentIndex(list(ORDERS).index(listing.pictures.order))
        self._follow_scrolling()
        self._fit()

    def show_more(self) -> None:
        if name := self._search.filters.album or self._context.space.preferences.latest_album:
            albums.show_more(self._context, name)
        else:
            self._context.space.say("Open an album first.")

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._follow_scrolling()
        self._fit()

    def _follow_scrolling(self) -> None:
        answer, scrubber, is_deep = self._answer, self._grid.scrubber, self._grid.verticalOffset()
        kind = answer.detour.kind if answer.detour else ""
        total = answer.page.total
        count = counted(total) if self.width() > _NARROW else f"{total:,}"
        notes = {"more": ["A adds a picture to it"], "around": []}.get(kind, [count])
        if scrubber.months and is_deep:
            notes.append(month_title(scrubber.months[scrubber.month_at(is_deep)][1]))
        self.count.setText(" · ".join(notes))
        is_behind = answer.listing is None or self._feed.pace is Pace.PAUSE
        is_searching = bool(self._search.query.marks) and not self._search.detour
        if bool(is_deep and is_behind and is_searching) == self._best.isHidden():
            self._best.setVisible(self._best.isHidden())
            self._fit()

    def _fit(self) -> None:
        shown: list[Button] = [each for each in (self._back, *self._tools) if not each.isHidden()]
        room = (
            self.width() - _TITLE_ROOM - self._order.sizeHint().width() * bool(self._answer.listing)
        )
        for each in shown:
            each.set_title(self._words[each])
        for each in reversed(shown):
            if not each.icon().isNull() and sum(tool.sizeHint().width() for tool in shown) > room:
                each.setText("")

    def hand_over(self) -> None:
        """All of the set on screen, in its order."""
        listing, liked = self._answer.listing, self._search.liked_in_library
        paths, name = (liked, "") if listing is None else (listing.pictures, self.title.text())
        handover.hand_over(self._context, paths, name)
