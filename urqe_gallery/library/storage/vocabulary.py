"""Entering words in the table of words, and erasing each with its last use.

Temporary triggers note in `touched` the words whose uses a transaction changes.
"""

from urqe_gallery.library.storage.database import EACH, Connection, listed
from urqe_gallery.spelling import LEVEL, key_of, leaf_of, lineage, tokens

_AFTER_LEVEL = chr(ord(LEVEL) + 1)

IS_USED = """(
    EXISTS (SELECT 1 FROM tags WHERE word = words.id)
    OR EXISTS (SELECT 1 FROM search_words WHERE word = words.id)
)"""
"""In SQL on `words`: whether any tag or search holds the word."""

IS_NAMED = f"({IS_USED} OR EXISTS (SELECT 1 FROM refusals WHERE word = words.id))"
"""Like `IS_USED`, but a refusal counts too."""

WORD_COLUMNS = {"words": "id", "tags": "word", "refusals": "word", "search_words": "word"}

_EVENTS = [("INSERT", "new"), ("DELETE", "old"), ("UPDATE", "new"), ("UPDATE", "old")]


def intern_keyword(connection: Connection, name: str) -> int:
    """The id of a tidy keyword. It and its ancestors are made if new, and keep their spelling."""
    word, spelled = 0, ""
    for level in lineage(name):
        word, spelled = _intern(connection, f"{spelled}{LEVEL}{leaf_of(level)}".lstrip(LEVEL))
    return word


def intern_phrase(connection: Connection, phrase: str) -> int:
    return _intern(connection, phrase, is_phrase=True)[0]


def family(connection: Connection, name: str, condition: str = IS_USED) -> list[tuple[int, str]]:
    """The ids and names of those of a keyword and its descendants that meet the condition."""
    key = key_of(name)
    return connection.execute(
        "SELECT id, name FROM words WHERE is_phrase = 0 AND key >= ?1 AND key < ?3"
        f" AND (key = ?1 OR key > ?2) AND {condition}",
        (key, key + LEVEL, key + _AFTER_LEVEL),
    ).fetchall()


def note_touched(connection: Connection) -> None:
    """Call at the start of each transaction."""
    if connection.execute("SELECT 1 FROM temp.sqlite_schema WHERE name = 'touched'").fetchone():
        return
    connection.execute("CREATE TEMP TABLE touched (word INTEGER PRIMARY KEY)")
    for table, column in WORD_COLUMNS.items():
        for event, row in _EVENTS:
            connection.execute(
                f"CREATE TEMP TRIGGER touch_{table}_{event}_{row} AFTER {event} ON {table} BEGIN"
                f" INSERT INTO touched VALUES ({row}.{column}) ON CONFLICT DO NOTHING; END"
            )


def prune_words(connection: Connection) -> None:
    """Have this transaction erase every unused word, also those that release 1.0 left behind."""
    connection.execute("INSERT OR IGNORE INTO touched SELECT id FROM words")


def erase_unused(connection: Connection) -> dict[int, str]:
    """Delete the touched words that nothing refers to, other than the ancestors of those that stay.

    Returns their ids, and the keys of their embeddings.
    """
    unused = connection.execute(
        f"SELECT is_phrase, key FROM words WHERE id IN touched AND NOT {IS_NAMED}"
    ).fetchall()
    erased = (
        unused
        and connection.execute(
            "DELETE FROM words AS doomed WHERE id IN (SELECT id FROM words"
            f"   WHERE is_phrase IN (0, 1) AND key IN {EACH} AND NOT {IS_NAMED})"
            " AND (is_phrase OR NOT EXISTS (SELECT 1 FROM words WHERE is_phrase = 0"
            f"   AND key > doomed.key || ? AND key < doomed.key || ? AND {IS_NAMED}))"
            " RETURNING id, key, is_phrase",
            (listed({level for _, key in unused for level in lineage(key)}), LEVEL, _AFTER_LEVEL),
        ).fetchall()
    )
    connection.execute("DELETE FROM touched")
    if erased:
        connection.executemany("DELETE FROM word_text WHERE rowid = ?", (e[:1] for e in erased))
        # The text index keeps deleted entries until it is merged.
        connection.execute("INSERT INTO word_text (word_text) VALUES ('optimize')")
    return {word: embedding_key(key, is_phrase) for word, key, is_phrase in erased}


def embedding_key(key: str, is_phrase: bool) -> str:
    return key if is_phrase else leaf_of(key)


def text_keys(connection: Connection) -> set[str]:
    """The keys under which the embeddings of the words in use are stored."""
    rows = connection.execute(f"SELECT key, is_phrase FROM words WHERE {IS_USED}")
    return {embedding_key(*row) for row in rows}


def _intern(connection: Connection, name: str, is_phrase: bool = False) -> tuple[int, str]:
    key = key_of(name)
    known = connection.execute(
        "SELECT id, name FROM words WHERE is_phrase = ? AND key = ?", (is_phrase, key)
    ).fetchone()
    if known is None:
        (word,) = connection.execute(
            "INSERT INTO words VALUES (NULL, ?, ?, ?) RETURNING id", (is_phrase, key, name)
        ).fetchone()
        spaced = " ".join(tokens(name))
        connection.execute("INSERT INTO word_text (rowid, tokens) VALUES (?, ?)", (word, spaced))
        return word, name
    word, spelled = known
    if spelled != name and not is_phrase and not family(connection, name):
        connection.execute("UPDATE words SET name = ? WHERE id = ?", (name, word))
        return word, name
    return word, spelled
