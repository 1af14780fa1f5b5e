"""The keywords that a picture's files hold, beside those that the library has for it."""

from collections.abc import Iterable

from urqe_gallery.library.keywords import add_tags
from urqe_gallery.library.storage.database import EACH, Connection, listed
from urqe_gallery.library.storage.store import Store
from urqe_gallery.library.words import intern_keyword
from urqe_gallery.media.keywords import Levels
from urqe_gallery.spelling import LEVEL, key_of


class FileKeywords:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._database = store.database

    def files(self, pictures: list[int] | None) -> list[tuple[int, bytes]]:
        """Every file of these pictures, or of all that have or had keywords."""
        if pictures is None:
            pictures = self._database.column(
                "SELECT picture FROM tags UNION SELECT picture FROM file_keywords"
            )
        query = f"SELECT picture, path FROM files WHERE picture IN {EACH} AND state != 'deleted'"
        return self._database.rows(query, listed(pictures))

    def changes(self, picture: int) -> tuple[list[Levels], list[Levels]]:
        """A picture's keywords, and those that its files hold but it no longer does."""
        query = "SELECT key, name FROM tags JOIN words ON id = word WHERE picture = ? ORDER BY key"
        current = dict(self._database.rows(query, picture))
        met = self._database.column("SELECT key FROM file_keywords WHERE picture = ?", picture)
        removed = [tuple(key.split(LEVEL)) for key in met if key not in current]
        return [tuple(name.split(LEVEL)) for name in current.values()], removed

    def note_written(self, picture: int, keywords: Iterable[Levels]) -> None:
        with self._store.write() as connection:
            for levels in keywords:
                note_file_keyword(connection, picture, LEVEL.join(levels))


def add_file_keywords(connection: Connection, picture: int, names: Iterable[str]) -> None:
    """Tag a picture with the keywords in its files that it has neither met nor refused."""
    met = connection.execute("SELECT key FROM file_keywords WHERE picture = ?", (picture,))
    # Files repeat each level of a keyword flat. That copy can outlast the keyword, and is no news.
    levels = {level for (key,) in met for level in key.split(LEVEL)}
    for name in names:
        if key_of(name) not in levels and note_file_keyword(connection, picture, name):
            word = intern_keyword(connection, name)
            refused = "SELECT 1 FROM refusals WHERE picture = ? AND word = ? AND import IS NULL"
            if not connection.execute(refused, (picture, word)).fetchone():
                add_tags(connection, [picture], word)


def note_file_keyword(connection: Connection, picture: int, name: str) -> bool:
    """Note that one of the picture's files holds a keyword; true if that is news."""
    insert = "INSERT OR IGNORE INTO file_keywords VALUES (?, ?)"
    return bool(connection.execute(insert, (picture, key_of(name))).rowcount)
