"""One of the networks in RapidOCR's package, on our runtime.

RapidOCR's own code opens a socket on import, can download models, enlarges every picture and pads
every line. So only its model files are used.
"""

from collections import Counter
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from urqe_gallery.arrays import Floats
from urqe_gallery.errors import GalleryError
from urqe_gallery.models import runtime

Pixels = NDArray[np.uint8]

# Compiled for one shape, a network is a quarter faster. That pays for one that has come so often.
_OFTEN = 12
# A copy keeps its working memory, about 200 bytes a pixel, so larger shapes get none.
_LARGEST_FIXED = 1_000_000


class Network:
    """It keeps a compiled copy for each of the `fixed_shapes` most frequent shapes of input."""

    def __init__(self, name: str, threads: int, fixed_shapes: int = 0) -> None:
        cv2.setNumThreads(1)
        path = Path(str(distribution("rapidocr").locate_file(f"rapidocr/models/{name}.onnx")))
        if not path.is_file():
            raise GalleryError(f"{path} is missing. Run `pip install '.[ocr]'` again.")
        precision: runtime.Precision = "bf16" if runtime.has_bf16() else "f32"
        self._compile = partial(runtime.compile_file, path, threads=threads, precision=precision)
        self._any, self.notes = self._compile((1, 3, -1, -1))
        self._fixed: dict[tuple[int, int], Any] = {}
        self._room = fixed_shapes
        self._seen: Counter[tuple[int, int]] = Counter()

    def run(self, pixels: Pixels, width: int) -> Floats:
        """The output for RGB pixels that are padded with grey to `width`, valid until the next."""
        batch = np.zeros((1, 3, len(pixels), width), np.float32)
        inner = batch[0, :, :, : pixels.shape[1]]
        np.multiply(pixels.transpose(2, 0, 1)[::-1], np.float32(2 / 255), out=inner)
        inner -= 1
        output: Floats = self._for((len(pixels), width)).infer([batch], share_outputs=True)[0][0]
        return output

    def _for(self, size: tuple[int, int]) -> Any:
        seen, fixed = self._seen, self._fixed
        seen[size] += 1
        if self._room and size not in fixed and size[0] * size[1] <= _LARGEST_FIXED:
            rival = min(fixed, key=seen.__getitem__) if len(fixed) == self._room else (0, 0)
            if seen[size] >= seen[rival] + _OFTEN:
                fixed.pop(rival, None)
                fixed[size] = self._compile((1, 3, *size))[0]
        return self._fixed.get(size, self._any)


def resized(pixels: Pixels, width: int, height: int) -> Pixels:
    way = cv2.INTER_AREA if height < 0.7 * len(pixels) else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=way), np.uint8)
