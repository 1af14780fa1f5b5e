"""Adding a signal, changing one, and one that has a bug."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image

from tests.pictures import ranking, teach
from tests.signals.brightest_corner import BrightestCorner, Corners
from urqe_gallery import Gallery, signals
from urqe_gallery.library.printed import READING_TEXT
from urqe_gallery.library.storage import snapshots
from urqe_gallery.log import LOG_NAME


class Opposite(Corners):
    version = "2"

    def extract(self, image):
        return super().extract(image.rotate(180))


class Slow(Corners):
    needs, stage = "pixels", "Finding corners"


class Buggy(Corners):
    def extract(self, image):
        if image.getpixel((0, 0))[0] > 200:
            raise KeyError("private " + "words")
        return super().extract(image)


class SlowAndBuggy(Buggy):
    needs = "pixels"


@pytest.fixture
def register(monkeypatch):
    shipped = signals.SIGNALS
    return lambda each: monkeypatch.setattr(signals, "SIGNALS", (*shipped, (each, BrightestCorner)))


@pytest.fixture
def lamps(tmp_path):
    (tmp_path / "lamps").mkdir()
    for name, corner in {"a": (0, 0), "b": (40, 0), "c": (40, 30)}.items():
        image = Image.new("RGB", (80, 60), "navy")
        image.paste(Image.new("RGB", (40, 30), "white"), corner)
        image.save(tmp_path / f"lamps/{name}.jpg")
    return tmp_path / "lamps"


def rows(library):
    with closing(sqlite3.connect(library / "derived.db")) as connection:
        tables = connection.execute("SELECT name FROM sqlite_schema WHERE sql LIKE '%checksum%'")
        return {
            name: connection.execute(f"SELECT rowid, * FROM {name}").fetchall()
            for (name,) in tables.fetchall()
        }


def best(gallery, text):
    return next(iter(ranking(gallery, text=text)))


@pytest.mark.parametrize("extractor", [Corners, Slow])
def test_a_new_signal_ranks_and_explains_and_costs_no_other_its_work(
    register, extractor, lamps, tmp_path
):
    shutil.unpack_archive(Path(__file__).parents[1] / "released/format-1.zip", tmp_path)
    with Gallery.open(tmp_path / "library") as gallery:
        gallery.index(lamps)
    before = rows(tmp_path / "library")
    register(extractor)
    with Gallery.open(tmp_path / "library") as gallery:
        gallery.rescan()
        search = gallery.search()
        search.describe("southeast")
        assert lamps / "c.jpg" in [match.path for match in search.images(20) if match.is_likely]
        (reason,) = search.why(lamps / "c.jpg")
        assert (reason.text, reason.boxes) == ("Is brightest in the southeast", [(0.5, 0.5, 1, 1)])
        assert search.why(lamps / "a.jpg") == []
    after = rows(tmp_path / "library")
    # The fixture's own pictures are offline, and were done from their thumbnails.
    assert len(after.pop("parts_corners")) == gallery_size(tmp_path / "library")
    assert after == before and len(before["parts_embedding"]) >= 9


def gallery_size(library):
    with Gallery.open(library) as gallery:
        return gallery.status().pictures


def test_a_changed_signal_redoes_only_itself(register, lamps, tmp_path):
    register(Corners)
    with Gallery.open(tmp_path / "library") as gallery:
        gallery.index(lamps)
        assert best(gallery, "northwest") == "a"
    before = rows(tmp_path / "library")
    register(Opposite)
    with Gallery.open(tmp_path / "library") as gallery:
        gallery.rescan()
        assert best(gallery, "northwest") == "c"
    after = rows(tmp_path / "library")
    assert {name for name in before if before[name] != after[name]} == {"parts_corners"}


def test_a_slow_signal_waits_for_its_own_pass(register, lamps, tmp_path):
    register(Slow)
    with Gallery.open(tmp_path / "library") as gallery:
        gallery.index(lamps, colour_only=True)
        assert len(set(ranking(gallery, text="northeast").values())) == 1
        stages = set()
        gallery.understand(lambda stage, *_: stages.add(stage))
        assert (best(gallery, "northeast"), stages) == ("b", {"Finding corners"})


@pytest.mark.parametrize("extractor", [Buggy, SlowAndBuggy])
def test_a_bug_in_an_extractor_is_ours_and_is_logged(register, extractor, lamps, tmp_path):
    register(extractor)
    with Gallery.open(tmp_path / "library") as gallery:
        report = gallery.index(lamps)
        ((path, reason),) = report.flawed
        assert path.name == "a.jpg" and "fault in URQE Gallery, not in the file" in reason
        assert (report.added, report.skipped, best(gallery, "southeast")) == (3, [], "c")
    logged = (tmp_path / "library" / LOG_NAME).read_text()
    assert "KeyError" in logged and "test_seam.py" in logged and "private words" not in logged
    register(Corners)
    with Gallery.open(tmp_path / "library") as gallery:
        gallery.check()
        assert (gallery.status().flawed, best(gallery, "northwest")) == ([], "a")


def test_the_log_holds_no_phrase_or_keyword(photos, tmp_path):
    keyword, phrase = "Zelda", "secret garden"
    with pytest.raises(KeyError), Gallery.open(tmp_path / "library") as gallery:
        gallery.index(photos)
        gallery.tag([photos / "red0.jpg"], keyword)
        teach(gallery, [photos / "red1.jpg"], text=phrase, keywords=[keyword])
        raise KeyError(keyword) from ValueError(phrase)
    logged = (tmp_path / "library" / LOG_NAME).read_text()
    assert "20 pictures added" in logged and "ValueError" in logged
    assert keyword not in logged and phrase not in logged


@pytest.mark.parametrize("name", ["pictures", "network"])
def test_a_cache_with_other_arrays_is_rebuilt(indexed, photos, name):
    teach(indexed, [photos / "red0.jpg", photos / "blue0.jpg"])
    before = ranking(indexed, [photos / "red0.jpg"])
    snapshots.save(indexed._store, name, 0, {"version": 99})
    with Gallery.open(indexed.directory) as other:
        assert ranking(other, [photos / "red0.jpg"]) == pytest.approx(before)


def test_reading_text_comes_last_and_gives_way_to_new_pictures(register, reader, lamps, tmp_path):
    register(Slow)
    stages = []

    def note(stage, done, total):
        if stage not in stages[-1:]:
            stages.append(stage)
            if stages == [Slow.stage, READING_TEXT]:
                Image.new("RGB", (80, 60), "teal").save(lamps / "new.jpg")
                gallery.refresh([lamps])

    with Gallery.open(tmp_path / "library") as gallery:
        gallery.index(lamps, colour_only=True)
        gallery.understand(note)
        assert stages == [Slow.stage, READING_TEXT] * 2
        assert gallery.status().text_pending == 0
