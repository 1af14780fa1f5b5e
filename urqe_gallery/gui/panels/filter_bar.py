"""The filters that combine with any search, and the picked colour."""

from dataclasses import astuple
from datetime import date, timedelta
from pathlib import Path

from PySide6.QtCore import QDate, Qt
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QColorDialog, QComboBox, QDateEdit

from urqe_gallery.api import Filters
from urqe_gallery.gui.context import Context
from urqe_gallery.gui.dialogs.files import choose_folder
from urqe_gallery.gui.dialogs.sheet import Sheet
from urqe_gallery.gui.look.glyphs import ICON_SIDE, icon
from urqe_gallery.gui.look.wording import name_of
from urqe_gallery.gui.widgets.basics import (
    add_parts,
    button,
    check_box,
    combo_box,
    label,
    row,
    styled,
)
from urqe_gallery.gui.widgets.flow import Flow

_SHAPES = {None: "Any shape", "landscape": "Landscape", "portrait": "Portrait", "square": "Square"}
_RATINGS = ["Any rating", *("★" * stars + " or more" for stars in range(1, 5)), "★" * 5]
_WIDEST_CHOICE = 210
_Span = tuple[date | None, date | None]


class FilterBar(Flow):
    def __init__(self, context: Context) -> None:
        super().__init__(spacing=8)
        self._context = context
        search = self._search = context.search
        self._folders: list[Path | None] = []
        self._spans: list[_Span] = []
        self._shown: object = None
        self.folder, self.dates = combo_box("Folder"), combo_box("Date")
        self.shape = combo_box("Shape", _SHAPES.values())
        self.rating = combo_box("Rating", _RATINGS)
        for choice in (self.folder, self.dates):
            choice.setMaximumWidth(_WIDEST_CHOICE)
            choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.folder.activated.connect(self._set_folder)
        self.dates.activated.connect(self._set_dates)
        self.shape.activated.connect(lambda at: search.set_filters(orientation=list(_SHAPES)[at]))
        self.rating.activated.connect(lambda stars: search.set_filters(min_rating=stars))
        self.untagged = check_box("Untagged", act=lambda is_on: search.set_filters(untagged=is_on))
        self._colour = button("Colour…", self.pick_colour, glyph="colour")
        self._clear = button("Clear filters", self.clear, "link")
        choices = (self.folder, self.dates, self.shape, self.rating)
        self.fill([*choices, self._colour, self.untagged, self._clear])
        self.setFocusProxy(self.folder)
        search.changed.connect(self._follow)
        context.overview.status_changed.connect(self._follow)
        self._follow()

    @property
    def active(self) -> int:
        """How many filters are on. The two dates are one."""
        query = self._search.query
        folder, since, until, *others = astuple(query.filters)
        return sum(map(bool, (folder, since or until, *others, query.colour)))

    def clear(self) -> None:
        self._search.set_options(filters=Filters(), colour=None)

    def pick_colour(self) -> None:
        def picked(colour: QColor) -> None:
            self._search.set_options(colour=(colour.red(), colour.green(), colour.blue()))

        dialog = QColorDialog(QColor(*self._search.query.colour or (230, 120, 40)), self.window())
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Search by a colour")
        dialog.colorSelected.connect(picked)
        dialog.open()

    def _set_folder(self, place: int) -> None:
        if place < len(self._folders):
            self._search.set_filters(folder=self._folders[place])
            return
        self._follow(force=True)
        start = self._search.query.filters.folder or self._folders[-1]
        title = "Show only this folder"
        choose_folder(
            self._context, title, lambda path: self._search.set_filters(folder=path), start
        )

    def _set_dates(self, place: int) -> None:
        if place < len(self._spans):
            self._search.set_filters(since=self._spans[place][0], until=self._spans[place][1])
        else:
            self._follow(force=True)
            self._ask_dates()

    def _ask_dates(self) -> None:
        def apply() -> None:
            days = (date(day.year(), day.month(), day.day()) for day in map(QDateEdit.date, edits))
            since, until = sorted(days)
            self._search.set_filters(since=since, until=until)

        filters, today = self._search.query.filters, date.today()
        days = {"From": filters.since or date(today.year, 1, 1), "To": filters.until or today}
        edits, line = [], row()
        for name, day in days.items():
            edit = QDateEdit(QDate(day.year, day.month, day.day))
            edit.setCalendarPopup(True)
            edit.setDisplayFormat("yyyy-MM-dd")
            edits.append(styled(edit, "", name))
            add_parts(line, label(name), (edit, 1))
        Sheet(self.window(), "Pictures taken between").ask("Apply", apply, line, focus=edits[0])

    def _follow(self, force: bool = False) -> None:
        query, status = self._search.query, self._context.overview.status
        filters = query.filters
        held = [folder.path for folder in status.folders] if status else []
        if (filters, query.colour, held) == self._shown and not force:
            return
        self._shown = (filters, query.colour, held)
        self._folders = list(dict.fromkeys([None, *held, filters.folder]))
        names = [name_of(folder) if folder else "All folders" for folder in self._folders]
        _offer(self.folder, [*names, "A subfolder…"], self._folders.index(filters.folder))
        span = (filters.since, filters.until)
        spans = _usual_spans()
        spans.setdefault(span, f"{filters.since} to {filters.until or 'today'}")
        self._spans = list(spans)
        _offer(self.dates, [*spans.values(), "Between…"], self._spans.index(span))
        self.shape.setCurrentIndex(list(_SHAPES).index(filters.orientation))
        self.rating.setCurrentIndex(filters.min_rating)
        self.untagged.setChecked(filters.untagged)
        self._colour.setIcon(_swatch(QColor(*query.colour)) if query.colour else icon("colour"))
        self._clear.setEnabled(bool(self.active))
        self.arrange()


def _usual_spans() -> dict[_Span, str]:
    today = date.today()
    last_year = today.year - 1
    return {
        (None, None): "Any date",
        (today - timedelta(30), None): "Last 30 days",
        (date(today.year, 1, 1), None): "This year",
        (date(last_year, 1, 1), date(last_year, 12, 31)): "Last year",
    }


def _offer(choice: QComboBox, titles: list[str], current: int) -> None:
    choice.clear()
    choice.addItems(titles)
    choice.setCurrentIndex(current)


def _swatch(colour: QColor) -> QIcon:
    swatch = QPixmap(ICON_SIDE, ICON_SIDE)
    swatch.fill(colour)
    return QIcon(swatch)
