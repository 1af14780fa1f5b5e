"""What is held in memory, saved beside the library so that the next start is quick."""

import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from urqe_gallery.errors import StorageError
from urqe_gallery.files import atomic_write
from urqe_gallery.library.storage.store import Store
from urqe_gallery.models.siglip import MODEL_ID

Name = Literal["pictures", "network"]

# Raise this whenever a snapshot's arrays change in name or meaning.
_LAYOUT = 2


def save(store: Store, name: Name, revision: int, arrays: Mapping[str, Any]) -> None:
    """Save if there is room. A snapshot only ever saves time."""
    with suppress(StorageError), atomic_write(_path(store, name)) as stream:
        # The origin comes last, so that a file that has lost some arrays has lost it too.
        np.savez(stream, revision=revision, **arrays, origin=_origin(store))


def load(store: Store, name: Name) -> tuple[int, dict[str, Any]] | None:
    """The revision and arrays of a snapshot; None if it is absent, damaged or out of place."""
    try:
        arrays = _read(_path(store, name))
        origin, revision = str(arrays.pop("origin")), int(arrays.pop("revision"))
    # Damage surfaces from zipfile and numpy as nearly any kind of error.
    except Exception:
        return None
    is_past = revision <= store.database.value("SELECT revision FROM state")
    return (revision, arrays) if is_past and origin == _origin(store) else None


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
    return f"{_LAYOUT} {identity} {store.derived.identity} {MODEL_ID}"
