"""Reading camera files, and rescanning unchanged ones."""

import os
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pillow_heif
from PIL import Image

from benchmarks.encoders import onnx_picture_encoder
from benchmarks.report import Options, Report
from benchmarks.speed.synthetic import Synthetic
from benchmarks.speed.timing import median_seconds, ms, seconds
from urqe_gallery import Gallery
from urqe_gallery.media.formats import THUMBNAIL_EDGE
from urqe_gallery.processes import usable_cores

COPIES = 30
TARGET = 3.0


def camera_files(options: Options) -> Path:
    """Many copies of the full-size files, each with other bytes at its end so that it is new."""
    folder = options.cache / "camera"
    folder.mkdir(parents=True, exist_ok=True)
    for original in (options.data / "fullsize").iterdir():
        for copy in range(COPIES if original.suffix != ".json" else 0):
            padding = (12).to_bytes(4) + b"free" + copy.to_bytes(4)
            (folder / f"{copy}-{original.name}").write_bytes(original.read_bytes() + padding)
    return folder


def first_index(options: Options, report: Report) -> None:
    """Ours is timed from an empty library to a finished one, worker start-up included."""
    pillow_heif.register_heif_opener()
    folder = camera_files(options)
    files = sorted(folder.iterdir())
    # The peers have no start-up to spread, so a third of the files shows their rate.
    some = files[: len(files) // 3]

    def ours(colour_only: bool) -> float:
        with (
            tempfile.TemporaryDirectory(dir=options.cache) as scratch,
            Gallery.open(scratch) as gallery,
        ):
            rate = len(files) / seconds(partial(gallery.index, folder, colour_only))
            assert gallery.status().pictures == len(files)
        return rate

    def peer(work) -> float:
        with ThreadPoolExecutor(usable_cores()) as pool:
            return len(some) / seconds(lambda: list(pool.map(work, some)))

    first_pass = ours(colour_only=True)
    _compare(report, "First pass", first_pass, peer(_reduce), "Pillow, full decode", TARGET)
    _compare(report, "First pass", first_pass, peer(partial(_reduce, draft=True)), "with draft")
    encoders = [onnx_picture_encoder(1) for _ in range(usable_cores())]
    own = threading.local()

    def embed(path: Path) -> None:
        own.encode = getattr(own, "encode", None) or encoders.pop()
        own.encode(Image.open(path).convert("RGB"))

    _compare(report, "Whole index", ours(colour_only=False), peer(embed), "ONNX Runtime", TARGET)


def rescan(library: Synthetic, report: Report) -> None:
    with Gallery.open(library.library) as gallery:
        ours = median_seconds(partial(gallery.index, library.photos), 5)
    peer = median_seconds(partial(_walk, str(library.photos)), 5)
    what = f"Rescan of {library.size:,} unchanged files"
    ratio = ours / peer
    report.add(what, f"{ms(ours)} ({ratio:.2f}×)", f"{ms(peer)} (bare walk)", "≤ 2×", ratio <= 2)


def _compare(report: Report, what: str, ours: float, peer: float, name: str, target: float = 0):
    verdict = (f"≥ {target:g}×", ours >= target * peer) if target else ()
    rate = f"{ours:.1f} ({ours / peer:.2f}×)"
    report.add(f"{what}, pictures a second", rate, f"{peer:.1f} ({name})", *verdict)


def _reduce(path: Path, draft: bool = False) -> None:
    with Image.open(path) as image:
        size = [round(side * THUMBNAIL_EDGE / max(image.size)) for side in image.size]
        if draft:
            image.draft("RGB", size)
        image.convert("RGB").resize(size)


def _walk(folder: str) -> None:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                _walk(entry.path)
            else:
                entry.stat()
