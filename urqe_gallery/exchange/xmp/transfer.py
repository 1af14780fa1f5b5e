"""The library's keywords out to sidecars and copies."""

import itertools
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from urqe_gallery.errors import GalleryError, InvalidInputError, NotFoundError, StorageError
from urqe_gallery.exchange.reports import FileReport
from urqe_gallery.exchange.xmp.files import SidecarFinder, copy_picture, read_sidecar, write_sidecar
from urqe_gallery.exchange.xmp.packet import KeywordChange
from urqe_gallery.library.file_keywords import FileKeywords, Source, Sources
from urqe_gallery.library.indexing.folders import Folders
from urqe_gallery.library.indexing.scan import scan
from urqe_gallery.library.indexing.sidecars import is_raw
from urqe_gallery.library.pictures import Pictures
from urqe_gallery.library.storage.store import Store
from urqe_gallery.media.keywords import fold, holders
from urqe_gallery.media.metadata import keyword_lists
from urqe_gallery.paths import AnyPath, as_list, to_path
from urqe_gallery.progress import Progress
from urqe_gallery.spelling import key_of, tidy


def write_sidecars(store: Store, paths: Iterable[AnyPath] | None, progress: Progress) -> FileReport:
    """Merge with the sidecars of every file of these pictures, or of all that need one."""
    library, finder = FileKeywords(store), SidecarFinder()
    named = None if paths is None else as_list(paths)

    def chosen() -> list[tuple[int, bytes]]:
        return library.files(None if named is None else Pictures(store).require(named))

    def write(picture: int, path: Path) -> list[Path]:
        packets = _take_in(library, finder, picture)
        sidecars, written = finder.to_write(path), {}
        for kind, sidecar in sidecars.items():
            packet = packets.get(sidecar, b"")
            if packet := write_sidecar(sidecar, packet, _change(library, picture, packet), path):
                written[kind] = Source(_lists(packet), sidecar.stat().st_mtime_ns)
        library.note(picture, {os.fsencode(path): written}, is_ours=True)
        return [sidecars[kind] for kind in written]

    return _each_file("Writing sidecars", _scanned(store, chosen, progress), write, progress)


def copy_pictures(
    store: Store, paths: Iterable[AnyPath], folder: Path, with_keywords: bool, progress: Progress
) -> FileReport:
    library, finder, named = FileKeywords(store), SidecarFinder(), as_list(paths)
    files = _scanned(
        store, lambda: list(dict.fromkeys(map(Pictures(store).file_at, named))), progress
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        names = _FreeNames(os.listdir(folder))
    except OSError as error:
        raise StorageError(f"Could not use {folder}: {error.strerror}. Choose another.") from error

    def copy(picture: int, path: Path) -> list[Path]:
        destination, change = folder / names.take(path), None
        if with_keywords:
            _take_in(library, finder, picture)
            change = KeywordChange.of(library.of(picture), library.met(picture))
        # The JPEG of a pair is described by its RAW's sidecar.
        files = [path, *(to_path(other) for _, other in library.files([picture]))]
        sidecars = next(filter(any, map(finder.existing, files)), finder.existing(path))
        copy_picture(path, destination, sidecars, change)
        return [destination]

    return _each_file("Copying", files, copy, progress)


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
                self._taken.update([own, *sidecars[1:]] if is_raw(os.fsencode(name)) else [own])
                return name


def _scanned(
    store: Store, choose: Callable[[], list[tuple[int, bytes]]], progress: Progress
) -> list[tuple[int, bytes]]:
    """The chosen files, after a scan if one has been saved over: it may be another picture now."""
    files = choose()
    if outdated := Pictures(store).outdated(path for _, path in files):
        scan(store, Folders(store).around(path.parent for path in outdated), progress, lambda: None)
        return choose()
    return files


def _take_in(library: FileKeywords, finder: SidecarFinder, picture: int) -> dict[Path, bytes]:
    """Take in other programs' edits to all of a picture's sidecars, and return their contents."""
    packets: dict[Path, bytes] = {}
    files: dict[bytes, Sources] = defaultdict(dict)
    for _, path in library.files([picture]):
        for kind, sidecar in finder.to_write(to_path(path)).items():
            packets[sidecar], modified = read_sidecar(sidecar)
            if (lists := _lists(packets[sidecar])) is not None:
                files[path][kind] = Source(lists, modified)
    library.note(picture, files)
    return packets


def _change(library: FileKeywords, picture: int, packet: bytes) -> KeywordChange:
    """A name that the sidecar has as a face is not repeated there as a keyword."""
    held = holders(_lists(packet) or {})
    faces = {fold(keyword) for keyword, lists in held.items() if lists == {"people"}}
    return KeywordChange.of((e for e in library.of(picture) if fold(e) not in faces), held)


def _lists(packet: bytes) -> dict[str, list[str]] | None:
    with suppress(InvalidInputError):
        return keyword_lists(packet) if packet.strip() else None
    return None


def _each_file(
    stage: str,
    files: list[tuple[int, bytes]],
    write: Callable[[int, Path], list[Path]],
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
            report.written += write(picture, path)
        except (GalleryError, OSError) as error:
            report.failed.append((path, getattr(error, "strerror", None) or str(error)))
    return report
