"""Taking back a transaction: temporary triggers note the inverse of every row it changes."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field

from urqe_gallery.errors import InvalidInputError
from urqe_gallery.library.database import Connection

Writer = Callable[[], AbstractContextManager[Connection]]

_TABLES = ("imports", "words", "tags", "refusals", "searches", "marks", "search_words")


@dataclass
class Change:
    """Something that was done to the library. `count` is how many pictures or searches it met."""

    _write: Writer = field(repr=False)
    _inverse: list[str] = field(default_factory=list, repr=False)
    count: int = 0
    is_undone: bool = False

    def undo(self) -> "Change":
        """Take it back. Undoing the result does it again."""
        try:
            with self._write() as connection, recording(connection, self._write) as redo:
                connection.execute("PRAGMA defer_foreign_keys = ON")
                for statement in self._inverse:
                    connection.execute(statement)
        except sqlite3.IntegrityError as error:
            raise InvalidInputError(
                "That can no longer be undone: what it changed has since been removed."
            ) from error
        self._inverse = []
        self.is_undone = True
        redo.count = self.count
        return redo


@contextmanager
def recording(connection: Connection, write: Writer) -> Iterator[Change]:
    """Fill in the `Change` that undoes this part of a transaction, through `write`."""
    change = Change(write)
    if not connection.execute("SELECT 1 FROM temp.sqlite_schema").fetchone():
        _install(connection)
    connection.execute("INSERT INTO recording VALUES (1)")
    yield change
    noted = connection.execute("SELECT statement FROM inverse ORDER BY rowid DESC")
    change._inverse = [statement for (statement,) in noted]
    connection.execute("DELETE FROM inverse")
    connection.execute("DELETE FROM recording")


def _install(connection: Connection) -> None:
    connection.execute("CREATE TEMP TABLE recording (is_on)")
    connection.execute("CREATE TEMP TABLE inverse (statement)")
    for table in _TABLES:
        columns = connection.execute("SELECT name, pk FROM pragma_table_info(?)", (table,))
        is_key = dict(columns.fetchall())
        old_values = ", ".join(f"' || quote(old.{name}) || '" for name in is_key)
        new_row = " AND ".join(f"{n} = ' || quote(new.{n}) || '" for n in is_key if is_key[n])
        inverses = {
            "UPDATE": f"UPDATE {table} SET ({', '.join(is_key)}) = ({old_values}) WHERE {new_row}",
            "DELETE": f"INSERT OR IGNORE INTO {table} VALUES ({old_values})",
        }
        # A word may have found other uses since, and an unused one is never shown.
        if table != "words":
            inverses["INSERT"] = f"DELETE FROM {table} WHERE {new_row}"
        for event, inverse in inverses.items():
            connection.execute(
                f"CREATE TEMP TRIGGER undo_{table}_{event} AFTER {event} ON {table}"
                " WHEN EXISTS (SELECT 1 FROM recording)"
                f" BEGIN INSERT INTO inverse VALUES ('{inverse}'); END"
            )
