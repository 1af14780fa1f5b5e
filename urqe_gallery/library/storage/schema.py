"""The library's format: its tables, and the migrations that lead to them."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator

from urqe_gallery.errors import DamagedLibraryError, NewerLibraryError
from urqe_gallery.library.storage.album_names import named_searches_to_albums
from urqe_gallery.library.storage.database import Connection, Database

_TABLES = """
-- `revision` counts transactions. Changed rows carry it, so that any process can catch up.
CREATE TABLE state (identity TEXT NOT NULL, revision INTEGER NOT NULL, derived TEXT);
INSERT INTO state VALUES (hex(randomblob(16)), 0, NULL);

CREATE TABLE folders (path BLOB PRIMARY KEY, is_sample INTEGER NOT NULL, online INTEGER NOT NULL);
CREATE TABLE mounts (path BLOB PRIMARY KEY);
CREATE TABLE exclusions (pattern TEXT PRIMARY KEY);

-- A picture without a path is hidden: it was deleted, or imported and has not arrived yet.
-- One without a fingerprint has been forgotten.
CREATE TABLE pictures (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    fingerprint TEXT NOT NULL,
    path BLOB,
    online INTEGER NOT NULL DEFAULT 0,
    time REAL NOT NULL DEFAULT 0,
    rating INTEGER NOT NULL DEFAULT 0,
    aspect REAL NOT NULL DEFAULT 1,
    views INTEGER NOT NULL DEFAULT 0,
    model TEXT,
    revision INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX pictures_by_revision ON pictures (revision);
CREATE INDEX pictures_by_model ON pictures (model, online) WHERE path IS NOT NULL;
CREATE VIRTUAL TABLE picture_text USING fts5 (tokens, tokenize = 'ascii', detail = none);

CREATE TABLE fingerprints (
    fingerprint TEXT PRIMARY KEY,
    picture INTEGER NOT NULL REFERENCES pictures ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX fingerprints_by_picture ON fingerprints (picture);

-- A file that could not be read has a `problem` and no `size`.
CREATE TABLE files (
    path BLOB PRIMARY KEY,
    state TEXT NOT NULL CHECK (state IN ('present', 'offline', 'cloud', 'deleted')),
    stamp INTEGER,
    problem TEXT,
    picture INTEGER REFERENCES pictures ON DELETE CASCADE,
    fingerprint TEXT,
    size INTEGER, modified REAL, width INTEGER, height INTEGER,
    taken TEXT, camera TEXT, rating INTEGER, caption TEXT
) WITHOUT ROWID;
CREATE INDEX files_by_picture ON files (picture);
CREATE INDEX files_with_problems ON files (state) WHERE problem IS NOT NULL;
CREATE INDEX files_away ON files (path, state) WHERE state != 'present';
CREATE INDEX files_with_captions ON files (caption, state) WHERE caption != '';

-- Keywords and typed phrases. `key` is the spelling-blind form; `name` is as first typed.
CREATE TABLE words (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    is_phrase INTEGER NOT NULL,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    UNIQUE (is_phrase, key)
);
CREATE VIRTUAL TABLE word_text USING fts5 (tokens, tokenize = 'ascii', detail = none);

CREATE TABLE imports (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, time REAL NOT NULL);

CREATE TABLE tags (
    picture INTEGER NOT NULL REFERENCES pictures ON DELETE CASCADE,
    word INTEGER NOT NULL REFERENCES words,
    import INTEGER REFERENCES imports ON DELETE CASCADE,
    PRIMARY KEY (picture, word)
) WITHOUT ROWID;
CREATE INDEX tags_by_word ON tags (word);

-- Keywords the user took off a picture, or turned down when suggested.
CREATE TABLE refusals (
    picture INTEGER NOT NULL REFERENCES pictures ON DELETE CASCADE,
    word INTEGER NOT NULL REFERENCES words,
    import INTEGER REFERENCES imports ON DELETE CASCADE,
    PRIMARY KEY (picture, word)
) WITHOUT ROWID;
CREATE INDEX refusals_by_word ON refusals (word);

-- Keywords met in a picture's files. Each is taken once, so none returns after a rename.
CREATE TABLE file_keywords (
    picture INTEGER NOT NULL REFERENCES pictures ON DELETE CASCADE,
    key TEXT NOT NULL,
    PRIMARY KEY (picture, key)
) WITHOUT ROWID;

-- A search that is not `finished` is a draft. `replaces` is the search it is an edit of.
CREATE TABLE searches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uuid TEXT NOT NULL UNIQUE,
    text TEXT NOT NULL DEFAULT '',
    name TEXT NOT NULL DEFAULT '',
    finished REAL,
    replaces INTEGER,
    import INTEGER REFERENCES imports ON DELETE CASCADE
);
CREATE INDEX searches_by_time ON searches (finished);

CREATE TABLE marks (
    search INTEGER NOT NULL REFERENCES searches ON DELETE CASCADE,
    picture INTEGER NOT NULL REFERENCES pictures ON DELETE CASCADE,
    value REAL NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (search, picture)
) WITHOUT ROWID;
CREATE INDEX marks_by_picture ON marks (picture);

CREATE TABLE search_words (
    search INTEGER NOT NULL REFERENCES searches ON DELETE CASCADE,
    word INTEGER NOT NULL REFERENCES words,
    wanted INTEGER NOT NULL,
    PRIMARY KEY (search, word)
) WITHOUT ROWID;
CREATE INDEX search_words_by_word ON search_words (word);

-- A draft's pictures from outside the library.
CREATE TABLE examples (
    search INTEGER NOT NULL REFERENCES searches ON DELETE CASCADE,
    path BLOB NOT NULL,
    value REAL NOT NULL,
    png BLOB NOT NULL,
    PRIMARY KEY (search, path)
);

-- When each record of the network last changed. Search s has key 2s, and picture p's tags 2p + 1.
CREATE TABLE records (key INTEGER PRIMARY KEY, revision INTEGER NOT NULL);
CREATE INDEX records_by_revision ON records (revision);
"""


def _journal_triggers() -> Iterator[str]:
    """Keep `records` current whatever statement changes a tag or a finished search."""
    is_finished = "(SELECT finished FROM searches WHERE id = {row}.search) IS NOT NULL"
    watched = {
        "tags": ("2 * {row}.picture + 1", "1"),
        "refusals": ("2 * {row}.picture + 1", "1"),
        "searches": ("2 * {row}.id", "{row}.finished IS NOT NULL"),
        "marks": ("2 * {row}.search", is_finished),
        "search_words": ("2 * {row}.search", is_finished),
    }
    events = [("INSERT", "new"), ("DELETE", "old"), ("UPDATE", "new"), ("UPDATE", "old")]
    for table, (key, condition) in watched.items():
        for event, row in events:
            yield f"""
                CREATE TRIGGER {table}_{event}_{row} AFTER {event} ON {table} WHEN {condition}
                BEGIN
                    INSERT INTO records SELECT {key}, revision FROM state WHERE 1
                    ON CONFLICT (key) DO UPDATE SET revision = excluded.revision;
                END;
            """.format(row=row)


_SIGNALS = """
-- The signals that extract, and for each the pictures it has yet to do. `in_scan` ones are
-- extracted as a new file is read. A picture with a `problem` failed, and is not tried again.
-- One to `redo` has parts that serve until its file can give better ones.
CREATE TABLE signals (name TEXT PRIMARY KEY, version TEXT NOT NULL, in_scan INTEGER NOT NULL);
CREATE TABLE pending (
    signal TEXT NOT NULL REFERENCES signals ON DELETE CASCADE,
    picture INTEGER NOT NULL,
    problem TEXT,
    redo INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (signal, picture)
) WITHOUT ROWID;
CREATE INDEX pending_with_problems ON pending (picture) WHERE problem IS NOT NULL;
CREATE TRIGGER picture_added AFTER INSERT ON pictures BEGIN
    INSERT INTO pending SELECT name, new.id, NULL, 0 FROM signals WHERE NOT in_scan;
END;
CREATE TRIGGER picture_changed AFTER UPDATE OF fingerprint ON pictures
WHEN old.fingerprint != new.fingerprint BEGIN
    REPLACE INTO pending SELECT name, new.id, NULL, 0 FROM signals;
END;

DROP INDEX pictures_by_model;
ALTER TABLE pictures DROP COLUMN model;
CREATE INDEX pictures_shown ON pictures (online) WHERE path IS NOT NULL;
-- The version of `spelling.tokens` that filled `picture_text` and `word_text`.
ALTER TABLE state ADD tokens INTEGER NOT NULL DEFAULT 1;
"""

_IDENTITY = """
-- What tells one content from another without its thumbnail. See `indexing/likeness.py`.
ALTER TABLE fingerprints ADD digest INTEGER;
ALTER TABLE fingerprints ADD taken TEXT;
ALTER TABLE fingerprints ADD sketch BLOB;
CREATE INDEX fingerprints_by_digest ON fingerprints (digest);
UPDATE fingerprints SET taken = (SELECT taken FROM files
    WHERE files.picture = fingerprints.picture AND files.fingerprint = fingerprints.fingerprint);

-- Contents that were once at a path, and the `verdict` of comparing them with a `successor` there.
-- A verdict is 0 for different, 1 for unclear and 2 for the same.
-- One that `was_copy` had another file when it was replaced.
CREATE TABLE former (
    path BLOB NOT NULL,
    fingerprint TEXT NOT NULL REFERENCES fingerprints ON DELETE CASCADE,
    was_copy INTEGER NOT NULL,
    successor TEXT,
    verdict INTEGER,
    PRIMARY KEY (path, fingerprint)
) WITHOUT ROWID;
CREATE INDEX former_by_fingerprint ON former (fingerprint);
-- The revision, and the newest picture, up to which `indexing/inheritance.py` has done its work.
ALTER TABLE state ADD inherited INTEGER NOT NULL DEFAULT -1;
ALTER TABLE state ADD newest INTEGER NOT NULL DEFAULT 0;
UPDATE state SET newest = (SELECT coalesce(max(id), 0) FROM pictures);

-- `facts` is JSON of `library.facts.FileFacts`. `turn` is the EXIF code of a sidecar's rotation.
ALTER TABLE files ADD facts TEXT;
UPDATE files SET stamp = NULL, facts = json_object('own', json_object(
    'taken', taken, 'camera', nullif(camera, ''), 'rating', rating,
    'caption', nullif(caption, '')));
ALTER TABLE files DROP COLUMN taken;
ALTER TABLE files DROP COLUMN camera;
ALTER TABLE files DROP COLUMN rating;
ALTER TABLE pictures ADD turn INTEGER NOT NULL DEFAULT 1;
CREATE TRIGGER picture_turned AFTER UPDATE OF turn ON pictures WHEN old.turn != new.turn BEGIN
    INSERT INTO pending SELECT name, new.id, NULL, 1 FROM signals
    WHERE name NOT IN (SELECT signal FROM pending WHERE signal = name AND picture = new.id);
END;

-- Files that are no pictures, counted by folder.
CREATE TABLE unread (
    path BLOB NOT NULL, kind TEXT NOT NULL, count INTEGER NOT NULL, PRIMARY KEY (path, kind)
) WITHOUT ROWID;

-- The keywords that a file and its sidecars held when last read or written, as JSON of
-- `library.file_keywords.Sources`. Those under the empty path were met in some file or other.
CREATE TABLE held (
    picture INTEGER NOT NULL REFERENCES pictures ON DELETE CASCADE,
    path BLOB NOT NULL,
    sources TEXT NOT NULL,
    PRIMARY KEY (picture, path)
) WITHOUT ROWID;
CREATE INDEX held_by_path ON held (path);
INSERT INTO held SELECT picture, x'', json_object('embedded', json_object(
    'lists', json_object('lightroom', json_group_array(key)))) FROM file_keywords GROUP BY picture;
DELETE FROM tags WHERE (picture, word) IN (
    SELECT picture, id FROM file_keywords JOIN words USING (key)
    WHERE key GLOB 'darktable|*' OR key GLOB '_digikam_*'
);
DROP TABLE file_keywords;
"""

_SEEDS = """
-- See `library/seeds.py`.
CREATE TABLE seed_maps (
    import INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
    signal TEXT NOT NULL,
    version TEXT NOT NULL,
    map BLOB NOT NULL,
    PRIMARY KEY (import, signal)
);
CREATE TABLE seeds (
    picture INTEGER NOT NULL REFERENCES pictures ON DELETE CASCADE,
    signal TEXT NOT NULL,
    import INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
    code BLOB NOT NULL,
    PRIMARY KEY (picture, signal, import)
) WITHOUT ROWID;
"""

_SORT_NAMES = """
-- `spelling.sort_key` of the name of the file that a picture shows.
ALTER TABLE pictures ADD sort_name TEXT;
CREATE INDEX pictures_by_name ON pictures (sort_name) WHERE path IS NOT NULL;
"""

_ALBUMS = """
-- A finished search with a key in `album` is an album. See `library/albums.py`.
ALTER TABLE searches ADD album TEXT;
CREATE INDEX searches_by_album ON searches (album) WHERE album IS NOT NULL;
CREATE INDEX searches_by_name ON searches (name) WHERE name != '';
-- Not a unique index, which an undo would satisfy by replacing the other album.
CREATE TRIGGER album_added BEFORE INSERT ON searches
WHEN EXISTS (SELECT 1 FROM searches WHERE album = new.album) BEGIN
    SELECT RAISE(ABORT, 'another album now has its name');
END;
CREATE TRIGGER album_renamed BEFORE UPDATE OF album ON searches
WHEN EXISTS (SELECT 1 FROM searches WHERE album = new.album AND id != new.id) BEGIN
    SELECT RAISE(ABORT, 'another album now has its name');
END;
"""

_PLACES = """
-- See `library/places/` and `library/cameras.py`. 0 is no place, and no camera. `keys` is a JSON
-- list of the names that a place answers to. `count` leaves out the pictures of places within it.
CREATE TABLE places (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    parent INTEGER NOT NULL,
    key TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, keys TEXT NOT NULL,
    count INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX places_by_key ON places (parent, key);
CREATE TABLE cameras (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE, name TEXT NOT NULL,
    count INTEGER NOT NULL DEFAULT 0
);
-- A `place` that is not the picture's `own_place` is a guess. `moment` is the `time` again, if a
-- camera gave it with the time of day. A picture `is_dated` if the day it was taken is known.
ALTER TABLE pictures ADD place INTEGER NOT NULL DEFAULT 0;
ALTER TABLE pictures ADD own_place INTEGER NOT NULL DEFAULT 0;
ALTER TABLE pictures ADD camera INTEGER NOT NULL DEFAULT 0;
ALTER TABLE pictures ADD moment REAL;
ALTER TABLE pictures ADD is_dated INTEGER NOT NULL DEFAULT 0;
CREATE INDEX pictures_lending ON pictures (moment, own_place)
WHERE moment NOT NULL AND own_place > 0;
CREATE INDEX pictures_borrowing ON pictures (moment) WHERE moment NOT NULL AND own_place = 0;
CREATE TRIGGER place_changed AFTER UPDATE OF place ON pictures WHEN old.place != new.place BEGIN
    UPDATE places SET count = count - 1 WHERE id = old.place;
    UPDATE places SET count = count + 1 WHERE id = new.place;
END;
CREATE TRIGGER camera_changed AFTER UPDATE OF camera ON pictures BEGIN
    UPDATE cameras SET count = count - 1 WHERE id = old.camera;
    UPDATE cameras SET count = count + 1 WHERE id = new.camera;
END;
-- Has every picture summarised again as the library opens.
UPDATE state SET tokens = 0;
"""

_LATITUDE = """coalesce(
    json_extract(facts, '$.corrections.position[0]'), json_extract(facts, '$.own.position[0]'),
    json_extract(facts, '$.inferred.position[0]')
)"""
NORTH, SOUTH = f"{_LATITUDE} >= 0", f"{_LATITUDE} < 0"
"""In SQL on `files`. Only a query that spells them just so can use their indexes."""

_HEMISPHERES = f"""
CREATE INDEX files_in_the_north ON files (picture) WHERE {NORTH};
CREATE INDEX files_in_the_south ON files (picture) WHERE {SOUTH};
"""

MIGRATIONS: list[tuple[str, str | Callable[[Connection], None]]] = [
    ("create the library", _TABLES + "".join(_journal_triggers())),
    ("queue work by signal", _SIGNALS),
    ("follow edits, and merge keywords three ways", _IDENTITY),
    ("note each cache", "CREATE TABLE caches (name TEXT PRIMARY KEY, token TEXT NOT NULL)"),
    ("keep what imported pictures look like", _SEEDS),
    ("sort pictures by name", _SORT_NAMES),
    ("add albums", _ALBUMS),
    ("turn named searches into albums", named_searches_to_albums),
    ("give pictures places and cameras", _PLACES),
    ("tell the hemispheres apart", _HEMISPHERES),
    ("tell drives apart", "CREATE TABLE serials (path BLOB PRIMARY KEY, serial INTEGER NOT NULL)"),
]
"""Named SQL scripts or functions. A library of format n has had the first n.

Never edit a released one. They run with foreign keys on, so dropping a table deletes the rows that
refer to it.
"""

_DERIVED_TABLES = """
CREATE TABLE state (identity TEXT);
INSERT INTO state VALUES (hex(randomblob(16)));
CREATE TABLE thumbnails (key TEXT PRIMARY KEY, width, height, warning, jpeg BLOB);
"""
# The first part of a picture's printed text is a JSON list of its terms. `tie` is as in `tie_of`.
# Not FTS5, which keeps deleted words until its whole index is rewritten.
_TERMS_OF = """json_each(iif(
    json_valid(CAST({0}.labels AS TEXT)), json_extract(CAST({0}.labels AS TEXT), '$[0][0]'), '[]'
))"""
_TERMS = f"""
CREATE TABLE terms (
    term TEXT, tie TEXT, place INTEGER, PRIMARY KEY (term, tie, place)
) WITHOUT ROWID;
-- REPLACE alone would not fire the trigger on deletion.
CREATE TRIGGER text_replaced BEFORE INSERT ON parts_text BEGIN
    DELETE FROM parts_text WHERE key = new.key;
END;
CREATE TRIGGER text_added AFTER INSERT ON parts_text BEGIN
    INSERT OR IGNORE INTO terms
    SELECT value, substr(new.key, -15), key FROM {_TERMS_OF.format("new")};
END;
CREATE TRIGGER text_deleted AFTER DELETE ON parts_text BEGIN
    DELETE FROM terms
    WHERE term IN (SELECT value FROM {_TERMS_OF.format("old")}) AND tie = substr(old.key, -15);
END;
"""
# Each table of vectors in the derived data of format 1, and the signal that it belongs to now.
_RENAMED = {"colour": "colour", "palette": "palette", "meaning": "embedding", "text": "phrase"}


def migrate(database: Database, back_up: Callable[[], object]) -> None:
    """Bring a library to the current format, in one transaction and after a backup."""
    with database.read() as connection:
        version = _format(database, connection)
    if version == len(MIGRATIONS):
        return
    if version:
        back_up()
    with database.write() as connection:
        # Another process may have migrated while we waited for the lock.
        if version:
            connection.execute("UPDATE state SET revision = revision + 1")
        for _, script in MIGRATIONS[_format(database, connection) :]:
            if isinstance(script, str):
                _run(connection, script)
            else:
                script(connection)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def upgrade_derived(database: Database, signals: Iterable[str]) -> None:
    """Give the derived data a table for each signal, keeping all that it holds."""
    needed = {"state", "thumbnails", *(f"parts_{name}" for name in signals)}
    with database.connect() as connection:
        if needed <= _tables(connection):
            return
        if not _tables(connection):
            # Small pages leave least room unused around a thumbnail, and freed ones leave the file.
            connection.executescript("PRAGMA page_size = 1024; PRAGMA auto_vacuum = FULL;")
    with database.write() as connection:
        if not _tables(connection):
            _run(connection, _DERIVED_TABLES)
        if not {"state", "thumbnails"} <= _tables(connection):
            raise DamagedLibraryError(f"{database.path} lacks a table.")
        for old in _tables(connection) & _RENAMED.keys():
            _run(
                connection,
                f"ALTER TABLE {old} RENAME maker TO version;"
                f"ALTER TABLE {old} RENAME vector TO vectors; ALTER TABLE {old} ADD labels;"
                f"ALTER TABLE {old} RENAME TO parts_{_RENAMED[old]};",
            )
        for table in needed - _tables(connection):
            columns = "key TEXT PRIMARY KEY, version TEXT, vectors BLOB, labels"
            connection.execute(f"CREATE TABLE {table} ({columns})")
            if table == "parts_text":
                _run(connection, "DROP TABLE IF EXISTS terms;" + _TERMS)


def _format(database: Database, connection: Connection) -> int:
    """Read the format of a library, and refuse one that is newer than we are."""
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise NewerLibraryError(
            f"{database.path} has format {version}, from a newer URQE Gallery. "
            "Upgrade to open it; nothing was changed."
        )
    tables = _tables(connection)
    if not ("fingerprints" in tables if version else not tables):
        raise DamagedLibraryError(f"{database.path} is not a library's database.")
    return version


def _tables(connection: Connection) -> set[str]:
    return {name for (name,) in connection.execute("SELECT name FROM sqlite_schema")}


def _run(connection: Connection, script: str) -> None:
    """Run statement by statement, since `executescript` would end the transaction."""
    pending = ""
    for piece in script.split(";"):
        pending += piece + ";"
        if sqlite3.complete_statement(pending):
            connection.execute(pending)
            pending = ""
