"""Finds pictures in your own folders, and learns from every search."""

from typing import TYPE_CHECKING, Any

from urqe_gallery.errors import GalleryError

if TYPE_CHECKING:
    from urqe_gallery.gallery import Gallery
    from urqe_gallery.query import Filters

__all__ = ["Filters", "Gallery", "GalleryError"]

# Imported on first use, so that the engine and the worker processes load only what they need.
_HOMES = {"Gallery": "urqe_gallery.gallery", "Filters": "urqe_gallery.query"}


def __getattr__(name: str) -> Any:
    from importlib import import_module

    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
