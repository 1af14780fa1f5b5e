"""Keywords and other metadata are gathered from every place that programs keep them."""

import io
import struct

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, PngImagePlugin
from PIL.ExifTags import Base

from tests.packets import bag, packet
from urqe_gallery import limits
from urqe_gallery.media import jpeg
from urqe_gallery.media.facts import Facts
from urqe_gallery.media.metadata import Metadata, read_metadata

IMAGE = Image.new("RGB", (64, 64), "teal")


def iptc_segment(*keywords, utf8=False):
    block = b"\x1c\x01\x5a\x00\x03\x1b%G" if utf8 else b""
    block += b"".join(b"\x1c\x02\x19" + len(each).to_bytes(2) + each for each in keywords)
    return jpeg.APP13, jpeg.PHOTOSHOP_PREFIX + b"8BIM\4\4\0\0" + len(block).to_bytes(4) + block


def write_jpeg(folder, *segments, **options):
    stream = io.BytesIO()
    IMAGE.save(stream, "JPEG", **options)
    extra = b"".join(struct.pack(">BBH", 0xFF, m, len(data) + 2) + data for m, data in segments)
    path = folder / "a.jpg"
    path.write_bytes(jpeg.START + extra + stream.getvalue()[2:])
    return path


def write_sidecar(folder, content, name="a.xmp"):
    (folder / name).write_bytes(content)
    return folder / name


def camera_exif():
    exif = Image.Exif()
    exif[Base.Make] = "NIKON CORPORATION"
    exif[Base.Model] = "NIKON D70"
    exif[Base.ImageDescription] = "OLYMPUS DIGITAL CAMERA   "
    exif[ExifTags.IFD.Exif] = {
        Base.DateTimeOriginal: "2024:01:07 11:02:58",
        Base.SubsecTimeOriginal: "250",
    }
    return exif


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "nef", "avif", "heic", "jxl"])
def test_each_format_gives_its_exif_and_xmp(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    xmp = packet(bag("dc:subject", "2024", "été"), 'xmp:Rating="4"')
    exif = camera_exif()
    if suffix == "png":
        text = PngImagePlugin.PngInfo()
        text.add_itxt("XML:com.adobe.xmp", xmp.decode(), zip=True)
        IMAGE.save(path, pnginfo=text, exif=exif)
    elif suffix in ("tif", "nef"):
        exif[Base.XMLPacket] = xmp
        IMAGE.save(path, "TIFF", exif=exif.tobytes())
    elif suffix == "heic":
        pillow_heif.from_pillow(IMAGE).save(path, xmp=xmp, exif=exif.tobytes())
    elif suffix == "jxl":  # Recompressing a JPEG packs its metadata with Brotli.
        original = write_jpeg(tmp_path, xmp=xmp, exif=exif).read_bytes()
        path.write_bytes(pytest.importorskip("pylibjxl").jpeg_to_jxl(original))
    else:
        IMAGE.save(path, xmp=xmp, exif=exif.tobytes())
    own = Facts(taken="2024-01-07T11:02:58.25", camera="NIKON D70", rating=4)
    assert read_metadata(path, []) == Metadata(own, lists={"flat": ["2024", "été"]})


def test_all_sources_are_merged(tmp_path):
    exif = Image.Exif()
    exif[Base.XPKeywords] = "windows;Sunset \0".encode("utf-16-le")
    xmp = packet(bag("dc:subject", "sunset", "caf\u00e9"))
    path = write_jpeg(tmp_path, iptc_segment(b"M\xfcnchen"), xmp=xmp, exif=exif)
    sidecars = [
        write_sidecar(tmp_path, packet(bag("dc:subject", "CAFE\u0301", "beside"))),
        write_sidecar(tmp_path, packet(bag("digiKam:TagsList", "Pets/Rex")), "a.jpg.xmp"),
    ]
    flat = {(name,) for name in ("sunset", "café", "beside", "München", "windows")}
    assert set(read_metadata(path, sidecars).keywords) == flat | {("Pets", "Rex")}


def test_hierarchy_is_kept_and_its_flat_echoes_are_dropped(tmp_path):
    xmp = packet(
        bag("dc:subject", "Places", "Georgia", "AC/DC")
        + bag("lr:hierarchicalSubject", "Places|Georgia", "People|Georgia")
        + bag("digiKam:TagsList", "Places/Georgia", "AC/DC")
    )
    found = read_metadata(write_jpeg(tmp_path, xmp=xmp), []).keywords
    assert found == (("Places", "Georgia"), ("People", "Georgia"), ("AC/DC",))


def test_a_cut_or_garbled_iptc_copy_is_not_another_keyword(tmp_path):
    names = ["long " * 15 + "name", "Zürich"]
    segment = iptc_segment(*(name.encode()[:64] for name in names))
    path = write_jpeg(tmp_path, segment, xmp=packet(bag("dc:subject", *names)))
    assert read_metadata(path, []).keywords == tuple((name,) for name in names)


def test_iptc_may_declare_utf8(tmp_path):
    path = write_jpeg(tmp_path, iptc_segment("東京".encode(), utf8=True))
    assert read_metadata(path, []).keywords == (("東京",),)


def test_extended_xmp_is_joined_in_order(tmp_path):
    xmp = packet(bag("dc:subject", "far"))
    start = jpeg.EXTENDED_XMP_PREFIX + b"A" * 32 + len(xmp).to_bytes(4)
    parts = [(jpeg.APP1, start + at.to_bytes(4) + xmp[at:end]) for at, end in ((99, None), (0, 99))]
    assert read_metadata(write_jpeg(tmp_path, *parts), []).keywords == (("far",),)


def test_a_sidecar_overrides_rating_and_caption_but_its_digitising_time_corrects_nothing(tmp_path):
    own = packet(bag("dc:description", "old"), 'xmp:Rating="5"')
    edited = packet(bag("dc:description", "new"), 'xmp:Rating="-1" xmp:CreateDate="1999-01-01"')
    path = write_jpeg(tmp_path, xmp=own, exif=camera_exif())
    found = read_metadata(path, [write_sidecar(tmp_path, edited)])
    assert (found.rating, found.caption, found.taken[:4]) == (-1, "new", "2024")


def test_an_unset_clock_gives_way_to_the_next_date(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {Base.DateTimeOriginal: "0000:00:00 00:00:00"}
    xmp = packet(attributes='photoshop:DateCreated="2020-05-06T07:08+02:00"')
    found = read_metadata(write_jpeg(tmp_path, xmp=xmp, exif=exif), [])
    assert found.taken == "2020-05-06T07:08:00"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<rdf:RDF", "not well-formed"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entities"),
        (b"<a>" * 99 + b"</a>" * 99, "limit of 64 levels"),
        (b" " * (limits.METADATA_BYTES + 1), "limit of 16 MB"),
    ],
    ids=["broken", "entities", "deep", "large"],
)
def test_a_bad_sidecar_is_named_and_costs_nothing_else(tmp_path, content, cause):
    path = write_jpeg(tmp_path, xmp=packet(bag("dc:subject", "kept")))
    found = read_metadata(path, [write_sidecar(tmp_path, content)])
    assert found.keywords == (("kept",),)
    assert "a.xmp" in found.warning
    assert cause in found.warning


def test_an_overlong_keyword_is_reported(tmp_path):
    xmp = packet(bag("dc:subject", "x" * (limits.KEYWORD_CHARACTERS + 1), "short"))
    found = read_metadata(write_jpeg(tmp_path, xmp=xmp), [])
    assert found.keywords == (("short",),)
    assert "limit of 500" in found.warning


def test_damaged_exif_leaves_the_other_metadata(tmp_path):
    xmp = packet(bag("dc:subject", "kept"))
    noise = np.random.default_rng(0).bytes(200)
    found = read_metadata(write_jpeg(tmp_path, (jpeg.APP1, b"Exif\0\0" + noise), xmp=xmp), [])
    assert found.keywords == (("kept",),)
    assert "EXIF" in found.warning


def test_a_vanished_file_gives_a_warning(tmp_path):
    assert "not read" in read_metadata(tmp_path / "gone.jpg", []).warning
