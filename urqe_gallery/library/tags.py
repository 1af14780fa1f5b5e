"""Looking up which pictures carry, or have refused, which keywords."""

from collections.abc import Collection, Iterable

from urqe_gallery.arrays import Ids
from urqe_gallery.library.storage.database import EACH, Database, listed
from urqe_gallery.query import LIKED
from urqe_gallery.spelling import lineage


class Tags:
    def __init__(self, database: Database) -> None:
        self._database = database

    def tagged(self) -> Ids:
        return self._database.pictures("SELECT DISTINCT picture FROM tags")

    def carriers(self, words: Iterable[int], limit: int = -1) -> Ids:
        """A picture comes once for each of these keywords that it carries."""
        query = f"SELECT picture FROM tags WHERE word IN {EACH} LIMIT ?"
        return self._database.pictures(query, listed(words), limit)

    def count(self, word: int) -> int:
        count: int = self._database.value("SELECT count(*) FROM tags WHERE word = ?", word)
        return count

    def refusers(self, words: Iterable[int]) -> Ids:
        query = f"SELECT picture FROM refusals WHERE word IN {EACH}"
        return self._database.pictures(query, listed(words))

    def of(self, pictures: Iterable[int]) -> list[tuple[int, int]]:
        """Each (picture, keyword)."""
        query = f"SELECT picture, word FROM tags WHERE picture IN {EACH}"
        return self._database.rows(query, listed(pictures))

    def refused_by(self, pictures: Iterable[int]) -> list[tuple[int, int]]:
        """Each (picture, keyword)."""
        query = f"SELECT picture, word FROM refusals WHERE picture IN {EACH}"
        return self._database.rows(query, listed(pictures))

    def searched_for(self, pictures: Iterable[int]) -> list[tuple[int, int, int, int]]:
        """Each (picture, word, likes, marks), over the finished searches that wanted the word."""
        return self._database.rows(
            f"SELECT picture, word, sum(value >= {LIKED}), count(*) FROM marks"
            " JOIN search_words USING (search) JOIN searches ON id = search"
            f" WHERE picture IN {EACH} AND wanted AND finished GROUP BY picture, word",
            listed(pictures),
        )

    def judged_since(self, revision: int) -> tuple[Ids, Ids]:
        """The pictures whose tags or refusals have changed since, and those of them with any."""
        changed = "SELECT key / 2 AS picture FROM records WHERE revision > ? AND key % 2"
        judged = (
            f"{changed} AND (EXISTS (SELECT 1 FROM tags WHERE tags.picture = key / 2)"
            " OR EXISTS (SELECT 1 FROM refusals WHERE refusals.picture = key / 2))"
        )
        return self._database.pictures(changed, revision), self._database.pictures(judged, revision)

    def by_path(self) -> list[tuple[bytes, str]]:
        """Each shown picture's path with each of its keywords, in order."""
        return self._database.rows(
            "SELECT path, name FROM tags JOIN pictures ON pictures.id = picture"
            " JOIN words ON words.id = word WHERE path IS NOT NULL ORDER BY path, key"
        )

    def left_behind(self) -> list[tuple[bytes, int, str]]:
        """Each (path, picture, keyword) where the file may be an edit of one that had it."""
        return self._database.rows(
            "SELECT DISTINCT files.path, files.picture, name FROM former"
            " JOIN files ON files.path = former.path AND files.fingerprint = successor"
            " JOIN fingerprints AS old ON old.fingerprint = former.fingerprint"
            " JOIN pictures ON pictures.id = old.picture AND pictures.path IS NULL"
            " JOIN tags ON tags.picture = old.picture JOIN words ON words.id = word"
            " WHERE verdict = 1 AND state != 'deleted' AND word NOT IN ("
            "   SELECT word FROM tags WHERE picture = files.picture"
            "   UNION SELECT word FROM refusals WHERE picture = files.picture) ORDER BY key"
        )

    def commonest(self, fewest: int, limit: int) -> list[tuple[int, str]]:
        """The ids and names of the keywords on at least so many pictures, the most used first."""
        return self._database.rows(
            "SELECT id, name FROM tags JOIN words ON id = word GROUP BY word"
            " HAVING count(*) >= ? ORDER BY -count(*), key LIMIT ?",
            *(fewest, limit),
        )

    def shared_by(self, pictures: Iterable[int], fewest: float) -> list[str]:
        """The keywords on at least so many of these pictures, those most their own first."""
        return self._database.column(
            f"SELECT name FROM tags JOIN words ON id = word WHERE picture IN {EACH}"
            " GROUP BY word HAVING count(*) >= ? ORDER BY -1.0 * count(*) * count(*)"
            " / (SELECT count(*) FROM tags AS every WHERE every.word = id)",
            *(listed(pictures), fewest),
        )

    def answered_by(self, pictures: Collection[int]) -> set[str]:
        """The keys of the keywords that each has refused, or carries itself or a child of."""
        rows = self._database.rows(
            "SELECT key, min(is_tag) FROM words JOIN ("
            f"  SELECT word, 1 AS is_tag FROM tags WHERE picture IN {EACH}"
            f"  UNION ALL SELECT word, 0 FROM refusals WHERE picture IN {EACH}"
            ") ON id = word GROUP BY word HAVING count(*) >= ?",
            *(listed(pictures), listed(pictures), len(pictures)),
        )
        return {level for key, is_tag in rows for level in (lineage(key) if is_tag else [key])}
