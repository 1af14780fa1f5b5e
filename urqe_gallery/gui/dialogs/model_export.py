"""Showing what an export would hold, and letting the user leave words behind."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

from urqe_gallery.api import ExportContents
from urqe_gallery.gui.dialogs.sheet import Sheet
from urqe_gallery.gui.widgets.basics import styled
from urqe_gallery.wording import counted

_LIST_HEIGHT = 220


class ExportSheet(Sheet):
    """`act` gets the keywords and phrases to leave out."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        contents: ExportContents,
        caveat: str,
        act: Callable[[list[str]], object],
    ) -> None:
        has_words = contents.keywords or contents.phrases
        advice = " Untick any word to leave it behind." if has_words else ""
        super().__init__(
            parent,
            title,
            f"The file will hold what was learned from {counted(contents.searches, 'search')} "
            f"about {counted(contents.pictures)}. {caveat}{advice}",
        )
        self.words = styled(QTreeWidget(), "", "Words")
        self.words.setHeaderHidden(True)
        self.words.setUniformRowHeights(True)
        self.words.setMinimumHeight(_LIST_HEIGHT)
        self._items: list[QTreeWidgetItem] = []
        for noun, words in (("keyword", contents.keywords), ("phrase", contents.phrases)):
            if words:
                self._add_group(counted(len(words), noun), words)
        self.body.addWidget(self.words, 1)
        self.words.setVisible(bool(self._items))
        self.add_action("Export…", lambda: act(self._unticked()))
        self.add_close()

    def _add_group(self, title: str, words: list[str]) -> None:
        group = QTreeWidgetItem([title])
        items = [QTreeWidgetItem([word]) for word in words]
        for item in items:
            item.setCheckState(0, Qt.CheckState.Checked)
        group.addChildren(items)
        group.setFlags(group.flags() | Qt.ItemFlag.ItemIsAutoTristate)
        self.words.addTopLevelItem(group)
        group.setExpanded(True)
        self._items += items

    def _unticked(self) -> list[str]:
        return [each.text(0) for each in self._items if each.checkState(0) != Qt.CheckState.Checked]
