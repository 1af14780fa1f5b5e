"""The system's own dialogs for choosing files and folders."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog

from urqe_gallery.gui.context import Context

Chosen = Callable[[Path], object]


def choose_folder(context: Context, title: str, act: Chosen, start: Path | None = None) -> None:
    dialog = _dialog(context, title, act, start)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def choose_file(
    context: Context, title: str, kinds: str, act: Chosen, start: Path | None = None
) -> None:
    dialog = _dialog(context, title, act, start)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilters([kinds, "All files (*)"] if kinds else [])
    dialog.open()


def choose_new_file(context: Context, title: str, kind: str, name: str, act: Chosen) -> None:
    """`name` is proposed, and its suffix is added to a name typed without one."""
    suffix = Path(name).suffix
    dialog = _dialog(context, title, act, None)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilter(f"{kind} (*{suffix})")
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(name)
    dialog.open()


def _dialog(context: Context, title: str, act: Chosen, start: Path | None) -> QFileDialog:
    preferences = context.space.preferences
    pictures = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.PicturesLocation)
    places = (start, preferences.last_folder, pictures, Path.home())
    place = next((each for each in places if each and Path(each).is_dir()), "")
    dialog = QFileDialog(context.window, title, str(place))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def accept() -> None:
        path = Path(dialog.selectedFiles()[0])
        if start is None:
            preferences.last_folder = str(path.parent)
        act(path)

    dialog.accepted.connect(accept)
    return dialog
