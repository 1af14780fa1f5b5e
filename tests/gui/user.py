"""Works the window as a person would: by key and mouse events, finding things by their names."""

import threading
from contextlib import contextmanager

from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtGui import QContextMenuEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QCheckBox,
    QFileDialog,
    QLabel,
    QLineEdit,
    QStyle,
    QStyleOptionButton,
    QTreeWidget,
    QWidget,
)

from urqe_gallery.gui.look.painting import control_areas
from urqe_gallery.gui.window import Window

# Only a hang takes this long, even on a loaded machine that has to compile first.
PATIENCE_MILLISECONDS = 120_000
LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier
EVERY_ITEM = Qt.MatchFlag.MatchContains | Qt.MatchFlag.MatchRecursive


class User:
    def __init__(self, qtbot, gallery, folder):
        self._qtbot = qtbot
        self._has_quit = False
        self.gallery = gallery
        self.window = Window(gallery, folder)
        self.window.resize(1200, 800)
        self.window.show()
        self.stage = self.window.stage
        self.grid = self.stage.results.grid
        self.space = self.window.context.space
        self.search = self.window.context.search

    def quit(self):
        if not self._has_quit:
            self._has_quit = True
            self.window.close()
            self.gallery.close()
            self.window.deleteLater()

    # Waiting

    def wait(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MILLISECONDS)

    def settle(self):
        """Wait until all background work is done, and the page shows its outcome."""
        lanes = [lane for lane in self.space.lanes.all() if lane is not self.space.lanes.watching]

        def is_quiet():
            QCoreApplication.processEvents()
            pages = [page for page in (self.stage.results, self.stage.review) if page.isVisible()]
            is_moving = any(page.feed.is_due or page.grid.fade.is_running for page in pages)
            return self.window.has_started and all(lane.is_idle for lane in lanes) and not is_moving

        self.wait(is_quiet)
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    @contextmanager
    def busy(self, lane):
        """Hold up a lane's work for the length of a block."""
        gate = threading.Event()
        lane.submit(gate.wait)
        try:
            yield
        finally:
            gate.set()

    # Looking

    @property
    def front(self):
        """The dialog that is open, or else the window. It is made active, as a desktop would."""

        def is_active():
            """Asks each time, since a dialog that opens or closes may undo the request."""
            front = QApplication.activeModalWidget() or self.window
            if QApplication.activeWindow() is not front:
                front.activateWindow()
            return QApplication.activeWindow() is front

        if not is_active():
            self.wait(is_active)
        return QApplication.activeWindow()

    @property
    def focus(self):
        return QApplication.activePopupWidget() or self.front.focusWidget() or self.front

    def text(self):
        """Everything that can be read in the labels and tables in front."""
        front = self.front
        lines = [each.text() for each in front.findChildren(QLabel) if each.isVisible()]
        for tree in filter(QWidget.isVisible, front.findChildren(QTreeWidget)):
            lines += self.rows(tree)
        return "\n".join(lines)

    def rows(self, tree):
        columns = range(tree.columnCount())
        return [" ".join(map(item.text, columns)) for item in tree.findItems("", EVERY_ITEM)]

    def section(self, title):
        """The rows under a heading of the sidebar, in closed branches too."""
        rows = self.stage.sidebar.sections[title]
        return [
            f"{each.title} {each.detail}" for row in rows for each in row.family() if each.subject
        ]

    def chosen(self):
        return [path.stem for path in self.stage.chosen()]

    def shown(self, grid=None):
        return [path.stem for path in (grid or self.grid).paths]

    def pictures(self):
        """Those in the grid, counting the ones inside closed stacks."""
        return {each.path.stem for tile in self.grid.tiles.tiles for each in (tile, *tile.stack)}

    def find(self, name, kind=QWidget):
        def is_named(widget):
            title = widget.text().strip() if isinstance(widget, QAbstractButton) else None
            return widget.isVisible() and name in (widget.accessibleName(), title)

        return next(filter(is_named, self.front.findChildren(kind)), None)

    # Acting

    def tap(self, *keys):
        """Press keys in a run, without waiting for the window."""
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(self.focus, combination.key(), combination.keyboardModifiers())

    def press(self, *keys):
        for key in keys:
            self.tap(key)
            self.settle()

    def type(self, text):
        for character in text:
            QTest.keyClick(self.focus, character)
        self.settle()

    def enter(self, text):
        self.type(text)
        self.press("Return")

    def look_for(self, text):
        self.press("Ctrl+F")
        self.enter(text)

    def click(self, name, settle=True):
        button = self.find(name, QAbstractButton)
        assert button, f"There is no button “{name}” beside:\n{self.text()}"
        QTest.mouseClick(button, LEFT, PLAIN, _target(button).center())
        if settle:
            self.settle()

    def click_tile(self, name, control=None, modifier=PLAIN, grid=None):
        """Click a picture or one of its buttons, without waiting for the window."""
        grid = grid or self.grid
        row = self.shown(grid).index(name)
        grid.scrollTo(grid.tiles.index(row))
        area = grid.area_of(row)
        if control:
            area = control_areas(grid.grid_style, grid.tiles.tiles[row], area)[control].toRect()
        QTest.mouseMove(grid.viewport(), area.center())
        QTest.mouseClick(grid.viewport(), LEFT, modifier, area.center())

    def like(self, *names):
        with self.busy(self.space.lanes.search):  # Or the tiles might move between two clicks.
            for name in names:
                self.click_tile(name, "like")
        self.settle()
        self.see_best()

    def see_best(self):
        """Far down an exact set, the results wait to be asked for."""
        if self.grid.tiles.listing is not None and self.find("Best matches"):
            self.click("Best matches")

    def select(self, first, *others):
        self.click_tile(first)
        for name in others:
            self.click_tile(name, modifier=Qt.KeyboardModifier.ControlModifier)
        self.grid.setFocus()

    def menu(self, title, *items):
        bar = self.front.menuBar()
        QTest.mouseClick(bar, LEFT, PLAIN, bar.actionGeometry(_action(bar, title)).center())
        self.pick(*items)

    def pick(self, *items):
        """Choose from the menu that is open."""
        for item in items:
            self.wait(QApplication.activePopupWidget)
            menu = QApplication.activePopupWidget()
            menu.setActiveAction(_action(menu, item))
            if QApplication.activePopupWidget() is menu:
                QTest.keyClick(menu, Qt.Key.Key_Return)
        self.settle()

    def click_row(self, listing, title, command=None):
        """Click a row of the sidebar, or choose from its context menu."""
        tree = self.find(listing, QTreeWidget) or self.stage.sidebar.tree
        *_, item = [
            each
            for each in tree.items_filled()
            if each.text(0) == title and listing in (tree.accessibleName(), _root(each).text(0))
        ]
        tree.scrollToItem(item)
        spot = tree.visualItemRect(item).center()
        if command:
            event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, spot, tree.mapToGlobal(spot))
            QCoreApplication.sendEvent(tree.viewport(), event)
            self.pick(command)
        else:
            QTest.mouseClick(tree.viewport(), LEFT, PLAIN, spot)
            self.settle()

    def choose_file(self, path):
        dialog = self.front
        assert isinstance(dialog, QFileDialog)
        edit = dialog.findChild(QLineEdit, "fileNameEdit")
        edit.setText(str(path))
        QTest.keyClick(edit, Qt.Key.Key_Return)
        self.settle()


def colours(names):
    return {name.split()[0].rstrip("0123456789") for name in names}


def _root(item):
    return _root(item.parent()) if item.parent() else item


def _target(button):
    """A check box may be much wider than its text, and ignores a click in the empty part."""
    if not isinstance(button, QCheckBox):
        return button.rect()
    option = QStyleOptionButton()
    button.initStyleOption(option)
    return button.style().subElementRect(QStyle.SubElement.SE_CheckBoxIndicator, option, button)


def _action(menu, title):
    return next(each for each in menu.actions() if each.text().replace("&", "").startswith(title))
