"""Each fact and list is read from where programs put it, and sidecars correct the file."""

import struct
from itertools import product

import msgspec
import numpy as np
import pytest
from PIL import ExifTags, Image
from PIL.ExifTags import GPS, Base

from tests.media.test_metadata import IMAGE, camera_exif, iptc_segment, write_jpeg, write_sidecar
from tests.media.test_pixels import corners, orientation_exif, quadrants, save
from tests.packets import bag, packet
from urqe_gallery.media import iptc
from urqe_gallery.media.facts import Facts, merged
from urqe_gallery.media.metadata import Metadata, keyword_lists, read_metadata, sidecar_extension
from urqe_gallery.media.pixels import read_picture, turned, unturned


def corrected(path, *attributes):
    packets = [packet(attributes=each) for each in attributes]
    sidecars = [write_sidecar(path.parent, each, f"{n}.xmp") for n, each in enumerate(packets)]
    return read_metadata(path, sidecars)


def test_a_time_moves_with_its_precision_and_offset():
    year, full = Facts("1985-01-01T00:00:00", "year", rating=0), Facts("2020", None, 60, rating=5)
    assert merged(Facts(iso=1), year, full) == Facts(year.taken, "year", iso=1, rating=0)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "avif", "heic"])
def test_exposure_offset_and_position_in_each_format(tmp_path, suffix, order):
    exif = Image.Exif()
    exif.endian = order
    exif[ExifTags.IFD.Exif] = {
        Base.DateTimeOriginal: "2024:01:07 11:02:58",
        Base.OffsetTimeOriginal: "+05:45",
        Base.LensModel: "50mm F1.8",
        Base.ExposureTime: 0.004,
        Base.FNumber: 2.8,
        Base.ISOSpeedRatings: 65535,
        Base.RecommendedExposureIndex: 102400,
        Base.FocalLength: 50.0,
    }
    exif[ExifTags.IFD.GPSInfo] = {
        GPS.GPSLatitudeRef: "S",
        GPS.GPSLatitude: (33.0, 30.0, 36.0),
        GPS.GPSLongitudeRef: "W",
        GPS.GPSLongitude: (70.0, 45.0, 0.0),
    }
    found = read_metadata(save(IMAGE, tmp_path / f"a.{suffix}", exif=exif.tobytes()), [])
    settings = ("50mm F1.8", 0.004, 2.8, 102400, 50)
    own = Facts("2024-01-07T11:02:58", None, 345, None, *settings, position=(-33.51, -70.75))
    assert found == Metadata(own)
    assert msgspec.json.decode(msgspec.json.encode(found), type=Metadata) == found


@pytest.mark.parametrize(
    ("attributes", "field", "expected"),
    [
        ('exif:GPSLatitude="48,30.6N" exif:GPSLongitude="2,15,0W"', "position", (48.51, -2.25)),
        (
            'exif:GPSLatitude="-1.5" exif:GPSLongitude="2" exif:GPSLongitudeRef="W"',
            "position",
            (-1.5, -2),
        ),
        ('exif:GPSLatitude="0,0N" exif:GPSLongitude="0,0E"', "position", None),
        ('exif:GPSLatitude="91,0N" exif:GPSLongitude="1,0E"', "position", None),
        ('exif:GPSLatitude="1,0N"', "position", None),
        ('exif:GPSLatitude="1N" exif:GPSLongitude="1E" exif:GPSStatus="V"', "position", None),
        ('xmp:Rating="0"', "rating", 0),
        ('xmp:Rating="nan"', "rating", 5),
        ('xmp:Rating="3" xmpDM:pick="-1"', "rating", -1),
        ('xmpDM:good="False"', "rating", -1),
        ('digiKam:PickLabel="1"', "rating", -1),
        ('digiKam:PickLabel="3" xmpDM:pick="1"', "rating", 5),
        ('exif:ExposureTime="1/250"', "exposure_seconds", 0.004),
        ('exif:FNumber="1/0" exif:ApertureValue="4/1"', "f_number", 4),
        ('photoshop:Country="Peru" photoshop:City="Lima"', "places", ("Lima", "Peru")),
        ('dc:title="Dawn" dc:description="Over the bay"', "title", "Dawn"),
        ('dc:title="Dawn"', "caption", None),
        ('photoshop:DateCreated="1975"', "taken", "1975-01-01T00:00:00"),
        ('exif:DateTimeOriginal="2018:08:20 15:00:00.000"', "taken", "2018-08-20T15:00:00"),
        ('exif:DateTimeOriginal="2024-01-07T11:02:58"', "taken", "2024-01-07T11:02:58.25"),
    ],
)
def test_what_a_sidecar_says(tmp_path, attributes, field, expected):
    path = write_jpeg(tmp_path, xmp=packet(attributes='xmp:Rating="5"'), exif=camera_exif())
    assert getattr(corrected(path, attributes).facts, field) == expected


def test_the_last_sidecar_wins_and_digitising_dates_an_undated_file(tmp_path):
    attributes = 'xmp:Rating="1" xmp:CreateDate="1999-05"', 'xmp:Rating="2"'
    found = corrected(write_jpeg(tmp_path), *attributes)
    assert found.corrections == Facts("1999-05-01T00:00:00", "month", rating=2)


@pytest.mark.parametrize("own", range(1, 9))
@pytest.mark.parametrize("suffix", ["jpg", "tif", "heic", "avif", "jxl"])
def test_a_sidecar_orients_the_pixels_as_stored(tmp_path, suffix, own):
    stored, path = quadrants(), tmp_path / f"a.{suffix}"
    if suffix == "jxl":
        jpeg = save(stored, tmp_path / "a.jpg", exif=orientation_exif(own)).read_bytes()
        path.write_bytes(pytest.importorskip("pylibjxl").jpeg_to_jxl(jpeg))
    else:
        save(stored, path, exif=orientation_exif(own).tobytes())
    picture = read_picture(path, 48)
    assert picture.orientation == own
    np.testing.assert_allclose(corners(unturned(picture.image, own)), corners(stored), atol=25)
    for wanted in range(1, 9):
        shown = turned(picture.image, corrected(path, f'tiff:Orientation="{wanted}"').turn)
        np.testing.assert_allclose(corners(shown), corners(turned(stored, wanted)), atol=25)


def test_a_sidecar_may_repeat_a_rotation_that_only_the_container_has(tmp_path):
    path = save(quadrants(), tmp_path / "a.heic", exif=orientation_exif(6).tobytes())
    entry = struct.pack(">HHIH", Base.Orientation, 3, 1, 6)
    assert entry in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(entry, entry[:-1] + b"\1"))
    turns = [corrected(path, f'tiff:Orientation="{code}"').turn for code in (6, 1, 3, 0)]
    assert turns == [1, 1, 6, 1]


def test_a_cut_jpeg_is_partial(tmp_path):
    path = save(quadrants((640, 480)), tmp_path / "a.jpg")
    assert not read_picture(path, 48).is_partial
    path.write_bytes(path.read_bytes()[:-999])
    assert read_picture(path, 48).is_partial


def test_people_are_the_named_faces():
    mwg = """<mwg-rs:Regions rdf:parseType="Resource"><mwg-rs:RegionList><rdf:Bag>
        <rdf:li mwg-rs:Name="Ada" mwg-rs:Type="Face"/><rdf:li mwg-rs:Type="Face"/>
        <rdf:li><rdf:Description mwg-rs:Name="Rex" mwg-rs:Type="Pet"/></rdf:li>
        <rdf:li><rdf:Description mwg-rs:Name="Bo" mwg-rs:Type="Face"/></rdf:li>
        <rdf:li rdf:parseType="Resource"><mwg-rs:Name>Cy</mwg-rs:Name></rdf:li>
        <rdf:li mwg-rs:Name="Unknown" mwg-rs:Type="Face"/>
        </rdf:Bag></mwg-rs:RegionList></mwg-rs:Regions>"""
    microsoft = """<MP:RegionInfo xmlns:a="http://ns.microsoft.com/photo/1.2/t/RegionInfo#"
        xmlns:b="http://ns.microsoft.com/photo/1.2/t/Region#" rdf:parseType="Resource"><a:Regions>
        <rdf:Bag><rdf:li b:PersonDisplayName="Di"/></rdf:Bag></a:Regions></MP:RegionInfo>"""
    xmp = packet(mwg + microsoft + bag("Iptc4xmpExt:PersonInImage", "Ada", "Ed"))
    assert keyword_lists(xmp) == {"people": ["Ada", "Bo", "Cy", "Di", "Ed"]}


def test_an_empty_list_is_told_from_none_and_from_an_unreadable_one(tmp_path):
    emptied = packet(bag("dc:subject"), 'photoshop:SidecarForExtension="NEF"')
    contents = [emptied, packet(), b"", bytes(9), emptied[:-9]]
    sidecars = [write_sidecar(tmp_path, each, f"{n}.xmp") for n, each in enumerate(contents)]
    found = read_metadata(write_jpeg(tmp_path, exif=camera_exif()), sidecars)
    assert (found.lists, found.sidecar_lists) == (None, [{"flat": []}, {}, None, None, None])
    assert [sidecar_extension(each) for each in sidecars] == ["NEF", None, None, None, None]
    assert read_metadata(write_jpeg(tmp_path, xmp=packet()), []).lists == {}
    assert read_metadata(write_jpeg(tmp_path, xmp=emptied[:-9]), []).lists is None


def test_text_is_utf8_if_it_can_be_and_else_latin(tmp_path):
    for encoding, is_declared in product(("utf-8", "cp1252"), (True, False)):
        exif = Image.Exif()
        exif[Base.ImageDescription] = "Café".encode(encoding)
        segment = iptc_segment("Besançon".encode(encoding), utf8=is_declared)
        found = read_metadata(write_jpeg(tmp_path, segment, exif=exif), [])
        assert (found.caption, found.lists) == ("Café", {"iptc": ["Besançon"]})
    assert iptc.decode(("東" * 30).encode()[:64]) == "東" * 21


@pytest.mark.parametrize(
    ("text", "expected"), [("é".encode(), "utf-8"), (b"Caf\xe9", "cp1252"), (b"e", "cp1252")]
)
def test_iptc_is_added_to_in_the_encoding_that_it_uses(text, expected):
    binary = b"\x1c\x02\xca\0\1\xff"
    assert iptc.encoding(b"\x1c\x02\x78" + len(text).to_bytes(2) + text + binary) == expected
