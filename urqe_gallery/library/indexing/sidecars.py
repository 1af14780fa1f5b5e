"""Which sidecar belongs to which picture file."""

import os
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from urqe_gallery.media import takeout
from urqe_gallery.media.formats import PICTURE_SUFFIXES, RAW_SUFFIXES
from urqe_gallery.paths import to_path

_PICTURES, _RAWS = (frozenset(map(os.fsencode, each)) for each in (PICTURE_SUFFIXES, RAW_SUFFIXES))


class Sidecars(NamedTuple):
    """Lightroom's `a.xmp`, darktable's and digiKam's `a.jpg.xmp`, and Google Takeout's JSON."""

    stem: bytes | None = None
    full: bytes | None = None
    takeout: bytes | None = None


def is_raw(path: bytes) -> bool:
    return os.path.splitext(path)[1].lower() in _RAWS


def sidecars_in(folder: bytes, names: Iterable[bytes]) -> dict[bytes, Sidecars]:
    """By path, the sidecars of those pictures that have any, given the names of all the files."""
    pictures: dict[bytes, list[bytes]] = defaultdict(list)
    others: dict[bytes, list[bytes]] = defaultdict(list)
    for name in sorted(names):
        stem, suffix = os.path.splitext(name.lower())
        (pictures[stem] if suffix in _PICTURES else others[suffix]).append(name)
    every = [name for namesakes in pictures.values() for name in namesakes]
    found: dict[bytes, dict[str, bytes]] = defaultdict(dict)
    for name, json in takeout.match(every, others[b".json"]).items():
        found[name]["takeout"] = json
    for xmp in others[b".xmp"]:
        named = xmp[:-4]
        stem = os.path.splitext(named.lower())[0]
        if owners := [each for each in pictures.get(stem, ()) if each.lower() == named.lower()]:
            found[named if named in owners else owners[0]]["full"] = xmp
        elif owner := _owner(os.path.join(folder, xmp), pictures.get(named.lower(), [])):
            found[owner]["stem"] = xmp
    return {
        os.path.join(folder, name): Sidecars(**{k: os.path.join(folder, v) for k, v in own.items()})
        for name, own in found.items()
    }


def _owner(sidecar: bytes, namesakes: list[bytes]) -> bytes | None:
    """Of the pictures of one stem, the one that `a.xmp` describes. A RAW's JPEG shares its tile."""
    stem = os.path.basename(sidecar)[:-4]
    namesakes = [each for each in namesakes if each.startswith(stem)] or namesakes
    if len(namesakes) < 2:
        return next(iter(namesakes), None)
    raws = list(filter(is_raw, namesakes))
    if len(raws) == 1:
        return raws[0]
    from urqe_gallery.media.metadata import sidecar_extension

    suffix = os.fsencode(f".{sidecar_extension(to_path(sidecar))}".lower())
    claimed = [each for each in raws or namesakes if each.lower().endswith(suffix)]
    # Lightroom keeps a DNG's metadata inside it.
    return next(iter(claimed + sorted(raws, key=lambda each: each.lower().endswith(b".dng"))), None)
