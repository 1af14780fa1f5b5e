"""The sample pictures that stand in until the user adds a folder."""

import json
from pathlib import Path

from urqe_gallery.bundled import SAMPLES
from urqe_gallery.library.file_keywords import Source, take_in
from urqe_gallery.library.indexing.folders import Folders
from urqe_gallery.library.pictures import Pictures
from urqe_gallery.library.storage.store import Store


def offer_samples(store: Store) -> list[Path]:
    """Hold the samples if the library holds nothing of the user's; return what to scan."""
    folders = Folders(store)
    held = folders.all()
    if not held:
        # Whatever is the user's own when the samples leave is taken for practice, and deleted.
        own = "SELECT 1 FROM {} WHERE import IS NULL LIMIT 1"
        is_new = not any(store.database.value(own.format(each)) for each in ("searches", "tags"))
        return folders.register(SAMPLES, is_sample=True) if is_new else []
    if held[0].is_sample:
        # They move whenever the app is installed somewhere else.
        return [SAMPLES] if held[0].path == SAMPLES else folders.relocate(held[0].path, SAMPLES)
    return []


def tag_samples(store: Store) -> None:
    """Give the samples their keywords, as if these were in the files."""
    keywords = json.loads((SAMPLES / "keywords.json").read_bytes())["keywords"]
    pictures = Pictures(store)
    with store.write() as connection:
        if not connection.execute("SELECT 1 FROM folders WHERE is_sample").fetchone():
            return
        for name, names in keywords.items():
            if picture := pictures.find(SAMPLES / name):
                take_in(connection, picture, b"samples", {"embedded": Source({"lightroom": names})})
