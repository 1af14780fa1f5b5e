"""Embedding pictures and phrases as unit vectors.

Inputs are never batched, so an embedding does not depend on what else was encoded with it.
"""

import hashlib
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from urqe_gallery.models.siglip import release
from urqe_gallery.models.siglip.release import EMBEDDING_SIZE, PATCH, SIDE, TOKENS
from urqe_gallery.models.siglip.weights import Weights, damaged

Vector = NDArray[np.float32]

_TOKEN_TABLE = "text_model.embeddings.token_embedding.weight"
_END_TOKEN = 1
_PAD_TOKEN = 0


class PictureEncoder:
    """Embeds pictures. Making one takes a second or two; threads may share it."""

    def __init__(
        self, threads: int = 0, *, allow_int8: bool = True, folder: Path | None = None
    ) -> None:
        """Zero threads means every core. Without `allow_int8` it computes in float32 anywhere.

        `folder` holds the model's files, and is the installed model's unless given.
        """
        folder = folder or release.installed_folder()
        weights = partial(verified_weights, folder, "vision_model")
        self._request = _compiled("picture", weights, folder, threads, allow_int8)
        self._lock = threading.Lock()

    def encode(self, image: Image.Image) -> Vector:
        """The picture's embedding, which is comparable with those of phrases."""
        whole: Vector = self.encode_with_regions(image)[0]
        return whole

    def encode_with_regions(self, image: Image.Image) -> Vector:
        """The picture's embedding, and then those of its regions, row by row."""
        patches = patches_of(image)
        with self._lock:
            return _unit(self._request.infer([patches])[0][0])


class TextEncoder:
    """Embeds phrases. Making one takes a second or two; threads may share it."""

    def __init__(self, folder: Path | None = None, *, allow_int8: bool = True) -> None:
        """The arguments are as for `PictureEncoder`."""
        folder = folder or release.installed_folder()
        pieces = verified_tokenizer(folder)
        self._weights = verified_weights(folder, "text_model")
        from sentencepiece import SentencePieceProcessor

        # Given as bytes, since SentencePiece cannot open every path that Python can.
        self._tokenizer = SentencePieceProcessor(model_proto=pieces)
        self._request = _compiled("text", lambda: self._weights, folder, 0, allow_int8)
        self._lock = threading.Lock()

    def encode(self, phrases: list[str]) -> Vector:
        """One embedding for each phrase. A long phrase is truncated.

        No prompt template is added: "a photo of …" makes German and Spanish queries much worse.
        """
        embeddings = np.empty((len(phrases), EMBEDDING_SIZE), np.float32)
        for number, phrase in enumerate(phrases):
            rows = self._weights.rows(_TOKEN_TABLE, self._tokens(phrase))
            with self._lock:
                embeddings[number] = self._request.infer([rows[None]])[0].ravel()
        return _unit(embeddings)

    def _tokens(self, phrase: str) -> list[int]:
        text = " ".join(phrase.lower().split())
        # A command line in another encoding leaves lone surrogates, which are not UTF-8.
        text = text.encode(errors="replace").decode()
        tokens = [*self._tokenizer.encode(text)[: TOKENS - 1], _END_TOKEN]
        return tokens + [_PAD_TOKEN] * (TOKENS - len(tokens))


def _compiled(
    name: str, weights: Callable[[], Weights], folder: Path, threads: int, allow_int8: bool
) -> Any:
    """A tower that is ready to run. In int8 it is kept in `folder`, and then needs no weights."""
    from urqe_gallery.models import runtime
    from urqe_gallery.models.siglip import products, towers

    def build(product: products.Product) -> tuple[runtime.Node, runtime.Node]:
        tower = towers.text_tower if name == "text" else towers.picture_tower
        return tower(weights(), product)

    if allow_int8 and (in_int8 := products.int8_here()):
        recipe = b"".join(Path(each.__file__ or "").read_bytes() for each in (products, towers))
        kept = runtime.Kept(folder / f"{name}-graph.compiled", recipe + repr(in_int8).encode())
        # Whether OpenVINO can compile the mixed-precision graph depends on the processor.
        with suppress(RuntimeError):
            return runtime.compile_graph(partial(build, in_int8), threads, "dynamic", kept)
    return runtime.compile_graph(partial(build, products.InFloat32()), threads, "f32")


def verified_weights(folder: Path, tower: str) -> Weights:
    weights = Weights(folder / release.WEIGHTS_NAME)
    weights.verify(tower, release.TOWER_CHECKSUMS[tower])
    return weights


def verified_tokenizer(folder: Path) -> bytes:
    path = folder / release.TOKENIZER.name
    with suppress(OSError):
        pieces = path.read_bytes()
        if hashlib.sha256(pieces).hexdigest() == release.TOKENIZER.sha256:
            return pieces
    raise damaged(path)


def model_pixels(image: Image.Image) -> Vector:
    """The picture as the model was trained to see it: resized to a square, in [-1, 1]."""
    square = image.convert("RGB").resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    return np.asarray(square, np.float32) / np.float32(127.5) - np.float32(1)


def patches_of(image: Image.Image) -> Vector:
    across = SIDE // PATCH
    grid = model_pixels(image).reshape(across, PATCH, across, PATCH, 3)
    return grid.transpose(0, 2, 4, 1, 3).reshape(1, across**2, -1)


def _unit(embeddings: Vector) -> Vector:
    scaled: Vector = embeddings / np.linalg.norm(embeddings, axis=-1, keepdims=True)
    return scaled
