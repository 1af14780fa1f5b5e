"""The library's folder: its database, derived data and backups, opened together."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from urqe_gallery.errors import DamagedLibraryError, StorageError
from urqe_gallery.library.storage import schema
from urqe_gallery.library.storage.backups import DATABASE_NAME, Backups
from urqe_gallery.library.storage.database import Connection, Database
from urqe_gallery.library.storage.derived import DERIVED_NAME, Derived
from urqe_gallery.library.storage.undo import Change, recording
from urqe_gallery.paths import make_private

REVISION = "(SELECT revision FROM state)"
"""In SQL, the revision of the transaction under way."""

_PRIVATE_FOLDER = 0o700


class Store:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.backups = Backups(directory)
        self.database = Database(directory / DATABASE_NAME)
        self._has_changed = False
        with ExitStack() as on_failure:
            on_failure.callback(self.database.close)
            try:
                self._open_database()
                self.derived = Derived(directory)
                on_failure.callback(self.derived.database.close)
                self.adopt_derived()
            except DamagedLibraryError as error:
                raise DamagedLibraryError(self.backups.offer()) from error
            except OSError as error:
                raise StorageError(
                    f"Could not open a library in {directory}: {error.strerror}. "
                    "Choose a folder you can write to."
                ) from error
            on_failure.pop_all()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction on the library, under a new revision."""
        with self.database.write() as connection:
            connection.execute("UPDATE state SET revision = revision + 1")
            yield connection
        self._has_changed = True

    @contextmanager
    def undoable(self) -> Iterator[tuple[Connection, Change]]:
        """One transaction, and the `Change` that will undo it."""
        with self.write() as connection, recording(connection, self.write) as change:
            yield connection, change

    def adopt_derived(self) -> None:
        """If the derived data is not the one we filled, have the next scan read every file."""
        if self.database.value("SELECT derived FROM state") == self.derived.identity:
            return
        with self.write() as connection:
            connection.execute("UPDATE state SET derived = ?", (self.derived.identity,))
            connection.execute("UPDATE files SET stamp = NULL")
            connection.execute(f"UPDATE pictures SET model = NULL, revision = {REVISION}")
        self._has_changed = False

    def back_up_changes(self) -> None:
        """Make an automatic backup, if anything was changed and one is due."""
        if self._has_changed:
            self._has_changed = False
            self.backups.make_if_due()

    def close(self) -> None:
        # The library itself is whole, so a backup that finds no room must not fail the caller.
        with suppress(StorageError, OSError):
            self.back_up_changes()
        self.database.close()
        self.derived.database.close()

    def _open_database(self) -> None:
        self.directory.mkdir(mode=_PRIVATE_FOLDER, parents=True, exist_ok=True)
        path = self.database.path
        # Asked first: these are made after the database, perhaps by another process just now.
        had_database = self.backups.all() or (self.directory / DERIVED_NAME).exists()
        if had_database and not (path.exists() and path.stat().st_size):
            raise DamagedLibraryError("The database is gone, but the rest of the library is here.")
        # A folder that holds other things, such as a home folder, is not ours to close.
        if not any(self.directory.iterdir()):
            make_private(self.directory)
        schema.migrate(self.database, lambda: self.backups.make("migration"))
        make_private(path)
        self.database.use_write_ahead_log()
