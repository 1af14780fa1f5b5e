"""The one front door. The window, the command line and the benchmarks all come in here."""

import os
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

from PIL import Image

from urqe_gallery.errors import NotFoundError
from urqe_gallery.exchange.desk import Exchange
from urqe_gallery.exchange.model import exporting, importing
from urqe_gallery.exchange.model.exporting import ExportContents
from urqe_gallery.exchange.model.importing import ImportReport
from urqe_gallery.library.drafts import Draft
from urqe_gallery.library.history import History
from urqe_gallery.library.indexing import check, samples
from urqe_gallery.library.indexing.folders import Folders
from urqe_gallery.library.indexing.passes import understand
from urqe_gallery.library.indexing.scan import IndexReport, scan
from urqe_gallery.library.indexing.watch import watch
from urqe_gallery.library.keywords import Keywords
from urqe_gallery.library.pictures import Details
from urqe_gallery.library.status import Status, status_of
from urqe_gallery.library.storage.backups import Backups
from urqe_gallery.library.storage.store import Store
from urqe_gallery.library.storage.undo import Change
from urqe_gallery.models import siglip
from urqe_gallery.paths import AnyPath, absolute, printable, resolved
from urqe_gallery.progress import Progress, silent
from urqe_gallery.search import examples
from urqe_gallery.search.index.index import Memory
from urqe_gallery.search.review import Review
from urqe_gallery.search.session import Search
from urqe_gallery.search.suggest.advice import Advice
from urqe_gallery.search.suggest.themes import Theme
from urqe_gallery.search.wishes import Wishes

# An import waits for the vectors of so many new phrases; the next indexing makes the rest.
_PHRASES_AT_IMPORT = 200


def default_library() -> Path:
    """`URQE_GALLERY_LIBRARY`, or else a folder in the platform's place for user data."""
    from platformdirs import user_data_path

    chosen = os.environ.get("URQE_GALLERY_LIBRARY")
    return resolved(chosen or user_data_path("urqe-gallery", appauthor=False) / "library")


class Gallery:
    """An open library. It may be used from several threads, and by several processes.

    `folders`, `keywords`, `history`, `advice`, `exchange` and `backups` group the rarer calls.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._memory = Memory(store)
        self._pictures = self._memory.pictures
        self.directory = store.directory
        self.folders = Folders(store)
        self.keywords = Keywords(store)
        self.history = History(store)
        self.advice = Advice(self._memory)
        self.exchange = Exchange(self._memory)
        self.backups = store.backups

    @classmethod
    def open(cls, library_dir: AnyPath | None = None) -> Self:
        """Open a library, or create it if it is new."""
        return cls(Store(_directory(library_dir)))

    @staticmethod
    def backups_of(library_dir: AnyPath | None = None) -> Backups:
        """The backups of a library that is not open, perhaps because it is damaged."""
        return Backups(_directory(library_dir))

    def close(self) -> None:
        """An unfinished search stays behind as a draft."""
        try:
            self._memory.close()
        finally:
            self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # Indexing

    def index(
        self, folder: AnyPath, colour_only: bool = False, progress: Progress = silent
    ) -> IndexReport:
        """Add a folder or scan it again, and then understand its pictures if the model is here."""
        return self._scan(self.folders.register(folder), colour_only, progress)

    def rescan(self, colour_only: bool = False, progress: Progress = silent) -> IndexReport:
        return self._scan(self.folders.paths(), colour_only, progress)

    def relocate(
        self, folder: AnyPath, new_place: AnyPath, progress: Progress = silent
    ) -> IndexReport:
        """Follow a folder to where it has moved. Its pictures keep everything."""
        return self._scan(self.folders.relocate(folder, new_place), True, progress)

    def show_samples(self, progress: Progress = silent) -> bool:
        """Fill a new library with the sample pictures. They leave when a folder is added."""
        folders = samples.offer_samples(self._store)
        if folders:
            self._scan(folders, True, progress)
            samples.tag_samples(self._store)
        return bool(folders)

    def understand(self, progress: Progress = silent) -> None:
        """The second pass: make the missing semantic vectors. Without the model, do nothing."""
        if siglip.is_installed():
            understand(self._store, progress, self._memory.follow_indexing)
            self._memory.encoders.catch_up(progress)
        self._memory.rest()

    def watch(self, stop: threading.Event) -> Iterator[list[Path]]:
        """Yield the folders in which something has changed, for `index`, until `stop` is set."""
        return watch(self.directory, stop)

    # Searching

    def search(self, keep: bool = True, theme: Theme | None = None) -> Search:
        """Begin a search. With `keep` off, nothing of it is stored."""
        typical = filter(None, map(self._pictures.find, theme.pictures if theme else []))
        return Search(self._memory, Draft(self._store, keep), Wishes(theme=tuple(typical)))

    def reopen(self, search_id: int) -> Search:
        """Resume a draft, or edit a past search: finishing the edit replaces it."""
        return Search(self._memory, Draft.load(self._store, search_id))

    def review(self, keyword: str) -> Review:
        return Review(self._memory, keyword)

    def warm_up(self) -> None:
        """Load and compile now what the first click or phrase would otherwise wait for."""
        self._memory.warm_up()

    # Pictures

    def tag(self, paths: Iterable[AnyPath], keyword: str, progress: Progress = silent) -> Change:
        return self.keywords.tag(paths, keyword, progress)

    def untag(self, paths: Iterable[AnyPath], keyword: str) -> Change:
        return self.keywords.untag(paths, keyword)

    def keywords_of(self, path: AnyPath) -> set[str]:
        return self.keywords.of(path)

    def details(self, path: AnyPath) -> Details:
        return self._pictures.details(path)

    def thumbnail(self, path: AnyPath) -> Image.Image:
        """Upright and in sRGB. It is there even when the picture's drive is not."""
        return examples.from_bytes(self.thumbnail_jpeg(path))

    def thumbnail_jpeg(self, path: AnyPath) -> bytes:
        (fingerprint,) = self._pictures.fingerprints(self._pictures.require(path))
        jpeg = self._store.derived.thumbnail(fingerprint)
        if jpeg is None:
            raise NotFoundError(f"{printable(path)} has no thumbnail. Run `urqe-gallery check`.")
        return jpeg

    def picture(self, path: AnyPath, edge: int | None = None) -> Image.Image:
        """The original, upright and in sRGB, reduced to a longer side of `edge` if given."""
        return examples.read(absolute(path), edge)

    def note_viewed(self, path: AnyPath) -> None:
        """Count a close look at a picture. Rediscovery favours those with few."""
        self._pictures.note_viewed(path)

    # What was learned

    def export_model(
        self, file: AnyPath, leave_out: Iterable[str] = (), progress: Progress = silent
    ) -> ExportContents:
        """Write the relevance model, without the keywords and phrases in `leave_out`."""
        return exporting.export_model(
            self._memory, self.exchange.writable(file), leave_out, progress
        )

    def import_model(self, file: AnyPath, progress: Progress = silent) -> ImportReport:
        """Add a model's searches and keywords. `history.undo_import` takes them out again."""
        report = importing.import_model(self._store, absolute(file), progress, preview=False)
        if report.change:
            self._memory.encoders.catch_up(silent, _PHRASES_AT_IMPORT)
            self._memory.rest()
        return report

    def forget_everything(self, clear_backups: bool = False) -> None:
        """Forget every search, past recovery if the backups go too. Keywords stay."""
        if clear_backups:
            self.backups.clear()
        else:
            self.backups.make("forgetting")
        self.history.forget_all()
        self.advice.forget()
        self._memory.forget()

    # Upkeep

    def status(self) -> Status:
        return status_of(self._store)

    def check(self, progress: Progress = silent) -> list[str]:
        """Verify the library and rebuild what is derived. Returns what was found wrong."""
        check.verify(self._store)
        findings = check.mend_derived(self._store)
        self._memory.forget()
        self.rescan(progress=progress)
        return findings

    def tidy(self) -> None:
        """Do the work that can wait for a quiet moment, and make a backup if one is due."""
        self._memory.rest()
        self._store.back_up_changes()

    def _scan(self, folders: list[Path], colour_only: bool, progress: Progress) -> IndexReport:
        report = scan(self._store, folders, progress, self._memory.follow_indexing)
        if colour_only:
            self._memory.rest()
        else:
            self.understand(progress)
        return report


def _directory(library_dir: AnyPath | None) -> Path:
    return default_library() if library_dir is None else resolved(library_dir)
