"""The JSON files that Google Takeout puts beside pictures: whose they are, and what they say."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from urqe_gallery.errors import LimitError
from urqe_gallery.media import dates
from urqe_gallery.media.bounded import read_file
from urqe_gallery.media.facts import Facts, position

# Takeout cuts a name to this length, and then adds the number of a duplicate and ".json".
_NAME_LIMIT = 46
_SUPPLEMENT = "supplemental-metadata"
# An edited copy has no JSON of its own. Its ending is in the language of the account.
_EDITED = (
    *("edited", "effects", "smile", "mix", "bearbeitet", "bewerkt", "edytowane", "modificato"),
    *("modifié", "ha editado", "editado", "editada", "editat", "redigeret", "redigert"),
    *("redigerad", "muokattu", "upraveno", "szerkesztve", "düzenlendi", "измененный"),
    *("編集済み", "수정됨", "已修改", "已編輯"),
)
_NUMBER = re.compile(r"(.*?)(\(\d+\))?", re.DOTALL)

_Key = tuple[str, str]  # A name, and the "(1)" of a duplicate.


class _Time(Struct):
    timestamp: int


class _Place(Struct):
    latitude: float = 0
    longitude: float = 0


class _Person(Struct):
    name: str = ""


class _Record(Struct, rename="camel"):
    photo_taken_time: _Time
    description: str | None = None
    geo_data: _Place | None = None
    geo_data_exif: _Place | None = None
    people: list[_Person] | None = None


def match(pictures: Iterable[bytes], jsons: Iterable[bytes]) -> dict[bytes, bytes]:
    """Map the names of one folder's pictures to the names of their JSON files."""
    exact: dict[_Key, bytes] = {}
    by_stem: dict[_Key, bytes] = {}
    for json in jsons:
        name, number = _numbered(_split(json)[0])
        name = _without_supplement(name)
        for index, key in ((exact, name), (by_stem, os.path.splitext(name)[0])):
            index[key, number] = max(json, index.get((key, number), b""))
    found = {}
    for picture in pictures if exact else ():
        stem, suffix = _split(picture)
        original = _unedited(stem)
        choices = [exact.get(key) for key in (*_keys(stem, suffix), *_keys(original, suffix))]
        if original != stem:  # The edit of a HEIC or RAW file is a JPEG.
            choices.append(by_stem.get(_numbered(original)))
        if choice := next(filter(None, choices), None):
            found[picture] = choice
    return found


def read(path: Path) -> tuple[Facts, list[str]]:
    """The facts, and the names of the people. A file that is not Takeout's gives neither."""
    try:
        record = msgspec.json.decode(read_file(path), type=_Record, strict=False)
        seconds = record.photo_taken_time.timestamp
        time = dates.from_timestamp(seconds) if seconds else Facts()
    except (OSError, LimitError, ValueError, OverflowError, RecursionError, msgspec.DecodeError):
        return Facts(), []
    places = filter(None, (record.geo_data, record.geo_data_exif))
    where = next(filter(None, (position(each.latitude, each.longitude) for each in places)), None)
    facts = replace(time, caption=(record.description or "").strip() or None, position=where)
    return facts, [person.name for person in record.people or ()]


def _split(name: bytes) -> tuple[str, str]:
    return os.path.splitext(unicodedata.normalize("NFC", name.decode(errors="surrogateescape")))


def _numbered(stem: str) -> _Key:
    found = _NUMBER.fullmatch(stem)
    return (found[1], found[2] or "") if found else (stem, "")


def _without_supplement(name: str) -> str:
    head, dot, tail = name.rpartition(".")
    return head if dot and _SUPPLEMENT.startswith(tail) else name


def _unedited(stem: str) -> str:
    name, number = _numbered(stem)
    head, dash, tail = name.rpartition("-")
    is_cut = len(name) >= _NAME_LIMIT and any(each.startswith(tail) for each in _EDITED)
    return head + number if dash and (is_cut or tail.lower() in _EDITED) else stem


def _keys(stem: str, suffix: str) -> Iterator[_Key]:
    """What a picture's JSON may be called, the surest first."""
    is_whole = len(stem) <= _NAME_LIMIT  # Only then can a "(1)" be part of the name itself.
    for name, number in ((stem, ""), _numbered(stem)) if is_whole else (_numbered(stem),):
        whole = name + suffix
        yield whole, number
        yield _without_supplement(whole[:_NAME_LIMIT]), number
        cut_as_bytes = whole.encode(errors="surrogateescape")[:_NAME_LIMIT]
        yield _without_supplement(cut_as_bytes.decode(errors="ignore")), number
    yield _numbered(stem)
