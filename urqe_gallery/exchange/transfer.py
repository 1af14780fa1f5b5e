"""The library's keywords out to sidecars, copies and CSV, and in from CSV."""

import itertools
import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PureWindowsPath

from urqe_gallery.errors import GalleryError, InvalidInputError, NotFoundError, StorageError
from urqe_gallery.library.file_keywords import FileKeywords
from urqe_gallery.library.keywords import Keywords
from urqe_gallery.library.pictures import Pictures
from urqe_gallery.library.storage.store import Store
from urqe_gallery.library.storage.undo import Change
from urqe_gallery.library.tags import Tags
from urqe_gallery.media.keywords import Levels
from urqe_gallery.paths import printable, to_path
from urqe_gallery.progress import Progress
from urqe_gallery.spelling import LEVEL, key_of, keyword_name, tidy


@dataclass
class FileReport:
    """The files that were written, and the pictures that failed, with the reason."""

    written: list[Path] = field(default_factory=list)
    failed: list[tuple[Path, str]] = field(default_factory=list)


@dataclass(frozen=True)
class CsvReport:
    """`change.count` is the number of tags added. `unmatched` holds (line, reason)."""

    change: Change
    unmatched: list[tuple[int, str]]


def write_sidecars(store: Store, pictures: list[int] | None, progress: Progress) -> FileReport:
    """Write a sidecar beside every file of these pictures, or of all that need one."""
    from urqe_gallery.exchange.xmp.files import write_sidecar

    held = FileKeywords(store)

    def write(picture: int, path: Path) -> Path:
        keywords, removed = held.changes(picture)
        sidecar = write_sidecar(path, keywords, removed)
        held.note_written(picture, keywords)
        return sidecar

    files = held.files(pictures)
    return _each_file("Writing sidecars", files, write, progress)


def copy_pictures(
    store: Store, pictures: list[int], folder: Path, with_keywords: bool, progress: Progress
) -> FileReport:
    from urqe_gallery.exchange.xmp.files import copy_with_keywords

    try:
        folder.mkdir(parents=True, exist_ok=True)
        names = _FreeNames(os.listdir(folder))
    except OSError as error:
        raise StorageError(f"Could not use {folder}: {error.strerror}. Choose another.") from error

    def copy(picture: int, path: Path) -> Path:
        destination = folder / names.take(path)
        if with_keywords:
            copy_with_keywords(path, destination, *FileKeywords(store).changes(picture))
        else:
            _copy_exactly(path, destination)
        return destination

    paths = Pictures(store).paths(pictures)
    files = [(picture, os.fsencode(paths[picture])) for picture in pictures if picture in paths]
    return _each_file("Copying", files, copy, progress)


def export_csv(store: Store, file: Path) -> int:
    from urqe_gallery.exchange.csv.sheet import write_keywords

    keywords: dict[bytes, list[Levels]] = defaultdict(list)
    for path, name in Tags(store.database).by_path():
        keywords[path].append(tuple(name.split(LEVEL)))
    write_keywords(file, ((to_path(path), own) for path, own in keywords.items()))
    return len(keywords)


def import_csv(store: Store, file: Path, encoding: str | None) -> CsvReport:
    from urqe_gallery.exchange.csv.sheet import read_keywords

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


class _FreeNames:
    """Names for copies, such that none meets a file or a sidecar, in any letter case."""

    def __init__(self, names: Iterable[str]) -> None:
        self._taken = {key_of(tidy(name)) for name in names}
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: itertools.count(1))

    def take(self, original: Path) -> str:
        while True:
            number = next(self._numbers[original.name])
            stem = original.stem + (f" ({number})" if number > 1 else "")
            name = stem + original.suffix
            own, *sidecars = (key_of(tidy(each)) for each in (name, f"{name}.xmp", f"{stem}.xmp"))
            if self._taken.isdisjoint([own, *sidecars]):
                self._taken.add(own)
                return name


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


def _copy_exactly(source: Path, destination: Path) -> None:
    with source.open("rb") as original, destination.open("xb") as copy:
        try:
            shutil.copyfileobj(original, copy)
            copy.flush()
        except OSError:
            destination.unlink()
            raise
    status = source.stat()
    os.utime(destination, ns=(status.st_atime_ns, status.st_mtime_ns))


def _each_file(
    stage: str,
    files: list[tuple[int, bytes]],
    write: Callable[[int, Path], Path],
    progress: Progress,
) -> FileReport:
    """One file's failure does not stop the rest."""
    report = FileReport()
    for done, (picture, stored) in enumerate(files):
        progress(stage, done, len(files))
        path = to_path(stored)
        try:
            if not path.is_file():
                raise NotFoundError("The file is not there. Is its drive plugged in?")
            written = write(picture, path)
            report.written += [written] if written.exists() else []
        except (GalleryError, OSError) as error:
            report.failed.append((path, getattr(error, "strerror", None) or str(error)))
    return report
