"""The table of keywords and phrases, which tags and searches point into."""

from collections.abc import Iterable
from typing import NamedTuple

from urqe_gallery.library.storage.database import EACH, Connection, Database, listed
from urqe_gallery.spelling import LEVEL, key_of, leaf_of, lineage, text_key, tokens

_AFTER_LEVEL = chr(ord(LEVEL) + 1)

IS_USED = """(
    EXISTS (SELECT 1 FROM tags WHERE word = words.id)
    OR EXISTS (SELECT 1 FROM search_words WHERE word = words.id)
)"""
"""In SQL on `words`: whether any tag or search holds the word."""

IS_NAMED = f"({IS_USED} OR EXISTS (SELECT 1 FROM refusals WHERE word = words.id))"
"""Like `IS_USED`, but a refusal counts too."""


# A keyword's pictures are counted only this far, which is enough to put the common ones first.
_MOST_COUNTED = 1_000


class Word(NamedTuple):
    name: str
    is_phrase: bool


class Words:
    """Looking keywords and phrases up."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, text: str) -> int | None:
        """The keyword so spelled or, if there is none, the phrase."""
        query = "SELECT id FROM words WHERE is_phrase IN (0, 1) AND key = ? ORDER BY is_phrase"
        word: int | None = self._database.value(query, text_key(text))
        return word

    def describe(self, words: Iterable[int]) -> dict[int, Word]:
        query = f"SELECT id, name, is_phrase FROM words WHERE id IN {EACH} ORDER BY id"
        rows = self._database.rows(query, listed(words))
        return {word: Word(name, bool(is_phrase)) for word, name, is_phrase in rows}

    def keywords_named(self, text: str) -> list[int]:
        """What a typed keyword stands for: those so named, under any parent, and their children."""
        query = (
            "SELECT id FROM words WHERE is_phrase = 0 AND instr(?1 || key || ?1, ?1 || ?2 || ?1)"
        )
        return self._database.column(query, LEVEL, text_key(text))

    def holding(self, token: str) -> dict[int, list[str]]:
        """The tokens of each word that contains `token`."""
        query = "SELECT rowid, tokens FROM word_text WHERE word_text MATCH ?"
        return {word: own.split() for word, own in self._database.rows(query, f'"{token}"')}

    def starting_with(self, key: str, count: int) -> list[Word]:
        """The words in use that have a level or a word that starts so, the most used first."""
        rows = self._database.rows(
            "SELECT name, is_phrase FROM words"
            " WHERE (instr(' ' || replace(key, ?2, ' '), ' ' || ?1) OR instr(key, ?1) = 1)"
            f" AND {IS_USED} AND NOT (is_phrase AND key = ?1)"
            " ORDER BY is_phrase, key != ?1, instr(key, ?1) != 1,"
            " -(SELECT count(*) FROM (SELECT 1 FROM tags WHERE word = id LIMIT ?4)), key LIMIT ?3",
            *(key, LEVEL, count, _MOST_COUNTED),
        )
        return [Word(*row) for row in rows]

    def text_keys(self) -> set[str]:
        with self._database.connect() as connection:
            return text_keys(connection)

    def phrases(self, after: int, others: Iterable[int]) -> dict[int, str]:
        """The keys of the phrases that are newer than word `after`, or among `others`."""
        # The plus is a hint to the query planner: go by id, not through the index of all phrases.
        query = f"SELECT id, key FROM words WHERE (id > ? OR id IN {EACH}) AND +is_phrase"
        return dict(self._database.rows(query, after, listed(others)))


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
    """The keys under which the embeddings of the words in use are stored."""
    rows = connection.execute(f"SELECT key, is_phrase FROM words WHERE {IS_USED}")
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
