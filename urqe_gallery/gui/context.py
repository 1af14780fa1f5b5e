"""What a panel or a command needs of the window it is in."""

from dataclasses import dataclass
from typing import Self

from PySide6.QtWidgets import QWidget

from urqe_gallery.api import Gallery
from urqe_gallery.gui.state.feed import Pace
from urqe_gallery.gui.state.live_search import LiveSearch
from urqe_gallery.gui.state.overview import Overview
from urqe_gallery.gui.state.workspace import Workspace
from urqe_gallery.gui.work.indexer import Indexer


@dataclass(frozen=True)
class Context:
    window: QWidget
    gallery: Gallery
    space: Workspace
    overview: Overview
    search: LiveSearch
    indexer: Indexer

    @classmethod
    def create(cls, window: QWidget, gallery: Gallery) -> Self:
        space = Workspace(window, gallery)
        overview, search, indexer = Overview(space), LiveSearch(space), Indexer(space)
        indexer.progressed.connect(overview.refresh_status)
        indexer.scanned.connect(overview.refresh)
        indexer.scanned.connect(space.thumbnails.expire)
        indexer.scanned.connect(lambda: search.reread(Pace.IN_PLACE))
        indexer.warmed.connect(search.note_warm)
        indexer.warmed.connect(overview.begin_advice)
        return cls(window, gallery, space, overview, search, indexer)
