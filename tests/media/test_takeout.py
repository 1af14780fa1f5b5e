"""Each picture finds its JSON under all of Takeout's names, and only Takeout's JSON is believed."""

import json
import time

import pytest

from tests.media.test_metadata import IMAGE
from urqe_gallery.media.facts import Facts
from urqe_gallery.media.metadata import Metadata, read_metadata
from urqe_gallery.media.takeout import match

LONG = "Screenshot_20190708-211011_A very long application name"
PAIRS = {
    "a.jpg": "a.jpg.json",
    "a(1).jpg": "a.jpg(1).json",
    "a-edited.jpg": "a.jpg.json",
    "a-edited(1).jpg": "a.jpg(1).json",
    "a(1)-bearbeitet.jpg": "a.jpg(1).json",
    "a-modifie\u0301.jpg": "a.jpg.json",
    "a(2).jpg": None,
    "a.png": None,
    "a-b.jpg": None,
    "b.HEIC": "b.HEIC.supplemental-metadata.json",
    "b(1).HEIC": "b.HEIC.supplemental-metadata(1).json",
    "b-edited.jpg": "b.HEIC.supplemental-metadata.json",
    "c (1).jpg": "c (1).jpg.supplemental-me.json",
    "d.jpg": "d.jpg..json",
    "e.jpg": "e.json",
    "e(1).jpg": "e(1).json",
    "f-edited.jpg": "f-edited.jpg.s.json",
    "f.jpg": "f.jpg.json",
    f"{LONG[:47]}.jpg": f"{LONG[:46]}.json",
    f"{LONG[:47]}(1).jpg": f"{LONG[:46]}(1).json",
    f"{LONG[:43]}.jpg": f"{LONG[:43]}.jp.json",
    f"{LONG[:43]}-edi.jpg": f"{LONG[:43]}.jp.json",
    f"{'x' * 45}.jpg": f"{'x' * 45}..json",
    f"{'é' * 47}.jpg": f"{'é' * 46}.json",
}


def test_names_are_matched():
    jsons = [name.encode() for name in PAIRS.values() if name] + [b"metadata.json", b"\xff.json"]
    found = match([*(name.encode() for name in PAIRS), b"\xfe.jpg"], jsons)
    assert found == {picture.encode(): name.encode() for picture, name in PAIRS.items() if name}


def read(folder, content, name="a.jpg"):
    IMAGE.save(folder / name)
    (folder / "a.json").write_text(content)
    return read_metadata(folder / name, [], folder / "a.json")


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the time zone cannot be set")
def test_the_json_is_read_by_the_local_clock_and_wins_over_the_name(tmp_path):
    record = {
        "photoTakenTime": {"timestamp": "1340000000"},
        "description": "Lantern parade",
        "geoData": {"latitude": 0.0, "longitude": 0.0},
        "geoDataExif": {"latitude": -33.9, "longitude": 151},
        "people": [{"name": "Marta"}],
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "XXX+8")
        time.tzset()
        found = read(tmp_path, json.dumps(record), "2019-07-08.jpg")
    time.tzset()
    facts = Facts(
        "2012-06-17T22:13:20", None, -480, caption="Lantern parade", position=(-33.9, 151)
    )
    assert found == Metadata(inferred=facts, lists={"people": ["Marta"]})


@pytest.mark.parametrize(
    "content",
    ["", "[1]", '{"description": "A package"}', '{"photoTakenTime": {"timestamp": "0"}}', "{"],
)
def test_other_json_is_ignored(tmp_path, content):
    assert read(tmp_path, content) == Metadata()
