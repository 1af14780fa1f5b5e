"""Whether two thumbnails show one photograph, perhaps toned, turned, resized or cropped."""

import hashlib
import io
from collections.abc import Iterator
from enum import IntEnum
from typing import Any

import numpy as np
from PIL import Image, ImageStat

from urqe_gallery.arrays import Floats, unit

_STORED_QUALITY = 80  # No visible blocks in a tile, at about 15 kB.
_NOTED = b"URQE1"
_COMMENT_WITHIN = 40  # It follows the JFIF header.
_DIGEST_BYTES = 8
_SKETCH_SIDE = 12
# Grey levels by which a cell of a sketch may differ, once a tone curve is allowed for.
_SKETCH_TOLERANCE = 3.0
# Two strong overall colours, in levels of 255 from grey, are unlike past 60 degrees of hue.
_STRONG_TINT, _LIKE_HUES = 25.0, 0.5
# Crops are sought on pictures of this side, down to this share of it, and then aligned exactly.
_SEARCHED_SIDE, _SMALLEST_CROP, _CROP_SIZES = 64, 0.3, 28
_PROMISING = 0.5
# Aligned pictures are compared in square tiles, across and down separately.
_TILE = 10
# A tile has detail from this slope in grey levels a pixel, and agrees from this correlation.
_DETAIL, _AGREEING = 3.0, 0.6
_FEWEST_TILES = 8
# With this share of pixels within so many levels of one unchanged grey, it is a screenshot or a
# document, where one changed line matters. Every tile must then reach the last correlation.
_BACKGROUND_SHARE, _BACKGROUND, _IDENTICAL = 0.45, 6.0, 0.8
# The share of tiles that must agree in a retouched photograph, and in one that may be related.
_RETOUCHED, _RELATED = 0.9, 0.5
_UNDECODED_GREY = 128


class Verdict(IntEnum):
    DIFFERENT, UNCLEAR, SAME = range(3)


def thumbnail_of(image: Image.Image) -> bytes:
    """The JPEG to store.

    Digests and sketches are by definition those of `thumbnail_bytes`, which release 1.0 stored.
    This one is smaller, and carries them as its comment.
    """
    from urqe_gallery.media.pixels import thumbnail_bytes

    plain, stream = thumbnail_bytes(image), io.BytesIO()
    comment = _NOTED + digest_of(plain).to_bytes(_DIGEST_BYTES, signed=True) + sketch_of(plain)
    image.save(stream, "JPEG", quality=_STORED_QUALITY, optimize=True, comment=comment)
    return stream.getvalue()


def digest_of(jpeg: bytes) -> int:
    """Equal for the thumbnails of files that differ only in their metadata."""
    digest = _noted(jpeg) or hashlib.sha256(jpeg).digest()
    return int.from_bytes(digest[:_DIGEST_BYTES], signed=True)


def _noted(jpeg: bytes) -> bytes:
    """The digest and the sketch, if the comment holds them."""
    at = jpeg.find(_NOTED, 0, _COMMENT_WITHIN)
    return jpeg[at + len(_NOTED) :][: _DIGEST_BYTES + _SKETCH_SIDE**2] if at > 0 else b""


def sketch_of(jpeg: bytes) -> bytes:
    """A few grey levels, kept in the library's database in case the thumbnail is lost."""
    if noted := _noted(jpeg):
        return noted[_DIGEST_BYTES:]
    image = Image.open(io.BytesIO(jpeg))
    image.draft("L", (4 * _SKETCH_SIDE,) * 2)
    return image.convert("L").resize((_SKETCH_SIDE,) * 2, Image.Resampling.BOX).tobytes()


def compare_sketches(old: bytes, new: bytes) -> Verdict:
    before, after = (np.frombuffer(each, np.uint8).reshape(_SKETCH_SIDE, -1) for each in (old, new))
    verdict = Verdict.DIFFERENT
    for turns in range(4):
        levels, target = np.rot90(before, turns).ravel() / 255, after.ravel().astype(float)
        curve = np.vander(levels, 3)
        errors = curve @ np.linalg.lstsq(curve, target)[0] - target
        if errors.std() < 0.6 * target.std():
            is_same = np.abs(errors).max() <= min(_SKETCH_TOLERANCE, target.std() / 4)
            verdict = max(verdict, Verdict.SAME if is_same else Verdict.UNCLEAR)
    return verdict


def compare(old: Image.Image, new: Image.Image, seek_crops: bool = True) -> Verdict:
    """SAME asks for the same detail in the same places, which two screens of one app lack."""
    tints = [np.array(ImageStat.Stat(each).mean) for each in (old, new)]
    tints = [tint - tint.mean() for tint in tints]
    if (
        min(map(np.linalg.norm, tints)) > _STRONG_TINT
        and unit(tints[0]) @ unit(tints[1]) < _LIKE_HUES
    ):
        return Verdict.DIFFERENT
    verdict = Verdict.DIFFERENT
    for pair in _alignments(old.convert("F"), new.convert("F"), seek_crops):
        verdict = max(verdict, _compare_aligned(*pair))
        if verdict is Verdict.SAME:
            break
    return verdict


def decoded_part(partial: Image.Image, whole: Image.Image) -> tuple[Image.Image, Image.Image]:
    """What a file that was cut short shows, and the same part of a whole one."""
    mask = partial.convert("L").point(lambda level: 255 * (abs(level - _UNDECODED_GREY) > 2))
    left, top, right, bottom = mask.getbbox() or (0, 0, *partial.size)
    inset = min(2 * _TILE, min(right - left, bottom - top) // 4)  # The last blocks are incomplete.
    box = (left + inset, top + inset, right - inset, bottom - inset)
    return partial.crop(box), whole.resize(partial.size).crop(box)


def _alignments(
    old: Image.Image, new: Image.Image, seek_crops: bool
) -> Iterator[tuple[Image.Image, Image.Image]]:
    """Pairs of one size that may show the same thing, the cheapest to find first."""
    turned = max([old, *map(old.transpose, Image.Transpose)], key=lambda each: _match(each, new))
    size = min(turned.size, new.size, key=max)
    yield turned.resize(size), new.resize(size)
    for whole, part in (
        ((turned, new), (old, new), (new, old))[turned is old :] if seek_crops else ()
    ):
        if pair := _find_crop(whole, part):
            yield pair


def _match(first: Image.Image, second: Image.Image, side: int = 32) -> float:
    """The correlation of slopes, since any two landscapes are bright above and dark below."""
    slopes = (np.ravel(np.gradient(np.asarray(e.resize((side, side))))) for e in (first, second))
    return float(np.dot(*(unit(np.sign(each) * np.sqrt(np.abs(each))) for each in slopes)))


def _find_crop(whole: Image.Image, part: Image.Image) -> tuple[Image.Image, Image.Image] | None:
    from scipy.optimize import minimize
    from skimage.feature import match_template

    def resized(image: Image.Image, scale: float) -> Image.Image:
        return image.resize((max(int(image.width * scale), 2), max(int(image.height * scale), 2)))

    reduction = _SEARCHED_SIDE / max(whole.size)
    searched = np.asarray(resized(whole, reduction))
    largest = min(whole.width / part.width, whole.height / part.height)
    score, left, top, scale = 0.0, 0.0, 0.0, largest
    for size in largest * np.geomspace(0.999, _SMALLEST_CROP, _CROP_SIZES):
        scores = match_template(searched, np.asarray(resized(part, size * reduction)))
        row, column = divmod(int(scores.argmax()), scores.shape[1])
        score, left, top, scale = max(
            (score, left, top, scale), (scores.max(), column / reduction, row / reduction, size)
        )
    if score < _PROMISING:
        return None
    target = resized(part, min(scale, 1))
    half = np.array(target.size) / 2
    step = max(scale, 1)

    def cut(shift: Floats) -> Image.Image:
        """`shift` is in pixels at the rim: across, down, outwards and around."""
        cos, sin = step + shift[2] / half.max(), shift[3] / half.max()
        matrix = np.array([[cos, -sin], [sin, cos]])
        origin = (left, top) + step * half + shift[:2] - matrix @ half
        affine = np.column_stack([matrix, origin]).ravel().tolist()
        return whole.transform(
            target.size, Image.Transform.AFFINE, affine, Image.Resampling.BILINEAR
        )

    def mismatch(shift: Floats) -> float:
        return -_match(cut(shift), target, _SEARCHED_SIDE)

    options: Any = {
        "initial_simplex": np.vstack([np.zeros(4), 3 * np.eye(4)]),
        "xatol": 0.1,
        "maxfev": 120,
    }
    found = minimize(mismatch, np.zeros(4), method="Nelder-Mead", options=options)
    inner = (1, 1, max(target.width - 1, 2), max(target.height - 1, 2))
    return cut(found.x).crop(inner), target.crop(inner)


def _compare_aligned(old: Image.Image, new: Image.Image) -> Verdict:
    from scipy.ndimage import gaussian_filter
    from skimage.exposure import match_histograms
    from skimage.measure import shannon_entropy

    before, after = np.asarray(old), np.asarray(new)
    rows, columns = (side // _TILE for side in after.shape)
    if not rows or not columns:
        return Verdict.UNCLEAR
    # The one with less contrast is matched, so that clipped highlights agree and noise stays small.
    weak, strong = sorted((before, after), key=lambda each: shannon_entropy(each.round()))
    gain = max(float(strong.std() / (weak.std() + 1e-6)), 1)
    toned = (weak, match_histograms(strong, weak))
    first, second = (gain * np.array(np.gradient(gaussian_filter(each, 1))) for each in toned)

    def by_tile(values: Floats) -> Floats:
        tiles = values[:, : rows * _TILE, : columns * _TILE].reshape(2, rows, _TILE, columns, _TILE)
        return np.asarray(tiles.mean(axis=(2, 4)))

    one, other = by_tile(first**2), by_tile(second**2)
    has_detail = np.maximum(one, other) > _DETAIL**2
    if has_detail.sum() < _FEWEST_TILES:
        is_equal = np.abs(gaussian_filter(before - after, 1)).max() <= 2 * _SKETCH_TOLERANCE
        return Verdict.SAME if is_equal and _match(old, new) > _RELATED else Verdict.UNCLEAR
    correlations = (by_tile(first * second) / np.sqrt(one * other + 1e-9))[has_detail]
    agreement = (correlations > _AGREEING).mean()
    background = np.median(after)
    is_graphic = (np.abs(after - background) < _BACKGROUND).mean() > _BACKGROUND_SHARE
    is_graphic &= abs(background - np.median(before)) < _BACKGROUND
    if correlations.min() > _IDENTICAL if is_graphic else agreement >= _RETOUCHED:
        return Verdict.SAME
    return Verdict.UNCLEAR if agreement >= _RELATED else Verdict.DIFFERENT
