"""The labelled picture sets, copied flat under meaningless names and indexed once."""

import json
import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks.report import Options
from urqe_gallery import Gallery
from urqe_gallery.library.fingerprint import fingerprint_of
from urqe_gallery.library.storage.store import Store
from urqe_gallery.models import siglip
from urqe_gallery.signals import SIGNALS


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def open_store(library: Path) -> Store:
    return Store(library, [extractor for extractor, _ in SIGNALS if extractor])


def require_model() -> None:
    if not siglip.is_installed():
        sys.exit("This needs the semantic model. Run `urqe-gallery model install` first.")


@dataclass
class Dataset:
    """Pictures are numbered. `names` are where each came from, and `paths` where it is now."""

    name: str
    source: Path
    cache: Path
    names: list[str]
    paths: list[Path]

    @classmethod
    def load(cls, options: Options, name: str) -> "Dataset":
        source = options.data / name
        # Exact copies would be one picture to the gallery and several to its peers.
        originals = {fingerprint_of(path): path for path in sorted(source.rglob("*.jpg"))}
        files = sorted(originals.values())
        numbers = random.Random(0).sample(range(len(files)), len(files))
        folder = options.cache / "pictures" / str(sum(name.encode()))
        folder.mkdir(parents=True, exist_ok=True)
        paths = [folder / f"{number:06d}.jpg" for number in numbers]
        for original, copy in zip(files, paths, strict=True):
            if not copy.exists():
                shutil.copyfile(original, copy)
        names = [path.relative_to(source).as_posix() for path in files]
        return cls(name, source, options.cache, names, paths)

    @cached_property
    def numbers(self) -> dict[Path, int]:
        return {path: number for number, path in enumerate(self.paths)}

    @cached_property
    def keywords(self) -> list[list[str]]:
        if self.name == "everyday":
            return [each["labels"] for each in self.truth]
        labels = json.loads((self.source / "labels.json").read_bytes())
        return [labels.get(name, []) for name in self.names]

    @cached_property
    def truth(self) -> list[dict]:
        known = json.loads((self.source / "truth.json").read_bytes())
        return [known[name] for name in self.names]

    def by_folder(self) -> dict[str, np.ndarray]:
        folders = np.array([name.split("/")[0] for name in self.names])
        return {str(folder): folders == folder for folder in np.unique(folders)}

    def by_keyword(self, fewest: int = 20, most: int = 499) -> dict[str, np.ndarray]:
        words = sorted({word for own in self.keywords for word in own})
        members = {word: np.array([word in own for own in self.keywords]) for word in words}
        return {word: mask for word, mask in members.items() if fewest <= mask.sum() <= most}

    def indexed(self, colour_only: bool = False) -> Path:
        """The folder of a library that holds the pictures and has learned nothing."""
        library = self.cache / "libraries" / (self.name + "-colour" * colour_only)
        if not library.exists():
            note(f"Indexing {self.name}; later runs reuse it.")
        with Gallery.open(library) as gallery:
            gallery.index(self.paths[0].parent, colour_only=colour_only)
        return library

    @contextmanager
    def gallery(self, colour_only: bool = False) -> Iterator[Gallery]:
        """A copy of that library, free to be taught."""
        with tempfile.TemporaryDirectory(dir=self.cache) as scratch:
            library = Path(scratch, "library")
            shutil.copytree(self.indexed(colour_only), library)
            with Gallery.open(library) as gallery:
                yield gallery

    def vectors(self, signal: str = "embedding") -> np.ndarray:
        """The gallery's own raw vectors, for the peers."""
        with closing(open_store(self.indexed(colour_only=signal == "colour"))) as store:
            found, vectors = store.derived.vectors(signal, list(map(fingerprint_of, self.paths)))
        assert found.all()
        return vectors
