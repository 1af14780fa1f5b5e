"""Keywords in files: a three-way merge of the library, the file, and what the file last held.

Only a file's changes come in, so nothing that the user did here is undone by reading it again.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress

import msgspec

from urqe_gallery.errors import InvalidInputError
from urqe_gallery.library.keywords import add_tags
from urqe_gallery.library.storage.database import EACH, Connection, listed
from urqe_gallery.library.storage.store import Store
from urqe_gallery.library.words import intern_keyword
from urqe_gallery.media.keywords import Levels, fold, holders
from urqe_gallery.spelling import LEVEL, keyword_name


class Source(msgspec.Struct, omit_defaults=True):
    """The keyword lists of a file or a sidecar, and its time of change in nanoseconds.

    `lists` is None where nothing can be told. A sidecar that is gone keeps them, at a time of 0.
    """

    lists: Mapping[str, list[str]] | None
    modified: int = 0


Sources = dict[str, Source]
"""By "embedded", "stem" for `a.xmp`, and "full" for `a.jpg.xmp`."""

_decode = msgspec.json.Decoder(Sources).decode


def held_by(connection: Connection, picture: int) -> dict[bytes, Sources]:
    rows = connection.execute("SELECT path, sources FROM held WHERE picture = ?", (picture,))
    return {path: _decode(sources) for path, sources in rows}


def keywords_in(files: Iterable[Sources]) -> set[Levels]:
    lists = (source.lists or {} for sources in files for source in sources.values())
    return {fold(keyword) for each in lists for keyword in holders(each)}


def take_in(connection: Connection, picture: int, path: bytes, now: Sources) -> None:
    """Tag and untag a picture as one of its files has changed since it was last read or written."""
    held = held_by(connection, picture)
    if not held and len(now) == 1 and not now["embedded"].lists:
        return
    met = keywords_in(held.values())
    before = held.get(path) or _before_move(connection, picture, held)
    after = {name: Source(each.lists) for name, each in before.items()}
    # Beside "Dogs|Rex" in one place, a plain "Rex" in another is only its echo.
    echoes = {(level,) for each in met | keywords_in([now]) if len(each) > 1 for level in each}
    added: list[Levels] = []
    removed: set[Levels] = set()
    for name, source in now.items():
        old = before.get(name, Source({}))
        after[name] = old if source.lists is None else source
        if source.lists is None:
            continue
        if 0 < old.modified <= source.modified:
            gained, lost = _changes(old.lists or {}, source.lists)
            added += gained
            removed |= lost
        elif name == "embedded" or not _is_left_behind(connection, picture, path, source):
            # New to us, or an older version from a backup: neither says what was taken away.
            known = met | echoes | _keywords_of(connection, picture, "refusals").keys()
            explicit = {fold((text,)) for text in source.lists.get("lightroom", ())} - met
            added += [
                k for k in holders(source.lists) if fold(k) not in known or fold(k) in explicit
            ]
    carried = _keywords_of(connection, picture, "tags")
    gone = [(picture, carried[each]) for each in removed - set(map(fold, added)) if each in carried]
    connection.executemany("DELETE FROM tags WHERE picture = ? AND word = ?", gone)
    for keyword in added:
        with suppress(InvalidInputError):
            word = intern_keyword(connection, keyword_name(LEVEL.join(keyword)))
            add_tags(connection, [picture], word)
    row = (picture, path, msgspec.json.encode(after).decode())
    connection.execute("REPLACE INTO held VALUES (?, ?, ?)", row)


def _changes(
    old: Mapping[str, list[str]], new: Mapping[str, list[str]]
) -> tuple[list[Levels], set[Levels]]:
    """What a program added, and took away.

    Each edits only the lists that it knows, and leaves the others stale. So a change in one list
    counts, unless that whole list has come or gone. All of them keep the flat one.
    """
    before = {fold(keyword): lists for keyword, lists in holders(old).items()}
    telling = {"flat"} | (old.keys() & new.keys())
    added, removed = [], set(before)
    for keyword, lists in holders(new).items():
        was = before.get(fold(keyword))
        if was is None or (lists - was) & telling:
            added.append(keyword)
        elif not (was - lists) & telling:
            removed.remove(fold(keyword))
    return added, removed


def _before_move(connection: Connection, picture: int, held: dict[bytes, Sources]) -> Sources:
    """What the picture's file held at its former path, unless a copy has stayed behind."""
    query = "SELECT path FROM files WHERE picture = ? AND state != 'deleted'"
    paths = {path for (path,) in connection.execute(query, (picture,))}
    if not paths.isdisjoint(held) or not any(held):
        return {}
    former = max(filter(None, held), key=lambda path: max(e.modified for e in held[path].values()))
    connection.execute("DELETE FROM held WHERE picture = ? AND path = ?", (picture, former))
    return held[former]


def _is_left_behind(connection: Connection, picture: int, path: bytes, sidecar: Source) -> bool:
    """Whether a sidecar is just as it was when another picture of this name had it."""
    stem = path.rpartition(b".")[0]
    query = "SELECT sources FROM held WHERE path > ? AND path < ? AND picture != ?"
    rows = connection.execute(query, (stem + b".", stem + b"/", picture))
    return any(sidecar in _decode(sources).values() for (sources,) in rows)


def _keywords_of(connection: Connection, picture: int, table: str) -> dict[Levels, int]:
    query = f"SELECT key, id FROM {table} JOIN words ON id = word WHERE picture = ?"
    return {tuple(key.split(LEVEL)): word for key, word in connection.execute(query, (picture,))}


class FileKeywords:
    """The library's side of writing keywords out."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._database = store.database

    def files(self, pictures: list[int] | None) -> list[tuple[int, bytes]]:
        """Every file of these pictures, or of all that have or had keywords."""
        if pictures is None:
            pictures = self._database.column(
                "SELECT picture FROM tags UNION SELECT picture FROM held"
            )
        query = f"SELECT picture, path FROM files WHERE picture IN {EACH} AND state != 'deleted'"
        return self._database.rows(query, listed(pictures))

    def of(self, picture: int) -> list[Levels]:
        query = "SELECT name FROM tags JOIN words ON id = word WHERE picture = ? ORDER BY key"
        return [tuple(name.split(LEVEL)) for name in self._database.column(query, picture)]

    def met(self, picture: int) -> set[Levels]:
        """The keywords that the picture's files hold."""
        with self._database.read() as connection:
            return keywords_in(held_by(connection, picture).values())

    def note(self, picture: int, files: Mapping[bytes, Sources], is_ours: bool = False) -> None:
        """Take in what sidecars hold now. If we have just written that, only remember it."""
        with self._database.read() as connection:
            held = held_by(connection, picture)
        news = {
            path: {**held.get(path, {"embedded": Source(None)}), **files[path]} for path in files
        }
        news = {
            path: sources
            for path, sources in news.items()
            if files[path] and sources != held.get(path)
        }
        if not news:
            return
        with self._store.write() as connection:
            for path, sources in news.items():
                if is_ours:
                    row = (picture, path, msgspec.json.encode(sources).decode())
                    connection.execute("REPLACE INTO held VALUES (?, ?, ?)", row)
                else:
                    take_in(connection, picture, path, sources)
                # Or a scan would not notice if a sidecar went back to how the last one saw it.
                connection.execute("UPDATE files SET stamp = 0 WHERE path = ? AND stamp", (path,))
