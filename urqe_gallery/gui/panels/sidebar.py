"""Where to go, and what the library holds: folders, keywords and past searches."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from urqe_gallery.api import Folder, PastSearch
from urqe_gallery.gui.commands import folders, history, keywords, pictures
from urqe_gallery.gui.context import Context
from urqe_gallery.gui.look.glyphs import icon
from urqe_gallery.gui.look.wording import keyword_title, name_of
from urqe_gallery.gui.panels.side_list import Row, SideList, search_row
from urqe_gallery.gui.widgets.basics import Button, button, column, framed, label, row, styled
from urqe_gallery.paths import printable
from urqe_gallery.spelling import LEVEL, key_of, leaf_of

_VISIBLE_FOLDERS = 4
_VISIBLE_SEARCHES = 5
# A shorter list is quicker to read than to filter.
_FILTERED_FROM = 12
# Filling the list with more than this would hold the window up; the filter finds the rest.
_LISTED_KEYWORDS = 1_500
_NARROWEST = 180
# A stretch factor so large that the empty room after a list grows only once the list cannot.
_NEARLY_ALL = 1_000


class Section(QWidget):
    """A heading that folds its list away, and a sentence while the list is empty."""

    def __init__(
        self, listing: SideList[Any], when_empty: str, most_rows: int | None, *extras: QWidget
    ) -> None:
        super().__init__()
        self._listing = listing
        self._most_rows = most_rows
        self._empty = label(when_empty, "muted", wrap=True)
        self._empty.setContentsMargins(9, 0, 4, 0)
        self._empty.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.body = column(listing, self._empty, spacing=4)
        self._content = framed(self.body)
        self._heading = button(listing.accessibleName(), self._fold, "section", "down")
        head = row((self._heading, 1), *extras, spacing=0)
        self.setLayout(column(head, (self._content, _NEARLY_ALL), None, spacing=0))
        self._fit()

    def set_rows(self, rows: list[Row[Any]]) -> None:
        self._listing.set_rows(rows)
        self._fit()

    def _fold(self) -> None:
        is_opening = self._content.isHidden()
        self._content.setVisible(is_opening)
        self._heading.setIcon(icon("down" if is_opening else "right"))
        self._fit()

    def _fit(self) -> None:
        listing, count = self._listing, len(self._listing.rows)
        listing.setVisible(bool(count))
        self._empty.setVisible(not count)
        line = listing.sizeHintForRow(0) if count else 0
        listing.setMinimumHeight(min(count, 2) * line + 2)
        if self._most_rows:
            listing.setMaximumHeight(min(count, self._most_rows) * line + 2)


class Sidebar(QFrame):
    """`places` holds the button that leads to each page."""

    def __init__(self, context: Context, places: Mapping[QWidget, Button]) -> None:
        super().__init__()
        self._context = context
        self._overview = context.overview
        self._places = places
        for place in places.values():
            place.setCheckable(True)
        self.folders, self.keywords, self.searches = _lists(context)
        self.filter = QLineEdit(placeholderText="Filter keywords", clearButtonEnabled=True)
        self.filter.textChanged.connect(self._show_keywords)
        self.filter.hide()
        add = button("", partial(folders.ask_add, context), "icon", "plus", "Add a folder")
        self._folders = Section(self.folders, "None yet.", _VISIBLE_FOLDERS, add)
        self._keywords = Section(self.keywords, "Select pictures and press T.", None)
        self._keywords.body.insertWidget(0, styled(self.filter, "", "Filter keywords"))
        self._searches = Section(self.searches, "None yet.", _VISIBLE_SEARCHES)
        sections = (self._folders, self._searches, (self._keywords, _NEARLY_ALL))
        pages = column(*places.values(), spacing=1)
        self.setLayout(column(pages, *sections, None, margins=(8, 8, 8, 8)))
        self.setMinimumWidth(_NARROWEST)
        self.setFocusProxy(next(iter(places.values())))
        self._overview.status_changed.connect(self._show_folders)
        self._overview.keywords_changed.connect(self._show_keywords)
        self._overview.searches_changed.connect(self._show_searches)
        context.search.changed.connect(self._follow_folder_filter)

    def show_place(self, shown: QWidget) -> None:
        for page, place in self._places.items():
            place.setChecked(page is shown)

    def _show_folders(self) -> None:
        status = self._overview.status
        self._folders.set_rows([_folder_row(each) for each in status.folders] if status else [])

    def _follow_folder_filter(self) -> None:
        if self._context.search.query.filters.folder is None:
            self.folders.clearSelection()

    def _show_keywords(self) -> None:
        every, typed = self._overview.keywords, key_of(self.filter.text().strip())
        self.filter.setVisible(len(every) >= _FILTERED_FROM or bool(typed))
        found = [each for each in every if typed in key_of(each.name)][:_LISTED_KEYWORDS]
        rows = [
            Row(
                each.name,
                keyword_title(each.name) if typed else leaf_of(each.name),
                f"{each.count:,}",
                keyword_title(each.name),
                depth=0 if typed else each.name.count(LEVEL),
            )
            for each in found
        ]
        self._keywords.set_rows(rows)

    def _show_searches(self) -> None:
        self._searches.set_rows([search_row(each) for each in self._overview.searches])


def _lists(context: Context) -> tuple[SideList[Path], SideList[str], SideList[PastSearch]]:
    search, space = context.search, context.space

    def toggle_folder(folder: Path) -> None:
        search.set_filters(folder=None if search.query.filters.folder == folder else folder)

    on_folder: dict[str, Callable[[Path], object]] = {
        "Show Only This Folder": toggle_folder,
        "Show in File Manager": lambda folder: pictures.reveal(context, [folder]),
        "Locate…": partial(folders.ask_relocate, context),
        "Remove…": partial(folders.ask_remove, context),
    }
    on_keyword: dict[str, Callable[[str], object]] = {
        "Search for It": lambda name: search.set_keyword(name, True),
        "Exclude It": lambda name: search.set_keyword(name, False),
        "Find More for This Keyword": space.review_requested.emit,
        "What It Has Learned": space.network_requested.emit,
        "Rename…": partial(keywords.ask_rename, context),
        "Merge Into…": partial(keywords.ask_merge, context),
        "Delete": partial(keywords.delete, context),
    }
    return (
        SideList("Folders", on_folder),
        SideList("Keywords", on_keyword),
        SideList("Past searches", history.search_commands(context)),
    )


def _folder_row(folder: Folder) -> Row[Path]:
    title = "Samples" if folder.is_sample else name_of(folder.path)
    detail, glyph = (f"{folder.pictures:,}", "folder") if folder.online else ("offline", "offline")
    return Row(folder.path, title, detail, printable(folder.path), glyph)
