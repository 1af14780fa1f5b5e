"""Where pictures were taken, and with which camera."""

import os
import random
import sqlite3
import unicodedata
import zipfile
from contextlib import closing
from datetime import datetime, timedelta

import numpy as np
import pytest

from tests.packets import bag, packet
from tests.pictures import teach
from tests.shots import KYOTO, MONTMARTRE, OSAKA, PARIS_TEXAS, save_shot
from urqe_gallery import Filters, Gallery
from urqe_gallery.library.places import gazetteer
from urqe_gallery.library.storage import schema

POSITIONS = {
    "montmartre": MONTMARTRE,
    "versailles": (48.8049, 2.1204),
    "boulogne": (48.835, 2.241),
    "texas": PARIS_TEXAS,
    "shibuya": (35.6595, 139.7005),
    "kawasaki": (35.531, 139.703),
    "kyoto": KYOTO,
    "dumbo": (40.7033, -73.9881),
    "hoboken": (40.744, -74.032),
    "westminster": (51.5007, -0.1246),
    "kreuzberg": (52.4986, 13.403),
    "potsdam": (52.39, 13.064),
    "favoriten": (48.162, 16.382),
    "munich": (48.158, 11.503),
    "kehl": (48.573, 7.815),
    "strasbourg": (48.575, 7.79),
    "windsor": (42.317, -83.036),
    "tbilisi": (41.6938, 44.8015),
    "atlanta": (33.749, -84.388),
    "sahara": (23.0, 10.0),
    "atlantic": (35.0, -40.0),
    "channel": (50.2, -1.0),
    "north pole": (90.0, 0.0),
    "south pole": (-90.0, 0.0),
    "taveuni east": (-16.8, -179.99),
    "taveuni west": (-16.8, 180.0),
}
NAMED = {
    "scan": {"city": "Kyōto", "country": "Japan"},
    "kansai": {"city": "Kyoto", "state": "Kansai", "country": "JP"},
    "bayern": {"city": "Muenchen", "state": "Bayern", "country": "Deutschland"},
    "lamar": {"city": "Paris, TX", "country": "USA"},
    "hut": {"spot": "Oma's 'Hütte'; --", "city": "Kleinkleckersdorf", "country": "Österreich"},
    "home": {"city": "Home"},
}
UNPLACED = {
    "between": "2021-11-20 00:40",
    "IMG_20211120_004500": None,
    "late": "2021-11-20 01:51",
    "midnight": "2021-11-20",
    "WhatsApp Image 2021-11-20 at 00.45.00": None,
    "copied": None,
}
CAMERAS = {
    "kyoto": ("Apple", "iPhone 12"),
    "shibuya": ("Apple", "iPhone 12 Pro"),
    "kehl": ("Canon", "Canon EOS R5"),
    "munich": ("Canon", "Canon EOS R5"),
    "sahara": ("OLYMPUS IMAGING CORP.", "E-M5"),
    "potsdam": ("NIKON CORPORATION", "NIKON D70"),
}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("world") / "photos"
    for name, position in POSITIONS.items():
        save_shot(folder / f"{name}.jpg", at=position, camera=CAMERAS.get(name))
    for name, fields in NAMED.items():
        save_shot(folder / f"{name}.jpg", **fields)
    save_shot(folder / "tower.jpg", at=(48.8584, 2.2945), spot="Eiffel Tower", city="Paris")
    save_shot(folder / "postcard.jpg", spot="Eiffel Tower", city="Paris", country="France")
    save_shot(folder / "navona.jpg", "2021-11-20 00:30", (41.899, 12.473))
    save_shot(folder / "colosseum.jpg", "2021-11-20 00:50", (41.890, 12.492))
    for name, when in UNPLACED.items():
        save_shot(folder / f"{name}.jpg", when)
    os.utime(folder / "copied.jpg", (datetime(2021, 11, 20, 0, 45).timestamp(),) * 2)
    with Gallery.open(folder.with_name("library")) as gallery:
        gallery.index(folder)
        yield gallery


def found(gallery, **filters):
    return {path.stem for path in gallery.browse(Filters(**filters))}


def every(places):
    return [each for place in places for each in (place, *every(place.children))]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("Paris", "montmartre, tower, postcard, texas, lamar"),
        ("Paris, France|paris france|Paris, Frankreich", "montmartre, tower, postcard"),
        ("Paris, Texas|Paris, TX|Paris, Texas, USA", "texas, lamar"),
        ("Montmartre|Montmartre, Paris", "montmartre"),
        ("Eiffel Tower", "tower, postcard"),
        ("Versailles", "versailles"),
        ("Boulogne–Billancourt|boulogne billancourt", "boulogne"),
        ("Tokyo|Shibuya|東京", "shibuya"),
        ("Kyoto|KYŌTO|京都|Kyoto, Japan", "kyoto, scan, kansai"),
        ("Kansai", "kansai"),
        ("New York|New York City|NYC|Brooklyn", "dumbo"),
        ("London|Westminster|UK|England", "westminster"),
        ("Berlin|Kreuzberg", "kreuzberg"),
        ("Wien|Vienna| vienna\u00a0|Favoriten", "favoriten"),
        ("Österreich|Oesterreich|Austria", "favoriten, hut"),
        ("München|Munchen|Muenchen|Munich|Bayern|Bavaria", "munich, bayern"),
        ("Kleinkleckersdorf|Oma’s Hütte", "hut"),
        ("Germany", "kehl, munich, bayern, kreuzberg, potsdam"),
        ("Strasbourg", "strasbourg"),
        ("Canada", "windsor"),
        ("USA|US|United States", "texas, lamar, dumbo, hoboken, atlanta"),
        ("Georgia", "tbilisi, atlanta"),
        ("Fiji", "taveuni east, taveuni west"),
        ("Home", "home"),
    ],
)
def test_a_place_answers_to_its_names(world, names, expected):
    for name in names.split("|"):
        for typed in (name, unicodedata.normalize("NFD", name)):
            assert found(world, place=typed) == set(expected.split(", ")), typed


@pytest.mark.parametrize(
    "text", ["VIE", "MUC", "LON", "Big Apple", "us", "in", "Monaco", "Osaka", "Paris, Japan", ""]
)
def test_codes_nicknames_and_places_without_pictures_name_nothing(world, text):
    assert world.places.named(text) == []


def test_a_position_gets_the_same_place_alone_as_among_its_neighbours():
    chance, world = np.random.default_rng(0), gazetteer.load()
    centres = [MONTMARTRE, KYOTO, (-16.8, 179.99), (78.2, 15.6), (-89.9, 0), (0.1, -30)]
    positions = np.concatenate([chance.normal(each, 0.04, (30, 2)) for each in centres])
    together = world.at(positions)
    assert together == [world.at(each[None])[0] for each in positions]
    assert len(set(together)) > 10


def test_far_from_any_town_there_is_no_town(world):
    places = {path.stem: world.details(path).place for path in world.browse()}
    assert (places["sahara"], places["south pole"]) == ("Algeria", "Antarctica")
    assert places["atlantic"] == places["channel"] == places["north pole"] == ""


def test_names_in_metadata_join_the_place_of_positions(world):
    places = {path.stem: world.details(path).place for path in world.browse()}
    assert places["scan"] == places["kansai"] == places["kyoto"] == "Kyoto, Kyoto, Japan"
    assert places["tower"] == places["postcard"] == "Eiffel Tower, Paris, Île-de-France, France"
    assert (places["bayern"], places["lamar"]) == (places["munich"], places["texas"])
    assert places["home"] == "Home"


def test_a_full_name_gives_exactly_its_pictures(world):
    countries = [each.name for each in world.places.all()]
    assert countries == sorted(countries)
    for place in [*every(world.places.all()), *world.places.named("Kansai")]:
        assert world.places.named(place.full_name) == [place]
        assert len(found(world, place=place.full_name)) == place.count > 0


def test_a_camera_answers_to_its_name_make_and_model(world):
    for camera in world.cameras.all():
        assert len(found(world, camera=camera.name)) == camera.count
    assert sum(camera.count for camera in world.cameras.all()) == len(CAMERAS)
    for names, expected in {
        "iPhone 12|iphone12|Apple iPhone 12": {"kyoto"},
        "Apple|iPhone": {"kyoto", "shibuya"},
        "canon|EOS R5|Canon R5": {"kehl", "munich"},
        "Olympus|E-M5|olympus em5": {"sahara"},
        "Nikon|D70": {"potsdam"},
        "12|Pro|Corp|Sony|": set(),
    }.items():
        for name in names.split("|"):
            assert found(world, camera=name) == expected, name


def test_only_a_real_time_of_day_borrows_a_place(world):
    details = {path.stem: world.details(path) for path in world.browse()}
    guesses = {name: each.place for name, each in details.items() if each.is_place_guessed}
    assert guesses == dict.fromkeys(["between", "IMG_20211120_004500"], "Rome, Lazio, Italy")
    assert found(world, place="Roma") == {"navona", "colosseum", *guesses}


def test_guesses_follow_additions_and_removals(gallery, tmp_path):
    chance, start = random.Random(0), datetime(2021, 11, 20, 1)
    towns = {KYOTO: "Kyoto, Kyoto, Japan", OSAKA: "Osaka, Osaka, Japan", None: ""}
    shots = {}
    for number in range(40):
        when = start + timedelta(minutes=chance.randrange(900))
        at = chance.choice([KYOTO, OSAKA, None, None])
        camera = ("Hasselblad", "X2D") if at else None
        path = save_shot(tmp_path / f"f{number % 2}/{number}.jpg", str(when), at, camera)
        shots[path] = when, towns[at]
    outcomes = set()

    def check():
        present = {path: shots[path] for path in gallery.browse()}
        for path, (when, own) in present.items():
            near = {e for at, e in present.values() if e and abs(at - when) <= timedelta(hours=1)}
            outcomes.add(len(near))
            assert gallery.details(path).place == (own or (near.pop() if len(near) == 1 else ""))
        for place in every(gallery.places.all()):
            assert len(found(gallery, place=place.full_name)) == place.count > 0

    for number in range(2):
        gallery.index(tmp_path / f"f{number}")
        check()
    gallery.folders.remove(tmp_path / "f1")
    check()
    for path in (path for path, (_, own) in shots.items() if own):
        path.unlink()
    gallery.rescan()
    check()
    assert outcomes == {0, 1, 2}
    with closing(sqlite3.connect(gallery.directory / "library.db")) as connection:
        dump = "\n".join(connection.iterdump())
    assert gallery.places.all() == gallery.cameras.all() == []
    assert "Kyoto" not in dump


def test_an_older_library_gains_places_without_a_scan(world, tmp_path):
    (tmp_path / "old").mkdir()
    before = [name for name, _ in schema.MIGRATIONS].index("give pictures places and cameras")
    with closing(sqlite3.connect(tmp_path / "old/library.db")) as old:
        for _, step in schema.MIGRATIONS[:before]:
            step(old) if callable(step) else old.executescript(step)
        old.execute(f"PRAGMA user_version = {before}")
        old.execute("ATTACH ? AS new", (str(world.directory / "library.db"),))
        for table in ("state", "folders", "pictures", "fingerprints", "files"):
            columns = ", ".join(row[1] for row in old.execute(f"PRAGMA main.table_info({table})"))
            old.execute(f"DELETE FROM main.{table}")
            old.execute(f"INSERT INTO main.{table} SELECT {columns} FROM new.{table}")
        old.commit()
    with Gallery.open(tmp_path / "old") as gallery:
        assert gallery.places.all() == world.places.all()
        assert gallery.cameras.all() == world.cameras.all()


def test_no_position_or_place_enters_an_export(tmp_path):
    """Two libraries that differ only in where their pictures were taken export the same."""
    exports = []
    sidecar = packet(
        bag("dc:subject", "geo:lat=35.0394", "geo:lon=135.7292"),
        attributes='exif:GPSLatitude="35,2.364N" exif:GPSLongitude="135,43.752E"'
        ' Iptc4xmpCore:Location="Zorbhaus"',
    )
    for name, is_placed in (("plain", False), ("placed", True)):
        paths = [save_shot(tmp_path / name / f"{n}.jpg", "2021-11-20 10:00") for n in range(6)]
        for path in paths[:3] if is_placed else ():
            path.with_suffix(".xmp").write_bytes(sidecar)
        with Gallery.open(tmp_path / f"{name} library") as gallery:
            gallery.index(paths[0].parent)
            assert len(found(gallery, place="Kyoto")) == 6 * is_placed
            assert len(gallery.keywords_of(paths[0])) == 2 * is_placed
            teach(gallery, paths[:3], paths[3:4], "temples")
            gallery.export_model(tmp_path / "model.npz")
            gallery.exchange.export_graph(tmp_path / "graph.graphml")
        with zipfile.ZipFile(tmp_path / "model.npz") as archive:
            exports.append({each: archive.read(each) for each in archive.namelist()})
        exports[-1]["graph"] = (tmp_path / "graph.graphml").read_bytes()
    plain, placed = exports
    assert plain.keys() == placed.keys()
    assert [name for name in placed if placed[name] != plain[name]] == ["record_uuids.npy"]
    assert b"Kyoto" not in b"".join(placed.values())
