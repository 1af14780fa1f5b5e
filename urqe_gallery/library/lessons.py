"""All that a library has learned, named so that another library can take it in."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass

from urqe_gallery.library.records import picture_variable, read_records, word_variable
from urqe_gallery.library.storage.database import EACH, Connection, listed
from urqe_gallery.library.storage.store import Store
from urqe_gallery.library.words import IS_NAMED
from urqe_gallery.spelling import LEVEL, as_texts, key_of, lineage, tidy

PICTURE, KEYWORD, PHRASE = range(3)
"""The kinds of variable."""
SEARCH, TAGS = range(2)
"""The kinds of record."""

_SECONDS_A_DAY = 86_400
# A picture's record of tags is named after the picture, so it is the same one in every library.
_TAGS_NAMESPACE = uuid.UUID("6c1f7a52-93d4-4b0e-8a57-2f3de1c0b9a4")


@dataclass(frozen=True)
class Record:
    """Variables and their values: 0 for disliked, excluded or refused, and up to 1."""

    kind: int
    uuid: str
    time: float
    values: dict[int, float]


@dataclass(frozen=True)
class Lessons:
    """What an import takes from a file. A picture's name is its fingerprints, with spaces."""

    kinds: list[int]
    names: list[str]
    records: list[Record]


def gather(store: Store, leave_out: Iterable[str] = ()) -> tuple[Lessons, list[int]]:
    """The library's records, and which of its own variables each of the file's stands for."""
    with store.database.read() as connection:
        words = _describe_words(connection, leave_out)
        values = {
            key: kept
            for key, own in read_records(connection).items()
            if (kept := {each: v for each, v in own.items() if each % 2 == 0 or each in words})
        }
        for key, members in values.items():
            if key % 2:
                members[picture_variable(key // 2)] = 1.0
        used = set().union(*values.values())
        described = _describe_pictures(connection, used) | words
        searches = connection.execute("SELECT 2 * id, uuid, finished FROM searches WHERE finished")
        # Only the day of a search goes out.
        origins = {key: (SEARCH, own, time - time % _SECONDS_A_DAY) for key, own, time in searches}
    # A picture can be tagged in the instant that its folder is removed.
    variables = sorted(used & described.keys(), key=described.__getitem__)
    number = {variable: position for position, variable in enumerate(variables)}
    records = []
    for key, members in values.items():
        if not members.keys() <= number.keys():
            continue
        if key % 2:
            fingerprint = described[key - 1][1].partition(" ")[0]
            origins[key] = (TAGS, str(uuid.uuid5(_TAGS_NAMESPACE, fingerprint)), 0.0)
        records.append(Record(*origins[key], {number[v]: value for v, value in members.items()}))
    kinds = [described[variable][0] for variable in variables]
    return Lessons(kinds, [described[variable][1] for variable in variables], records), variables


def _describe_words(connection: Connection, leave_out: Iterable[str]) -> dict[int, tuple[int, str]]:
    """The keywords and phrases that go out.

    Leaving a keyword out takes its children with it. A name that is no keyword's in full stands
    for those so named under any parent.
    """
    rows = connection.execute(f"SELECT id, is_phrase, key, name FROM words WHERE {IS_NAMED}")
    words = rows.fetchall()
    typed = {key_of(tidy(text)) for text in as_texts(leave_out)}
    paths = {LEVEL.join(level.strip() for level in key.split(LEVEL)) for key in typed}
    loose = paths.difference(*([key] if flag else lineage(key) for _, flag, key, _ in words))

    def is_kept(is_phrase: bool, key: str) -> bool:
        if is_phrase:
            return key not in typed
        return paths.isdisjoint(lineage(key)) and loose.isdisjoint(key.split(LEVEL))

    return {
        word_variable(word): (PHRASE if is_phrase else KEYWORD, name)
        for word, is_phrase, key, name in words
        if is_kept(is_phrase, key)
    }


def _describe_pictures(connection: Connection, variables: set[int]) -> dict[int, tuple[int, str]]:
    """Each picture's fingerprints, the current one first."""
    rows = connection.execute(
        "SELECT id, pictures.fingerprint, fingerprints.fingerprint FROM pictures"
        f" JOIN fingerprints ON picture = id WHERE id IN {EACH}",
        (listed(variable // 2 for variable in variables if variable % 2 == 0),),
    )
    names: dict[int, str] = {}
    for picture, current, other in rows:
        names[picture] = names.get(picture, current) + ("" if other == current else f" {other}")
    return {picture_variable(picture): (PICTURE, name) for picture, name in names.items()}
