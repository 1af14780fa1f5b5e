"""A user who never stops: run as a process, it prints each step once the library has taken it."""

import itertools
import json
import random
import sys
from pathlib import Path

from tests.pictures import save_picture
from urqe_gallery import Gallery
from urqe_gallery.library.indexing.scan import READING


def acknowledge(*facts):
    print(json.dumps(facts), flush=True)


def announce(stage, done, total):
    if stage == READING and done == total:
        acknowledge("read")


def work(library, folder, name, rounds=None):
    chance = random.Random(name)
    with Gallery.open(library) as gallery:
        acknowledge("opened")
        for number in itertools.islice(itertools.count(), rounds):
            label = f"{name} {number}"
            if number % 20 == 10:
                added = [save_picture(folder / f"{label} {n}.png", "blue", label + n) for n in "ab"]
                acknowledge("indexing")
                gallery.index(folder, colour_only=True, progress=announce)
                acknowledge("indexed", [path.name for path in added])
                gallery.tidy()
            pictures = chance.sample(sorted(folder.glob("*.jpg")), 3)
            gallery.tag(pictures, f"Tags|{label}")
            acknowledge("tagged", f"Tags|{label}", [path.name for path in pictures])
            search = gallery.search()
            search.describe(label)
            for path in pictures:
                search.like(path)
                acknowledge("marked", label, path.name)
            search.finish()
            acknowledge("finished", label)


if __name__ == "__main__":
    library, folder, name, *rounds = sys.argv[1:]
    work(library, Path(folder), name, *map(int, rounds))
