"""The library's folder: its database, derived data and backups, opened together."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from urqe_gallery.errors import DamagedLibraryError, StorageError
from urqe_gallery.library.storage import schema
from urqe_gallery.library.storage.backups import DATABASE_NAME, Backups
from urqe_gallery.library.storage.database import EACH, Connection, Database, listed
from urqe_gallery.library.storage.derived import DERIVED_NAME, Derived
from urqe_gallery.library.storage.extractor import Extractor
from urqe_gallery.library.storage.undo import Change, recording
from urqe_gallery.log import log, open_log
from urqe_gallery.paths import make_private

REVISION = "(SELECT revision FROM state)"
"""In SQL, the revision of the transaction under way."""

_PRIVATE_FOLDER = 0o700


class Store:
    def __init__(self, directory: Path, extractors: Sequence[type[Extractor]]) -> None:
        self.directory = directory
        self.extractors = {each.name: each for each in extractors}
        self.in_scan = [each for each in extractors if each.needs == "thumbnail"]
        self.derived = Derived(directory, {each.name: each.version for each in extractors})
        self.backups = Backups(directory)
        self.database = Database(directory / DATABASE_NAME)
        self._has_changed = False
        with ExitStack() as resources:
            resources.callback(self.database.close)
            resources.callback(lambda: self.derived.database.close())
            try:
                self._open_database()
                handler = resources.enter_context(closing(open_log(directory)))
                resources.callback(log.removeHandler, handler)
                self.derived.open()
                self.adopt_derived()
            except DamagedLibraryError as error:
                raise DamagedLibraryError(self.backups.offer()) from error
            except OSError as error:
                raise StorageError(
                    f"Could not open a library in {directory}: {error.strerror}. "
                    "Choose a folder you can write to."
                ) from error
            self._resources = resources.pop_all()

    @property
    def revision(self) -> int:
        return int(self.database.value("SELECT revision FROM state"))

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

    def adopt_derived(self, afresh: bool = False) -> None:
        """Queue the work that new or changed signals, or another file of derived data, call for."""
        derived, had_changed = self.derived, self._has_changed
        is_other = self.database.value("SELECT derived FROM state") != derived.identity
        wanted = {(n, each.version, each in self.in_scan) for n, each in self.extractors.items()}
        known = set(self.database.rows("SELECT * FROM signals"))
        if known == wanted and not is_other and not afresh:
            return
        with self.write() as connection:
            if is_other:
                connection.execute("UPDATE state SET derived = ?", (derived.identity,))
                connection.execute("UPDATE files SET stamp = NULL")
            for signal in known | wanted if is_other or afresh else known ^ wanted:
                connection.execute("DELETE FROM signals WHERE name = ?", signal[:1])
            for name, *rest in wanted:
                insert = "INSERT OR IGNORE INTO signals VALUES (?, ?, ?)"
                if connection.execute(insert, (name, *rest)).rowcount:
                    connection.execute(
                        "INSERT INTO pending SELECT ?, id, NULL, 0 FROM pictures"
                        f" WHERE fingerprint NOT IN {EACH}",
                        (name, listed(derived.has(name))),
                    )
        self._has_changed = had_changed

    def queue(self, connection: Connection, signal: str, fingerprints: list[str]) -> None:
        """Queue for a signal those of these pictures that lack it."""
        connection.execute(
            "INSERT OR IGNORE INTO pending SELECT ?, picture, NULL, 0 FROM fingerprints"
            f" WHERE fingerprint IN {EACH}",
            (signal, listed(set(fingerprints) - self.derived.has(signal, fingerprints))),
        )

    def back_up_changes(self) -> None:
        """Make an automatic backup, if anything was changed and one is due."""
        if self._has_changed:
            self._has_changed = False
            self.backups.make_if_due()

    def close(self) -> None:
        # The library itself is whole, so a backup that finds no room must not fail the caller.
        with suppress(StorageError, OSError):
            self.back_up_changes()
        self._resources.close()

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
