"""What is held in memory, saved beside the library so that the next start is quick."""

import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

import numpy as np

from urqe_gallery.errors import StorageError
from urqe_gallery.files import atomic_write
from urqe_gallery.library.storage.store import Store
from urqe_gallery.log import log

T = TypeVar("T")
Name = Literal["pictures", "network"]

# Raise this whenever a snapshot's arrays change in name or meaning.
_LAYOUT = 3


def save(store: Store, name: Name, revision: int, arrays: Mapping[str, Any]) -> None:
    """Save if there is room. A snapshot only ever saves time."""
    with suppress(StorageError), atomic_write(_path(store, name)) as stream:
        # The origin comes last, so that a file that has lost some arrays has lost it too.
        np.savez(stream, revision=revision, **arrays, origin=_origin(store))


def load(store: Store, name: Name, build: Callable[[int, dict[str, Any]], T]) -> T | None:
    """What `build` makes of a snapshot's revision and arrays; None if it cannot be trusted."""
    try:
        arrays = _read(_path(store, name))
        origin, revision = str(arrays.pop("origin")), int(arrays.pop("revision"))
        if revision <= store.revision and origin == _origin(store):
            return build(revision, arrays)
    except FileNotFoundError:
        pass
    # Damage, or the arrays of another version, surface as nearly any kind of error.
    except Exception as error:
        log.info("%s.cache is made again after %s", name, type(error).__name__)
    return None


def clear(store: Store) -> None:
    for name in get_args(Name):
        path = _path(store, name)
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise StorageError(
                f"Could not delete {path}: {error.strerror}. Delete it yourself."
            ) from error


def _path(store: Store, name: Name) -> Path:
    return store.directory / f"{name}.cache"


def _read(path: Path) -> dict[str, Any]:
    arrays = {}
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            with archive.open(member) as stream:
                arrays[member.removesuffix(".npy")] = np.lib.format.read_array(stream)
                # The checksum is tested at a member's end, which a damaged shape stops short of.
                if stream.read(1):
                    raise zipfile.BadZipFile(member)
    return arrays


def _origin(store: Store) -> str:
    identity = store.database.value("SELECT identity FROM state")
    versions = [store.derived.versions[signal] for signal in ("colour", "palette", "embedding")]
    return f"{_LAYOUT} {identity} {store.derived.identity} {versions}"
