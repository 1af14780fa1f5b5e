"""The public test files of other projects: all are read, and ExifTool agrees on their keywords."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from urqe_gallery.errors import UnreadablePictureError
from urqe_gallery.media.formats import PICTURE_SUFFIXES, THUMBNAIL_EDGE
from urqe_gallery.media.metadata import read_metadata
from urqe_gallery.media.pixels import read_picture

FORMATS = Path(__file__).resolve().parents[3] / "shared" / "data" / "formats"
pytestmark = pytest.mark.skipif(not FORMATS.is_dir(), reason="../shared/data/formats is absent")

# ExifTool's samples whose pixels were cut out to keep them small.
WITHOUT_PICTURE = {
    *("CanonRaw.cr2", "CanonRaw.cr3", "CanonRaw.crw", "JXL.jxl", "JXL2.jxl", "Minolta.mrw"),
    *("Nikon.nef", "QuickTime.heic", "Sigma.x3f"),
}
ILL_FORMED = "XMP2.xmp"
# How ExifTool shows the undeclared UTF-8 IPTC copy of "Výlet", which is one keyword, not two.
GARBLED = "vã½let"


def files(suffixes):
    return sorted(path for path in FORMATS.rglob("*") if path.suffix.lower() in suffixes)


def test_every_picture_is_read():
    skipped = set()
    for path in files(PICTURE_SUFFIXES):
        try:
            picture = read_picture(path, THUMBNAIL_EDGE)
        except UnreadablePictureError:
            skipped.add(path.name)
            continue
        assert picture.image.mode == "RGB", path
        longest = min(THUMBNAIL_EDGE, max(picture.width, picture.height))
        assert max(picture.image.size) == longest, path
    assert skipped == WITHOUT_PICTURE


@pytest.mark.parametrize(
    ("reference", "others"),
    [
        ("orientation/Landscape_1.jpg", "orientation/*.jpg"),
        ("pillow/hopper.webp", "pillow/hopper_orientation_*.webp"),
        ("pillow/hopper.tif", "pillow/hopper.*"),
        ("pillow/pil_sample_rgb.jpg", "pillow/*cmyk*"),
    ],
)
def test_forms_of_one_picture_is_retouched(reference, others):
    expected = np.asarray(read_picture(FORMATS / reference, 32).image, float)
    differences = {
        path.name: np.abs(np.asarray(read_picture(path, 32).image) - expected).mean()
        for path in FORMATS.glob(others)
    }
    assert max(differences.values()) < 6, differences


@pytest.mark.parametrize("name", ["iphone_7.heic", "iphone_15_pro.heic"])
def test_iphone_portraits_stand_upright(name):
    picture = read_picture(FORMATS / "photoprism" / name, THUMBNAIL_EDGE)
    assert (picture.width, picture.height, picture.image.size) == (3024, 4032, (240, 320))


@pytest.mark.skipif(not shutil.which("exiftool"), reason="ExifTool is not installed")
def test_keywords_agree_with_exiftool():
    separators = {
        "XMP-dc:Subject": "|",
        "XMP-lr:HierarchicalSubject": "|",
        "XMP-digiKam:TagsList": "/",
        "IPTC:Keywords": "|",
        "EXIF:XPKeywords": ";",
    }
    paths = [path for path in files(PICTURE_SUFFIXES | {".xmp"}) if path.name != ILL_FORMED]
    command = ["exiftool", "-json", "-a", "-G4", *(f"-{tag}" for tag in separators), *paths]
    output = subprocess.run(command, capture_output=True, check=False).stdout
    by_name = {tag.partition(":")[2]: separator for tag, separator in separators.items()}
    disagreements = {}
    for path, tags in zip(paths, json.loads(output, parse_int=str, parse_float=str), strict=True):
        del tags["SourceFile"]
        expected = {
            level.strip().casefold()
            for tag, values in tags.items()
            for value in (values if isinstance(values, list) else [values])
            for level in value.split(by_name[tag.rpartition(":")[2]])
        } - {"", GARBLED}
        keywords = read_metadata(path, [path] if path.suffix == ".xmp" else []).keywords
        found = {level.casefold() for keyword in keywords for level in keyword}
        if found != expected:
            disagreements[path.name] = (found - expected, expected - found)
    # Older ExifTool releases cannot unpack this file's Brotli boxes.
    assert disagreements.pop("JXL2.jxl", ({"exiftool test"}, set())) == ({"exiftool test"}, set())
    assert disagreements == {}


@pytest.mark.parametrize(
    ("name", "taken", "camera"),
    [
        ("CanonRaw.crw", "2003-11-10T17:39:26", "Canon EOS DIGITAL REBEL"),
        ("Sigma.x3f", "2001-01-01T00:36:35", "SIGMA SD10"),
        ("SigmaDP2.x3f", "2009-11-28T13:05:20", "SIGMA DP2"),
    ],
)
def test_raw_formats_older_than_exif_give_time_and_camera(name, taken, camera):
    found = read_metadata(FORMATS / "exiftool" / name, [])
    assert (found.own.taken, found.own.camera, found.warning) == (taken, camera, None)
