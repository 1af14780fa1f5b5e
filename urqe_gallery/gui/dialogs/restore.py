"""Offering the backups of a damaged library."""

from pathlib import Path

from urqe_gallery.api import Gallery
from urqe_gallery.errors import GalleryError
from urqe_gallery.gui.dialogs.sheet import Sheet
from urqe_gallery.gui.widgets.basics import combo_box


class RestoreSheet(Sheet):
    """Accepted once the library can be opened again. It must not be open meanwhile."""

    def __init__(self, library: Path | None) -> None:
        self._backups = Gallery.backups_of(library)
        found = self._backups.all()
        remedy = (
            "You can go back to a backup; only what was done after it is lost."
            if found
            else "There is no backup, so the library has to start again from your folders."
        )
        super().__init__(
            None,
            "The library is damaged",
            f"Your pictures are untouched. {remedy} The damaged file is set aside, not deleted.",
        )
        titles = [f"Backup of {backup.time.astimezone():%d %B %Y, %H:%M}" for backup in found]
        self._choice = combo_box("Backup", [*titles, "Start again with an empty library"])
        self._sources: list[Path | None] = [*(backup.path for backup in found), None]
        self.body.addWidget(self._choice)
        self.add_action("Restore" if found else "Start again", self._restore, closes=False)
        self.add_close("Quit")
        self.fit()

    def _restore(self) -> None:
        source = self._sources[self._choice.currentIndex()]
        try:
            self._backups.restore(source, empty=source is None)
        except GalleryError as error:
            self.show_problem(str(error))
        else:
            self.accept()
