"""Finding a picture by a word that is printed in it, and what reading costs beside RapidOCR."""

import json
import os
import random
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable
from importlib import import_module
from importlib.resources import files
from pathlib import Path

import numpy as np

from benchmarks.datasets import Dataset, note, require_model
from benchmarks.report import Options, Report
from urqe_gallery import Gallery
from urqe_gallery.models import ocr

FIRST = 5
LEVEL = 0.001
RUNTIMES = {"onnxruntime": "RapidOCR's defaults", "openvino": "the same on OpenVINO"}
# The peer reads the printed pictures and so many everyday ones: all of those, or every fifth.
PEER_SAMPLE = 150
STEPS = {"onnxruntime": 5, "openvino": 1}
CAPTIONS = 400


def run(options: Options) -> Report:
    require_model()
    report = Report()
    everyday, printed = (Dataset.load(options, name) for name in ("everyday", "printed"))
    with tempfile.TemporaryDirectory(dir=options.cache) as scratch:
        shutil.copytree(_unread(everyday, printed), scratch, dirs_exist_ok=True)
        del os.environ["URQE_GALLERY_OCR"]
        if not ocr.is_installed():
            raise SystemExit(ocr.MISSING)
        with Gallery.open(scratch) as gallery:
            words = _lone_words(printed)
            found_before, plain_before = _found(gallery, printed, words), _plain(gallery, everyday)
            note("Reading the mixed library.")
            seconds = _cpu_seconds(gallery.understand)
            _finding(report, printed, words, _found(gallery, printed, words), found_before)
            texts = [gallery.printed.of(path) for path in printed.paths]
            for (what, now), before in zip(
                _plain(gallery, everyday).items(), plain_before.values(), strict=True
            ):
                peer, is_level = f"{before:.4f} (text unread)", now >= before - LEVEL
                report.add(what, f"{now:.4f}", peer, f"no worse than by {LEVEL}", is_level)
    _reading(report, everyday, printed, words, texts, seconds)
    return report


def _unread(everyday: Dataset, printed: Dataset) -> Path:
    """A library of both sets, with everything but their text."""
    library = everyday.cache / "libraries" / "mixed"
    if not library.exists():
        shutil.copytree(everyday.indexed(), library)
    with Gallery.open(library) as gallery:
        gallery.index(printed.paths[0].parent)
    return library


def _lone_words(printed: Dataset) -> dict[str, int]:
    """Each word of five letters or more that was transcribed on one picture alone."""
    holders = defaultdict(set)
    for number, lines in enumerate(printed.truth):
        for word in _words(" ".join(lines)):
            holders[word].add(number)
    return {word: min(own) for word, own in sorted(holders.items()) if len(own) == 1}


def _words(text: str) -> set[str]:
    return set(re.findall("[a-z]{5,}", text.lower()))


def _first(gallery: Gallery, text: str, count: int, **options) -> list[Path]:
    search = gallery.search(keep=False)
    search.describe(text)
    return [match.path for match in search.page(count, **options).matches]


def _found(gallery: Gallery, printed: Dataset, words: dict[str, int]) -> np.ndarray:
    return np.array([printed.paths[n] in _first(gallery, word, FIRST) for word, n in words.items()])


def _finding(
    report: Report, printed: Dataset, words: dict[str, int], found: np.ndarray, before: np.ndarray
) -> None:
    numbers = np.array(list(words.values()))
    is_street = np.array([name.startswith("street") for name in printed.names])[numbers]
    for what, some in {
        "A lone word brings its picture into the first five": numbers >= 0,
        "… on the pictures that were not tuned on": numbers % 2 == 1,
        "… on receipts": ~is_street,
        "… on street photos": is_street,
    }.items():
        share, peer = found[some].mean(), f"{before[some].mean():.1%} (text unread)"
        target = ("80%", bool(share >= 0.8)) if some.all() else ()
        report.add(what, f"{share:.1%} of {some.sum()}", peer, *target)


def _plain(gallery: Gallery, everyday: Dataset) -> dict[str, float]:
    """How well descriptions do. A printed picture among the results counts as wrong."""
    precisions = []
    for name, members in everyday.by_keyword().items():
        ranked = _first(gallery, name, len(members), variety=0.0)
        hits = np.array(
            [each in everyday.numbers and members[everyday.numbers[each]] for each in ranked]
        )
        precisions.append((hits.cumsum() / np.arange(1, len(hits) + 1))[hits].sum() / members.sum())
    firsts = [
        _first(gallery, everyday.truth[number]["captions"][0], 1) == [everyday.paths[number]]
        for number in random.Random(0).sample(range(len(everyday.paths)), CAPTIONS)
    ]
    return {
        "Everyday objects: mean average precision": float(np.mean(precisions)),
        "A caption puts its photo first": float(np.mean(firsts)),
    }


def _reading(
    report: Report,
    everyday: Dataset,
    printed: Dataset,
    words: dict[str, int],
    texts: list[str],
    seconds: float,
) -> None:
    for runtime, what in RUNTIMES.items():
        peer = _peer(everyday, printed, runtime)
        ratio, versus = peer["seconds"] / seconds, f"{peer['seconds']:.0f} s ({what})"
        report.add(
            "Reading: processor time", f"{seconds:.0f} s, {ratio:.1f}×", versus, "3×", ratio >= 3
        )
    ours, theirs = (
        sum(word in each[number].lower() for word, number in words.items())
        for each in (texts, _peer(everyday, printed, "openvino")["texts"])
    )
    share = ours / theirs
    report.add("Lone words read", f"{ours}, {share:.0%}", str(theirs), "95%", share >= 0.95)


def _peer(everyday: Dataset, printed: Dataset, runtime: str) -> dict:
    """RapidOCR's time for the whole library, from samples, and its texts. Kept between runs."""
    kept = everyday.cache / f"rapidocr-{runtime}.json"
    if not kept.exists():
        note(f"Running RapidOCR; later runs reuse {kept}")
        engine, step = _rapidocr(runtime), STEPS[runtime]
        sample = random.Random(0).sample(everyday.paths, PEER_SAMPLE)
        for path in sample[:10]:  # So that its start is not multiplied along with the sample.
            engine(path)
        plain, pages, texts = sample[10::step], printed.paths[::step], []
        seconds = _cpu_seconds(lambda: texts.extend("\n".join(engine(e).txts or ()) for e in pages))
        seconds *= len(printed.paths) / len(pages)
        sampled = _cpu_seconds(lambda: [engine(each).txts for each in plain])
        seconds += sampled * len(everyday.paths) / len(plain)
        kept.write_text(json.dumps({"seconds": seconds, "texts": texts}))
    return json.loads(kept.read_text())


def _rapidocr(runtime: str):
    """With its default settings, but on one thread, where it wastes no processor time."""
    import_module("urqe_gallery.models.runtime")  # It turns OpenVINO's reporting off.
    import cv2
    from rapidocr import EngineType, RapidOCR

    cv2.setNumThreads(1)
    settings = {
        "EngineConfig.openvino.inference_num_threads": 1,
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        "Global.log_level": "error",
    }
    for step in ("Det", "Cls", "Rec"):
        # Named, so that it never thinks of downloading them.
        (model,) = Path(str(files("rapidocr"))).glob(f"models/*_{step.lower()}_*.onnx")
        settings |= {f"{step}.engine_type": EngineType(runtime), f"{step}.model_path": str(model)}
    return RapidOCR(params=settings)


def _cpu_seconds(work: Callable[[], object]) -> float:
    """Of this process and the workers that it starts."""
    before = sum(os.times()[:4])
    work()
    return sum(os.times()[:4]) - before
