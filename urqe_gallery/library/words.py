"""The table of keywords and phrases, which tags and searches point into."""

from urqe_gallery.library.storage.database import Connection
from urqe_gallery.spelling import LEVEL, key_of, leaf_of, lineage, tokens

_AFTER_LEVEL = chr(ord(LEVEL) + 1)

IS_USED = """(
    EXISTS (SELECT 1 FROM tags WHERE word = words.id)
    OR EXISTS (SELECT 1 FROM search_words WHERE word = words.id)
)"""
"""In SQL on `words`: whether any tag or search holds the word."""

IS_NAMED = f"({IS_USED} OR EXISTS (SELECT 1 FROM refusals WHERE word = words.id))"
"""Like `IS_USED`, but a refusal counts too."""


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


def keywords_named(connection: Connection, name: str) -> list[int]:
    """What a typed keyword stands for: those so named, under any parent, and their children."""
    query = "SELECT id FROM words WHERE is_phrase = 0 AND instr(?1 || key || ?1, ?1 || ?2 || ?1)"
    return [word for (word,) in connection.execute(query, (LEVEL, key_of(name)))]


def words_holding(connection: Connection, token: str) -> list[tuple[int, bool, str]]:
    """The id, phrase flag and tokens of each word that contains `token`."""
    return connection.execute(
        "SELECT id, is_phrase, tokens FROM word_text JOIN words ON id = word_text.rowid"
        " WHERE word_text MATCH ?",
        (f'"{token}"',),
    ).fetchall()


def prune_words(connection: Connection) -> None:
    """Delete the words that nothing refers to, other than the ancestors of keywords that stay."""
    pruned = connection.execute(
        f"DELETE FROM words AS doomed WHERE id NOT IN (SELECT id FROM words WHERE {IS_NAMED})"
        " AND (is_phrase OR NOT EXISTS (SELECT 1 FROM words WHERE is_phrase = 0"
        f"   AND key > doomed.key || ? AND key < doomed.key || ? AND {IS_NAMED}))"
        " RETURNING id",
        (LEVEL, _AFTER_LEVEL),
    ).fetchall()
    connection.executemany("DELETE FROM word_text WHERE rowid = ?", pruned)
    # The text index keeps deleted entries until it is merged.
    connection.execute("INSERT INTO word_text (word_text) VALUES ('optimize')")


def text_keys(connection: Connection) -> set[str]:
    """The keys under which the words' vectors are stored."""
    rows = connection.execute("SELECT key, is_phrase FROM words")
    return {key if is_phrase else leaf_of(key) for key, is_phrase in rows}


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
