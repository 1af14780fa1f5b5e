"""Rotating copies of the library's database, and putting one back."""

import shutil
import sqlite3
import uuid
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from urqe_gallery.errors import DamagedLibraryError, NotFoundError, StorageError
from urqe_gallery.files import atomic_write
from urqe_gallery.library.database import Database, with_journals

DATABASE_NAME = "library.db"
_TIME_FORMAT = "%Y%m%dT%H%M%S%fZ"
_AUTOMATIC = "automatic"
# Kept: the newest few of each reason, and the last one of each recent day of use.
_NEWEST_KEPT = 3
_DAYS_KEPT = 7
# A small database is copied in an instant; a large one is worth copying only now and then.
_SMALL_BYTES = 32 * 1024**2
_LARGE_INTERVAL = timedelta(hours=1)


@dataclass(frozen=True)
class Backup:
    path: Path
    time: datetime
    reason: str


class Backups:
    """The backups of the library in `directory`. They hold everything that is not derived."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory / "backups"
        self._database_path = directory / DATABASE_NAME

    def all(self) -> list[Backup]:
        """Newest first."""
        found = []
        for path in sorted(self.directory.glob("*-*.db"), reverse=True):
            time, reason = path.stem.split("-", 1)
            with suppress(ValueError):
                made = datetime.strptime(time, _TIME_FORMAT).replace(tzinfo=UTC)
                found.append(Backup(path, made, reason))
        return found

    def make(self, reason: str = _AUTOMATIC) -> Backup:
        """Copy the database. A damaged one is refused, so it never pushes a good copy out."""
        now = datetime.now(UTC)
        backup = Backup(self.directory / f"{now:{_TIME_FORMAT}}-{reason}.db", now, reason)
        partial = self._database_path.with_name(f".{uuid.uuid4().hex}.partial")
        try:
            with closing(Database(self._database_path)) as source, source.connect() as connection:
                with closing(sqlite3.connect(partial)) as copy:
                    connection.backup(copy)
                    copy.execute("PRAGMA journal_mode = DELETE")
                    is_sound = copy.execute("PRAGMA quick_check").fetchall() == [("ok",)]
                if not is_sound:
                    raise DamagedLibraryError(self.offer())
            self.directory.mkdir(exist_ok=True)
            partial.replace(backup.path)
        except OSError as error:
            raise StorageError(f"Could not write a backup: {error}. Free some room.") from error
        finally:
            partial.unlink(missing_ok=True)
        self._rotate()
        return backup

    def make_if_due(self) -> None:
        newest = self.all()[:1]
        is_recent = newest and datetime.now(UTC) - newest[0].time < _LARGE_INTERVAL
        if not is_recent or self._database_path.stat().st_size < _SMALL_BYTES:
            self.make()

    def clear(self) -> None:
        for backup in self.all():
            backup.path.unlink(missing_ok=True)

    def offer(self) -> str:
        """What to tell the owner of a damaged library."""
        backups = self.all()
        if backups:
            when = backups[0].time.astimezone()
            remedy = f"restore` to set it aside and go back to the backup of {when:%Y-%m-%d %H:%M}"
        else:
            remedy = "restore --empty` to set it aside and start again, as there is no backup"
        return f"{self._database_path} is damaged or missing. Run `urqe-gallery {remedy}."

    def restore(self, backup: Path | None = None, *, empty: bool = False) -> Path:
        """Set the database aside, and put `backup` (or the newest sound one) in its place.

        The library must not be open. Returns the folder that the old database was moved to.
        """
        candidates = [backup] if backup else [each.path for each in self.all()]
        source = None if empty else next(filter(_is_sound, candidates), None)
        if source is None and not empty:
            raise NotFoundError(
                "There is no sound backup to restore. `urqe-gallery restore --empty` starts again."
            )
        aside = self.directory.with_name(f"set-aside-{datetime.now(UTC):{_TIME_FORMAT}}")
        try:
            aside.mkdir()
            old = with_journals(self._database_path) + ([self.directory] if empty else [])
            for path in filter(Path.exists, old):
                path.replace(aside / path.name)
        except OSError as error:
            raise StorageError(f"Could not set the library aside: {error}. Close it.") from error
        if source:
            with atomic_write(self._database_path) as stream, source.open("rb") as original:
                shutil.copyfileobj(original, stream)
            with closing(Database(self._database_path)) as database, database.write() as restored:
                # Under a new identity, nothing derived from the later state is trusted.
                restored.execute("UPDATE state SET identity = hex(randomblob(16)), derived = NULL")
        return aside

    def _rotate(self) -> None:
        backups = self.all()
        last_of_day = {backup.time.date(): backup for backup in reversed(backups)}
        kept = set(list(last_of_day.values())[-_DAYS_KEPT:])
        for reason in {backup.reason for backup in backups}:
            kept.update([backup for backup in backups if backup.reason == reason][:_NEWEST_KEPT])
        for backup in set(backups) - kept:
            backup.path.unlink(missing_ok=True)


def _is_sound(path: Path) -> bool:
    if not path.is_file():
        return False
    with closing(Database(path)) as database:
        has_state = "SELECT count(*) FROM sqlite_schema WHERE name = 'state'"
        return database.is_sound() and bool(database.value(has_state))
