"""Showing what an export would hold, and letting the user leave words behind."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from urqe_gallery.api import ExportContents
from urqe_gallery.gui.dialogs.sheet import Sheet
from urqe_gallery.gui.widgets.basics import add_parts, label, styled
from urqe_gallery.wording import counted

_LIST_HEIGHT = 220


def ask_words(sheet: Sheet, contents: ExportContents, act: Callable[[list[str]], object]) -> None:
    """List an export's keywords and phrases. `act` gets those that were unticked."""

    def export() -> None:
        act([each.text(0) for each in items if each.checkState(0) != Qt.CheckState.Checked])

    listing = styled(QTreeWidget(), "", "Words")
    listing.setHeaderHidden(True)
    listing.setUniformRowHeights(True)
    listing.setMinimumHeight(_LIST_HEIGHT)
    items: list[QTreeWidgetItem] = []
    for noun, words in (("keyword", contents.keywords), ("phrase", contents.phrases)):
        if words:
            group = QTreeWidgetItem(listing, [counted(len(words), noun)])
            members = [QTreeWidgetItem([word]) for word in words]
            for item in members:
                item.setCheckState(0, Qt.CheckState.Checked)
            group.addChildren(members)
            group.setFlags(group.flags() | Qt.ItemFlag.ItemIsAutoTristate)
            group.setExpanded(True)
            items += members
    if items:
        add_parts(sheet.body, label("Untick any word to leave it behind.", "muted"), (listing, 1))
    sheet.ask("Export…", export)
