"""The text that was read in pictures: showing it, looking words up in it, and doing without it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from urqe_gallery.arrays import Ids
from urqe_gallery.errors import StorageError
from urqe_gallery.files import atomic_write
from urqe_gallery.library.pictures import Pictures
from urqe_gallery.library.storage.database import EACH, listed
from urqe_gallery.library.storage.derived import Part
from urqe_gallery.library.storage.store import REVISION, Store
from urqe_gallery.models import ocr
from urqe_gallery.paths import AnyPath
from urqe_gallery.query import Box
from urqe_gallery.spelling import printed_terms

TEXT = "text"
"""The signal's name."""

READING_TEXT = "Reading printed text"
# A file, so that restoring a backup does not turn reading on again.
_OFF_NAME = "text.off"
_WITH_TEXT = "SELECT key FROM parts_text WHERE length(labels) > 2"


class Printed:
    """A library's printed text. It is only in `derived.db`, so in no backup or export."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._pictures = Pictures(store)

    @property
    def is_on(self) -> bool:
        """Whether this library reads text, given the extra `ocr`."""
        return not (self._store.directory / _OFF_NAME).exists()

    @property
    def hindrance(self) -> str:
        """Why no text is being read, with the remedy. Empty if it is."""
        if not self.is_on:
            return (
                "Printed text is turned off. Preferences, or `urqe-gallery text on`, turns it on."
            )
        return "" if ocr.is_installed() else ocr.MISSING

    def why_none(self, path: AnyPath) -> str:
        """Why `of` is empty for a picture."""
        if self._store.derived.has(TEXT, self._pictures.fingerprints(self._pictures.require(path))):
            return "No text was found in this picture."
        return self.hindrance or "This picture has not been read for text yet."

    def of(self, path: AnyPath) -> str:
        """A picture's text, line by line. Empty if it has none, or has not been read yet."""
        (key,) = self._pictures.fingerprints(self._pictures.require(path))
        words = self._store.derived.parts(TEXT, [key]).get(key, [])[1:]
        return "".join(word.text for word in words).rstrip()

    def turn_on(self) -> None:
        """The next indexing reads the text."""
        try:
            (self._store.directory / _OFF_NAME).unlink(missing_ok=True)
        except OSError as error:
            raise StorageError(f"Could not delete {error.filename}: {error.strerror}.") from error

    def turn_off(self) -> None:
        """Stop reading, in every process, and delete what was read past recovery."""
        with atomic_write(self._store.directory / _OFF_NAME) as stream:
            stream.write(b"While this file is here, printed text is not read.\n")
        self.may_read()

    def may_read(self) -> bool:
        """`is_on`. If not, whatever a pass has stored is deleted."""
        if self.is_on:
            return True
        store = self._store
        if store.derived.rows("SELECT 1 FROM parts_text LIMIT 1"):
            with store.write() as connection:
                connection.execute(
                    f"UPDATE pictures SET revision = {REVISION} WHERE fingerprint IN {EACH}",
                    (listed(key for (key,) in store.derived.rows(_WITH_TEXT)),),
                )
                connection.execute(
                    "REPLACE INTO pending SELECT ?, id, NULL, 0 FROM pictures", [TEXT]
                )
                store.derived.clear("terms", "parts_text")
            store.drop_traces([])
        return False


def as_parts(words: Sequence[tuple[str, Box]]) -> list[Part]:
    """Words as they are stored: after a part with their terms, which a trigger indexes."""
    terms = [term for text, _ in words for term in printed_terms(text)]
    first = Part(text=msgspec.json.encode(terms).decode())
    return [first, *(Part(None, *word) for word in words)] if terms else []


class Places(NamedTuple):
    """Where a term stands: the `tie_of` each picture, and the term's number in that picture."""

    ties: Ids
    numbers: Ids


class TermIndex:
    def __init__(self, store: Store) -> None:
        self._derived = store.derived
        self._pictures = Pictures(store)

    @property
    def is_empty(self) -> bool:
        return not self._derived.rows("SELECT 1 FROM terms LIMIT 1")

    def known(self, terms: Iterable[str]) -> list[str]:
        """Those of these that stand in any picture."""
        query = (
            "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM terms WHERE term = value)"
        )
        return [term for (term,) in self._derived.rows(query, listed(terms))]

    def starting(self, start: str, most: int) -> list[str]:
        """Longer terms that begin so."""
        query = "SELECT min(term) FROM terms WHERE term > ? AND term < ?"
        found = [start]
        while len(found) <= most and (
            term := self._derived.rows(query, found[-1], start + "\U0010ffff")[0][0]
        ):
            found.append(term)
        return found[1:]

    def places(self, term: str) -> Places:
        # Joined strings are many times faster than a row each.
        query = "SELECT group_concat(tie, '0'), group_concat(place) FROM terms WHERE term = ?"
        ties, numbers = self._derived.rows(query, term)[0]
        packed = bytes.fromhex(f"0{ties}" if ties else "")
        return Places(
            np.frombuffer(packed, ">i8").astype(np.int64),
            np.fromstring(numbers or "", np.int64, sep=","),
        )

    def terms_of(self, pictures: Sequence[int]) -> dict[int, list[str]]:
        """The terms of those pictures that have been read."""
        keys = self._pictures.fingerprints(pictures)
        found = self._derived.packed(TEXT, keys)
        return {
            picture: _terms_in(found[key][1] or b"[]")
            for picture, key in zip(pictures, keys, strict=True)
            if key in found
        }


def _terms_in(labels: bytes) -> list[str]:
    """Leaves the words and their boxes unparsed, which would take ten times as long."""
    first = msgspec.json.decode(labels, type=list[msgspec.Raw])[:1]
    return msgspec.json.decode(msgspec.json.decode(first[0])[0], type=list[str]) if first else []
