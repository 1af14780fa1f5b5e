"""Thumbnails decoded in the background, ready to paint, in a cache of bounded size."""

import math
from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication, QImage

from urqe_gallery.api import THUMBNAIL_EDGE, Gallery
from urqe_gallery.errors import GalleryError
from urqe_gallery.gui.work.images import Shape, cut, decode, to_qt
from urqe_gallery.gui.work.lane import Lanes

# Decoding again takes a millisecond, so the cache need hold little more than is in view.
_CACHED_SCREENS = 2
_LEAST_CACHE_BYTES = 16 * 1024**2
_BYTES_PER_PIXEL = 4
# A stored thumbnail enlarged more than this looks soft, so the original is read instead.
_MOST_ENLARGEMENT = 1.5

_Key = tuple[Path, str]


@dataclass
class _Entry:
    image: QImage
    shape: Shape
    edition: int
    sharper_edge: int | None = None


class Thumbnails(QObject):
    """`examples` holds the PNGs of marked pictures that are not in the library."""

    arrived = Signal(str)
    """A thumbnail for the named use is ready."""

    def __init__(self, parent: QObject, gallery: Gallery, lanes: Lanes) -> None:
        super().__init__(parent)
        self.examples: dict[Path, bytes] = {}
        self.cached_bytes = 0
        self._gallery = gallery
        self._lanes = lanes
        self._cache: OrderedDict[_Key, _Entry] = OrderedDict()
        self._edition = 0

    def get(self, path: Path, use: str, shape: Shape) -> QImage | None:
        """The best there is now, perhaps of another size. A null image means there is none."""
        key = (path, use)
        entry = self._cache.get(key)
        if entry is None or entry.shape != shape or entry.edition != self._edition:
            self._request(key, shape)
        elif entry.sharper_edge:
            self._request_sharper(key, entry, entry.sharper_edge)
        if entry is None:
            return None
        self._cache.move_to_end(key)
        return entry.image

    def expire(self) -> None:
        """Read every thumbnail again when it is next shown: its file may have been edited."""
        self._edition += 1

    def _request(self, key: _Key, shape: Shape) -> None:
        lane, edition, example = self._lanes.thumbnails, self._edition, self.examples.get(key[0])

        def load() -> _Entry:
            try:
                source = decode(example or self._gallery.thumbnail_jpeg(key[0]))
            except GalleryError:
                source = QImage()
            if source.isNull():
                return _Entry(source, shape, edition)
            edge, scale = max(source.width(), source.height()), shape.scale_for(source.size())
            is_soft = scale > _MOST_ENLARGEMENT and edge >= THUMBNAIL_EDGE and not example
            sharper_edge = math.ceil(edge * scale) if is_soft else None
            return _Entry(cut(source, shape), shape, edition, sharper_edge)

        if not lane.has(key):
            lane.submit(load, lambda entry: self._store(key, entry), key=key)

    def _request_sharper(self, key: _Key, soft: _Entry, edge: int) -> None:
        def load() -> _Entry:
            try:
                image = cut(to_qt(self._gallery.picture(key[0], edge)), soft.shape)
            except GalleryError:
                image = soft.image
            return _Entry(image, soft.shape, soft.edition)

        lane = self._lanes.sharpening
        if not lane.has(key):
            lane.submit(load, lambda entry: self._store(key, entry), key=key)

    def _store(self, key: _Key, entry: _Entry) -> None:
        if former := self._cache.pop(key, None):
            self.cached_bytes -= former.image.sizeInBytes()
        self._cache[key] = entry
        self.cached_bytes += entry.image.sizeInBytes()
        budget = _budget()
        while self.cached_bytes > budget:
            self.cached_bytes -= self._cache.popitem(last=False)[1].image.sizeInBytes()
        self.arrived.emit(key[1])


def _budget() -> int:
    sizes = [each.size() * each.devicePixelRatio() for each in QGuiApplication.screens()]
    pixels = sum(size.width() * size.height() for size in sizes)
    return max(_CACHED_SCREENS * _BYTES_PER_PIXEL * pixels, _LEAST_CACHE_BYTES)
