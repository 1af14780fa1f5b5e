"""Kills, a full disk and several processes at once lose nothing that was acknowledged."""

import json
import os
import random
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.library.scenes import counts, shown
from tests.pictures import ranking, teach
from urqe_gallery import Gallery
from urqe_gallery.errors import StorageError

KILLS = int(os.environ.get("URQE_GALLERY_TEST_KILLS", "4"))
# A kill comes within so many seconds of such a step: while marking and tagging, while files are
# being read, while they are being stored, and during the backup and snapshots that follow.
MOMENTS = [('"finished"', 0.05), ('"indexing"', 0.5), ('"read"', 0.02), ('"indexed"', 0.05)]
ROOT = Path(__file__).resolve().parents[2]


def start(*arguments):
    command = [sys.executable, "-m", "tests.library.busy", *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)


def assert_kept(gallery, folder, lines):
    finished, drafts = gallery.history.searches(), gallery.history.drafts()
    searches = {each.text: each for each in finished + drafts}
    assert len(searches) == len(finished + drafts)
    assert all(each.liked == 3 for each in finished)
    assert all(count == 3 for name, count in counts(gallery).items() if name != "Tags")
    for line in lines:
        match json.loads(line) if line.endswith("\n") else None:
            case ["indexed", names]:
                assert all(gallery.thumbnail(folder / name).width for name in names)
            case ["tagged", keyword, names]:
                assert all(keyword in gallery.keywords_of(folder / name) for name in names)
            case ["marked", text, name]:
                assert folder / name in gallery.reopen(searches[text].id).marks
            case ["finished", text]:
                assert searches[text].finished


def test_killed_at_any_moment(tmp_path, photos):
    chance, library, everything, last_steps = random.Random(4), tmp_path / "library", [], Counter()
    with Gallery.open(library) as gallery:
        gallery.index(photos)
    for number in range(KILLS):
        with start(library, photos, f"run {number}") as process:
            cue, longest = MOMENTS[number % len(MOMENTS)]
            lines = [process.stdout.readline()]
            while cue not in lines[-1]:
                assert lines[-1], "the process ended by itself"
                lines.append(process.stdout.readline())
            time.sleep(chance.uniform(0, longest))
            process.kill()
            lines += process.stdout.readlines()
        with Gallery.open(library) as gallery:
            assert_kept(gallery, photos, lines)
        everything += lines
        last_steps[lines[-1].split('"')[1]] += 1
    print(f"{len(everything)} acknowledged steps; killed after {dict(last_steps)}")

    with Gallery.open(library) as gallery:
        gallery.rescan()
        assert len(shown(gallery)) + len(gallery.status().skipped) == len(list(photos.iterdir()))
        before = ranking(gallery, [photos / "red0.jpg"], n=5)
        assert gallery.check() == []
        assert ranking(gallery, [photos / "red0.jpg"], n=5) == pytest.approx(before, abs=0.05)
        assert_kept(gallery, photos, everything)


def test_two_processes_write_and_index_at_once(indexed, photos):
    processes = [start(indexed.directory, photos, name, 12) for name in ("one", "other")]
    lines = [line for each in processes for line in each.communicate()[0].splitlines(True)]
    assert [process.returncode for process in processes] == [0, 0]
    assert_kept(indexed, photos, lines)
    assert (indexed.status().searches, len(shown(indexed))) == (24, 24)
    assert indexed.check() == []


def test_several_open_a_new_library_at_once(tmp_path):
    def use(library, pattern):
        with Gallery.open(library) as gallery:
            gallery.search().describe(pattern)

    with ThreadPoolExecutor(4) as threads:
        for number in range(8):
            library = tmp_path / str(number)
            list(threads.map(use, [library] * 4, "abcd"))
            with Gallery.open(library) as gallery:
                assert {draft.text for draft in gallery.history.drafts()} == set("abcd")


@contextmanager
def full_disk():
    resource = pytest.importorskip("resource", reason="needs a limit on the size of files")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (64, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_is_a_clear_error_and_work_resumes(stocked, album, photos, tmp_path):
    red, blue = album / "red0.jpg", album / "blue0.jpg"
    stocked.tag([red], "kept")
    teach(stocked, [red, blue])
    search = stocked.search()
    search.like(red)
    stocked.folders.register(photos)
    stocked.export_model(tmp_path / "model.npz")
    exported = (tmp_path / "model.npz").read_bytes()
    for action in (
        lambda: stocked.tag([blue], "lost"),
        lambda: search.like(blue),
        search.finish,
        lambda: stocked.index(photos),
        stocked.backups.make,
        lambda: stocked.export_model(tmp_path / "model.npz"),
        lambda: stocked.folders.remove(album),
    ):
        with pytest.raises(StorageError, match="room"), full_disk():
            action()

    assert (counts(stocked), list(search.marks)) == ({"kept": 1}, [red])
    assert (tmp_path / "model.npz").read_bytes() == exported
    assert not list(tmp_path.rglob(".*partial*"))
    assert search.finish().count == 1
    assert stocked.index(photos).added == 8
    assert stocked.check() == []
