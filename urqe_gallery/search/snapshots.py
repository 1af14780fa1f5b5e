"""What is held in memory, saved beside the library so that the next start is quick."""

import zipfile
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from urqe_gallery.content.semantic import MODEL_ID
from urqe_gallery.errors import StorageError
from urqe_gallery.files import atomic_write
from urqe_gallery.library.store import Store

# Raise this whenever a snapshot's arrays change in name or meaning.
_LAYOUT = 2


def save(store: Store, name: str, revision: int, arrays: Mapping[str, Any]) -> None:
    """Save if there is room. A snapshot only ever saves time."""
    with suppress(StorageError), atomic_write(store.directory / f"{name}.cache") as stream:
        np.savez(stream, origin=_origin(store), revision=revision, **arrays)


def load(store: Store, name: str) -> tuple[int, dict[str, Any]] | None:
    """The revision and arrays of a snapshot; None if it is absent, damaged or out of place."""
    with (
        suppress(OSError, ValueError, KeyError, EOFError, NotImplementedError, zipfile.BadZipFile),
        (store.directory / f"{name}.cache").open("rb") as stream,
        np.load(stream, allow_pickle=False) as file,
    ):
        revision = int(file["revision"])
        is_past = revision <= store.database.value("SELECT revision FROM state")
        if is_past and file["origin"] == _origin(store):
            return revision, {key: file[key] for key in set(file.files) - {"origin", "revision"}}
    return None


def clear(store: Store) -> None:
    for path in store.directory.glob("*.cache"):
        path.unlink(missing_ok=True)


def _origin(store: Store) -> str:
    identity = store.database.value("SELECT identity FROM state")
    return f"{_LAYOUT} {identity} {store.derived.identity} {MODEL_ID}"
