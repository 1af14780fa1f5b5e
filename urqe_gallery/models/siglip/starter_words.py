"""Everyday photo words and their embeddings, to suggest keywords in an untagged library."""

import hashlib
from contextlib import suppress
from pathlib import Path

import numpy as np

from urqe_gallery.bundled import RESOURCES
from urqe_gallery.errors import StorageError
from urqe_gallery.files import atomic_write
from urqe_gallery.models.siglip.encoders import TextEncoder, Vector
from urqe_gallery.models.siglip.release import EMBEDDING_SIZE, MODEL_ID, installed_folder
from urqe_gallery.progress import Progress, silent

# How far float16 can move the length of a unit vector. Damage moves it further.
_ROUNDING = 0.001


def vocabulary() -> tuple[list[str], Vector]:
    """The starter words and their embeddings, which are cached until the word list changes."""
    folder = installed_folder()
    words = read_words()
    with suppress(Exception), np.errstate(all="ignore"):  # Damage gives nearly any kind of error.
        stored = np.load(_cache_path(folder, words), allow_pickle=False).astype(np.float32)
        is_unit = np.allclose(np.linalg.norm(stored, axis=1), 1, atol=_ROUNDING)
        if is_unit and stored.shape == (len(words), EMBEDDING_SIZE):
            return words, stored
    return words, store_embeddings(folder)


def store_embeddings(folder: Path, progress: Progress = silent) -> Vector:
    """Embed the words with the model in `folder`, and cache them there if it is writable."""
    words = read_words()
    encoder = TextEncoder(folder)
    embeddings = np.empty((len(words), EMBEDDING_SIZE), np.float16)
    for number, word in enumerate(words):
        embeddings[number] = encoder.encode([word])[0]
        progress("Learning everyday words", number + 1, len(words))
    with suppress(StorageError), atomic_write(_cache_path(folder, words)) as stream:
        np.save(stream, embeddings, allow_pickle=False)
    return embeddings.astype(np.float32)


def read_words() -> list[str]:
    lines = (RESOURCES / "vocabulary.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def _cache_path(folder: Path, words: list[str]) -> Path:
    digest = hashlib.sha256("\n".join([MODEL_ID, *words]).encode()).hexdigest()
    return folder / f"vocabulary-{digest[:12]}.npy"
