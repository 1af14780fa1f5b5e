"""Fixtures for every test: a home of its own, small photo folders, and an open library."""

import os
import shutil
from datetime import date, timedelta
from pathlib import Path

import pytest
from PIL import Image

from tests.pictures import COLOURS, PAGES, save_page, save_picture
from urqe_gallery import Gallery
from urqe_gallery.bundled import SAMPLES
from urqe_gallery.models import ocr

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Only the tests that ask for `reader` wait for printed text to be read.
os.environ["URQE_GALLERY_OCR"] = "0"
# Or each of the many workers would compile the package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# The test processes fill every core, and OpenBLAS's idle threads would spin among them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

WITH_WORKERS = ("test_accidents", "test_any_", "test_kinds_of_file", "test_recovery")


def pytest_collection_modifyitems(items):
    for item in items:
        if "semantic_model" in getattr(item, "fixturenames", ()):
            item.add_marker("semantic")


@pytest.fixture(autouse=True, scope="session")
def no_model(tmp_path_factory):
    """Fixtures wider than one test must not find the user's model either."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("URQE_GALLERY_MODELS", str(tmp_path_factory.mktemp("models")))
        yield


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """No test sees the user's library, model or settings."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("URQE_GALLERY_LIBRARY", str(home / "library"))
    monkeypatch.setenv("URQE_GALLERY_MODELS", str(home / "models"))
    return home


@pytest.fixture(autouse=True)
def one_worker(request, monkeypatch):
    """A second takes longer to start than it saves. Only tests of races and crashes get more."""
    if not request.path.stem.startswith(WITH_WORKERS):
        monkeypatch.setattr("urqe_gallery.library.indexing.scan._MOST_WORKERS", 1)


@pytest.fixture
def semantic_model(monkeypatch):
    folder = os.environ.get("URQE_GALLERY_TEST_MODELS")
    if not folder:
        pytest.skip("set URQE_GALLERY_TEST_MODELS to a folder with the semantic model installed")
    monkeypatch.setenv("URQE_GALLERY_MODELS", folder)
    return Path(folder)


@pytest.fixture
def reader(monkeypatch):
    monkeypatch.delenv("URQE_GALLERY_OCR")
    if not ocr.is_installed():
        pytest.skip("install the extra `ocr`")


@pytest.fixture(scope="session")
def papers(tmp_path_factory):
    """Pages named a.jpg to f.jpg among plain pictures, with a library that has read them."""
    folder = tmp_path_factory.mktemp("papers") / "papers"
    for name, lines in PAGES.items():
        save_page(folder / f"{name}.jpg", lines)
    with Image.open(folder / "a.jpg") as page:
        page.save(folder / "a again.jpg", quality=70)
    for number in range(6):
        save_picture(folder / f"red{number}.jpg", "red", number)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("URQE_GALLERY_OCR")
        if not ocr.is_installed():
            pytest.skip("install the extra `ocr`")
        with Gallery.open(folder.with_name("library")) as gallery:
            gallery.index(folder)
    return folder


@pytest.fixture
def archive(papers, tmp_path):
    """The folder of a library that has read `papers`."""
    return shutil.copytree(papers.with_name("library"), tmp_path / "archive")


@pytest.fixture
def set_day(monkeypatch):
    """Makes it the nth day of a fixed year for Rediscover."""

    def set_day(number):
        class Day(date):
            @classmethod
            def today(cls):
                return date(2030, 1, 1) + timedelta(number)

        monkeypatch.setattr("urqe_gallery.search.ranking.rediscovery.date", Day)

    return set_day


@pytest.fixture
def gallery(tmp_path):
    with Gallery.open(tmp_path / "library") as opened:
        yield opened


@pytest.fixture
def photos(tmp_path):
    """Twenty drawn pictures, five in each of four colours: red0.jpg to yellow4.jpg."""
    folder = tmp_path / "photos"
    for colour in COLOURS:
        for number in range(5):
            save_picture(folder / f"{colour}{number}.jpg", colour, number)
    return folder


@pytest.fixture
def indexed(gallery, photos):
    """A library that holds `photos`."""
    gallery.index(photos)
    return gallery


@pytest.fixture
def real_photos(tmp_path):
    """Twenty-four photographs of animals and planets, under their own names."""
    folder = tmp_path / "real"
    for part in ("farm_animals", "planets", "underwater"):
        shutil.copytree(SAMPLES / part, folder / part)
    return folder
