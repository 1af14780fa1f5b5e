"""The library's keywords out to a sheet, and in from one."""

import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path, PureWindowsPath

from urqe_gallery.errors import InvalidInputError, NotFoundError
from urqe_gallery.exchange.csv.sheet import read_keywords, write_keywords
from urqe_gallery.exchange.reports import CsvReport
from urqe_gallery.library.keywords import Keywords
from urqe_gallery.library.pictures import Pictures
from urqe_gallery.library.storage.store import Store
from urqe_gallery.library.tags import Tags
from urqe_gallery.media.keywords import Levels
from urqe_gallery.paths import printable, to_path
from urqe_gallery.spelling import LEVEL, key_of, keyword_name, tidy


def export_csv(store: Store, file: Path) -> int:
    keywords: dict[bytes, list[Levels]] = defaultdict(list)
    for path, name in Tags(store.database).by_path():
        keywords[path].append(tuple(name.split(LEVEL)))
    write_keywords(file, ((to_path(path), own) for path, own in keywords.items()))
    return len(keywords)


def import_csv(store: Store, file: Path, encoding: str | None) -> CsvReport:
    rows = read_keywords(file, encoding)
    matcher = _Matcher(store, file.parent)
    tagged: dict[str, list[int]] = defaultdict(list)
    unmatched = []
    for row in rows:
        try:
            names = [keyword_name(LEVEL.join(levels)) for levels in row.keywords]
            picture = matcher.match(row.path)
        except NotFoundError as error:
            unmatched.append((row.line, str(error)))
            continue
        except InvalidInputError as error:
            raise InvalidInputError(f"{printable(file)}, line {row.line}: {error}") from error
        for name in names:
            tagged[name].append(picture)
    return CsvReport(Keywords(store).tag_pictures(tagged), unmatched)


class _Matcher:
    """Finds the picture that a sheet names: by its path, or by an end of it that only one has."""

    def __init__(self, store: Store, beside: Path) -> None:
        self._store = store
        self._beside = beside
        self._by_ending: dict[int, dict[Levels, set[int]]] = {}

    def match(self, cell: str) -> int:
        # As the system spells it, which in an ASCII locale differs.
        typed = os.fsdecode(cell.encode(errors="surrogateescape"))
        if picture := Pictures(self._store).find(self._beside / os.path.expanduser(typed)):
            return picture
        parts = _parts(typed)
        found = self._endings(len(parts)).get(parts, set())
        if len(found) != 1:
            problem = f"could be any of {len(found)} pictures" if found else "is not in the library"
            raise NotFoundError(f"{printable(typed)} {problem}")
        return next(iter(found))

    def _endings(self, length: int) -> dict[Levels, set[int]]:
        if length not in self._by_ending:
            self._by_ending[length] = defaultdict(set)
            for parts, picture in self._files:
                self._by_ending[length][parts[-length:]].add(picture)
        return self._by_ending[length]

    @cached_property
    def _files(self) -> list[tuple[Levels, int]]:
        return [(_parts(os.fsdecode(path)), own) for path, own in Pictures(self._store).all_paths()]


def _parts(path: str) -> Levels:
    return PureWindowsPath(key_of(tidy(printable(path)))).parts
