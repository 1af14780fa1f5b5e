"""The pictures marked in this search, and what to do with the liked ones."""

from functools import partial

from PySide6.QtWidgets import QFrame

from urqe_gallery.api import Match
from urqe_gallery.gui.commands import pictures
from urqe_gallery.gui.context import Context, PictureCommand
from urqe_gallery.gui.grid.picture_grid import PictureGrid
from urqe_gallery.gui.look.painting import GridStyle
from urqe_gallery.gui.widgets.basics import button, check_box, column, label, row

_STYLE = GridStyle("tray", ("remove",), gap=6, margin=4)
_TILE_WIDTH = 64
_NARROWEST = 214
_EMPTY = (
    "Like what fits this search, and dislike what does not. Marks are not ratings: they steer "
    "only the search."
)


class Tray(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        search = self._search = context.search
        self.liked = PictureGrid(context.space, "Liked", _STYLE, _TILE_WIDTH)
        self.disliked = PictureGrid(context.space, "Disliked", _STYLE, _TILE_WIDTH)
        self._headings = {grid: label(kind="heading") for grid in (self.liked, self.disliked)}
        self._empty = label(_EMPTY, "muted", wrap=True)
        self.tag_liked = partial(self._with_liked, pictures.ask_tag)
        self.copy_liked = partial(self._with_liked, pictures.ask_copy_to_folder)
        self._actions = [
            button("Tag…", self.tag_liked, glyph="tag", hint="Tag the liked pictures"),
            button("Copy to…", self.copy_liked, glyph="copy", hint="Copy the liked pictures"),
        ]
        self.private = check_box(
            "Don’t remember this search", act=lambda on: search.set_keep(not on)
        )
        self.private.setToolTip("Learn nothing from this search when it ends")
        self._empty.setContentsMargins(4, 2, 12, 0)
        for grid, heading in self._headings.items():
            heading.setContentsMargins(4, 0, 0, 0)
            grid.setMinimumHeight(_TILE_WIDTH)
            grid.marked.connect(search.mark)
        liked = (self._headings[self.liked], self._empty, (self.liked, 5))
        disliked = (self._headings[self.disliked], (self.disliked, 2))
        actions = row(*self._actions, spacing=6)
        foot = column(actions, self.private, spacing=10, margins=(4, 6, 10, 0))
        self.setLayout(column(*liked, *disliked, foot, spacing=4, margins=(8, 12, 0, 12)))
        self.setMinimumWidth(max(_NARROWEST, self.minimumSizeHint().width()))
        search.changed.connect(self._follow)
        self._follow()

    def _with_liked(self, command: PictureCommand) -> None:
        if liked := self._search.liked_in_library:
            command(self._context, liked)
        else:
            self._context.space.say("Like some pictures first.")

    def _follow(self) -> None:
        query = self._search.query
        for grid, paths in ((self.liked, query.liked), (self.disliked, query.disliked)):
            count = f"  {len(paths):,}" if paths else ""
            self._headings[grid].setText(grid.accessibleName() + count)
            grid.set_marks(query.marks)
            if paths != grid.paths:
                is_longer = len(paths) > grid.places.count
                grid.show_in_place([Match(path, 0.0) for path in paths], None)
                if is_longer:
                    grid.scrollTo(grid.tiles.index(len(paths) - 1))
            grid.setEnabled(bool(paths))
        self._empty.setVisible(not query.liked)
        for action in self._actions:
            action.setEnabled(bool(query.liked))
        self.private.setChecked(not self._search.keep)
