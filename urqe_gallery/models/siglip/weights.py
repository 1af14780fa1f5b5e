"""Reading and writing safetensors files a piece at a time, so that neither needs much memory."""

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from urqe_gallery.errors import SemanticModelError
from urqe_gallery.progress import Progress

_TYPES: dict[str, np.dtype[Any]] = {"F32": np.dtype("<f4"), "F16": np.dtype("<f2")}
_LENGTH_BYTES = 8
# A real header is 50 kB; a damaged length must not make us read the whole file.
_HEADER_BYTES = 1024**2
_CHUNK_VALUES = 4 * 1024**2


class Weights:
    """The tensors of one file, by name. Nothing is read until it is asked for."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            with path.open("rb") as stream:
                length = int.from_bytes(stream.read(_LENGTH_BYTES), "little")
                header: dict[str, Any] = json.loads(stream.read(min(length, _HEADER_BYTES)))
        except (OSError, ValueError) as error:
            raise damaged(path) from error
        header.pop("__metadata__", None)
        self._entries = header
        self._start = _LENGTH_BYTES + length

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        shape = self._entries[name]["shape"]
        return self._read(name, 0, math.prod(shape)).reshape(shape)

    def rows(self, name: str, numbers: Iterable[int]) -> NDArray[np.float32]:
        """Some rows of a table too large to load."""
        width = self._entries[name]["shape"][1]
        return np.stack([self._read(name, number * width, width) for number in numbers])

    def save_halved(self, target: Path, stage: str, progress: Progress) -> None:
        """Write every tensor to `target` as float16."""
        sizes = {name: math.prod(entry["shape"]) for name, entry in self._entries.items()}
        header = {}
        total = 0
        for name, size in sizes.items():
            span = [total, total + size * _TYPES["F16"].itemsize]
            shape = self._entries[name]["shape"]
            header[name] = {"dtype": "F16", "shape": shape, "data_offsets": span}
            total = span[1]
        text = json.dumps(header).encode()
        with target.open("wb") as stream:
            stream.write(len(text).to_bytes(_LENGTH_BYTES, "little") + text)
            done = 0
            for name, size in sizes.items():
                for first in range(0, size, _CHUNK_VALUES):
                    values = self._read(name, first, min(_CHUNK_VALUES, size - first))
                    done += stream.write(values.astype(_TYPES["F16"]).tobytes())
                    progress(stage, done, total)

    def _read(self, name: str, first: int, count: int) -> NDArray[np.float32]:
        entry = self._entries[name]
        kind = _TYPES[entry["dtype"]]
        offset = self._start + entry["data_offsets"][0] + first * kind.itemsize
        try:
            values = np.fromfile(self._path, kind, count, offset=offset)
        except (OSError, ValueError) as error:
            raise damaged(self._path) from error
        if len(values) < count:
            raise damaged(self._path)
        return values.astype(np.float32, copy=False)


def damaged(path: Path) -> SemanticModelError:
    return SemanticModelError(
        f"The semantic model's file {path} is missing or damaged. "
        "Run `urqe-gallery model remove`, then `urqe-gallery model install`."
    )
