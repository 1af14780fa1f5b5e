"""Every ordinary picture file comes out upright and in sRGB; every other gets a true reason."""

import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import ExifTags, Image, ImageCms, ImageDraw

from urqe_gallery import limits
from urqe_gallery.errors import UnreadablePictureError
from urqe_gallery.media.formats import THUMBNAIL_EDGE
from urqe_gallery.media.pixels import read_picture, thumbnail_bytes

RED, GREEN, BLUE, YELLOW = (220, 30, 30), (30, 200, 30), (30, 30, 220), (220, 220, 30)
UPRIGHT = [RED, GREEN, BLUE, YELLOW]
STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def quadrants(size=(96, 64)):
    corners = np.array([[RED, GREEN], [BLUE, YELLOW]], np.uint8)
    return Image.fromarray(corners).resize(size, Image.Resampling.NEAREST)


def corners(image):
    return np.asarray(image.resize((2, 2), Image.Resampling.NEAREST), int).reshape(4, 3)


def assert_upright(image):
    np.testing.assert_allclose(corners(image), UPRIGHT, atol=25)


def orientation_exif(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return exif


def save(image, path, **options):
    if path.suffix == ".heic":
        pillow_heif.from_pillow(image).save(path, **options)
    elif path.suffix == ".jxl":
        path.write_bytes(pytest.importorskip("pylibjxl").encode(np.asarray(image), **options))
    else:
        image.save(path, **options)
    return path


def rgb_profile(red, green, blue, gamma):
    """A matrix ICC profile with these D50 primaries."""

    def xyz(values):
        return b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(v * 65536) for v in values))

    white = xyz((0.9642, 1, 0.8249))
    curve = b"curv\0\0\0\0" + struct.pack(">IHH", 1, round(gamma * 256), 0)
    tags = {b"rXYZ": xyz(red), b"gXYZ": xyz(green), b"bXYZ": xyz(blue), b"wtpt": white}
    tags |= dict.fromkeys((b"rTRC", b"gTRC", b"bTRC"), curve)
    table, body = struct.pack(">I", len(tags)), b""
    for name, value in tags.items():
        table += name + struct.pack(">II", 132 + 12 * len(tags) + len(body), len(value))
        body += value
    header = (bytes(4) + b"\2\0\0\0mntrRGB XYZ " + bytes(12) + b"acsp").ljust(64, b"\0") + white[8:]
    return struct.pack(">I", 128 + len(table + body)) + header.ljust(124, b"\0") + table + body


P3 = rgb_profile((0.5151, 0.2412, -0.001), (0.292, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841), 2.2)
PROPHOTO = rgb_profile((0.7977, 0.288, 0), (0.1352, 0.7119, 0), (0.0313, 0.0001, 0.8249), 1.8)


@pytest.mark.parametrize(
    "suffix", [".jpg", ".png", ".webp", ".gif", ".bmp", ".tif", ".heic", ".avif", ".jxl", ".jp2"]
)
def test_each_format_is_read_by_its_content(tmp_path, suffix):
    misnamed = save(quadrants(), tmp_path / f"a{suffix}").rename(tmp_path / "b.HEIC")
    picture = read_picture(misnamed, 48)
    assert (picture.image.mode, picture.image.size) == ("RGB", (48, 32))
    assert (picture.width, picture.height, picture.warning) == (96, 64, None)
    assert_upright(picture.image)


@pytest.mark.parametrize(
    ("size", "edge", "expected"),
    [
        ((96, 64), None, (96, 64)),
        ((96, 64), 320, (96, 64)),
        ((1001, 667), 320, (320, 213)),
        ((667, 1001), 100, (67, 100)),
        ((4000, 2), 320, (320, 1)),
    ],
)
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.jxl"])
def test_the_longer_side_is_the_edge_and_nothing_is_enlarged(tmp_path, name, size, edge, expected):
    assert read_picture(save(quadrants(size), tmp_path / name), edge).image.size == expected


@pytest.mark.parametrize("orientation", STORED_AS)
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif", ".avif", ".heic"])
def test_rotation_is_applied_once(tmp_path, suffix, orientation):
    stored = quadrants().transpose(STORED_AS[orientation])
    path = save(stored, tmp_path / f"a{suffix}", exif=orientation_exif(orientation).tobytes())
    picture = read_picture(path, 48)
    assert (picture.width, picture.height) == (96, 64)
    assert_upright(picture.image)
    assert_upright(read_picture(save(picture.image, tmp_path / "again.jpg"), None).image)


@pytest.mark.parametrize("has_container_rotation", [True, False])
def test_heic_rotation_in_exif_alone_is_applied_too(tmp_path, has_container_rotation):
    exif = orientation_exif(6)
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ExifImageWidth: 96, ExifTags.Base.ExifImageHeight: 64}
    stored = quadrants((64, 96)).transpose(STORED_AS[6])
    path = save(stored, tmp_path / "a.heic", exif=exif.tobytes())
    if not has_container_rotation:
        path.write_bytes(path.read_bytes().replace(b"irot\3", b"irot\0"))
    picture = read_picture(path, None)
    assert (picture.width, picture.height) == (64, 96)
    assert_upright(picture.image)


@pytest.mark.parametrize(("profile", "expected"), [(P3, (195, 95, 48)), (PROPHOTO, (243, 95, 64))])
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.heic"])
def test_wide_gamuts_become_srgb(tmp_path, name, profile, expected):
    path = save(Image.new("RGB", (64, 64), (180, 100, 60)), tmp_path / name, icc_profile=profile)
    np.testing.assert_allclose(read_picture(path, 32).image.getpixel((9, 9)), expected, atol=6)


@pytest.mark.parametrize("name", ["a.heic", "a.avif"])
def test_display_p3_named_by_number_becomes_srgb(tmp_path, name):
    path = save(Image.new("RGB", (64, 64), (200, 80, 60)), tmp_path / name, quality=95)
    plain = read_picture(path, None).image.getpixel((32, 32))
    head, box, rest = path.read_bytes().partition(b"colrnclx")
    path.write_bytes(head + box + b"\0\x0c" + rest[2:])
    assert plain == pytest.approx((200, 80, 60), abs=3)
    assert read_picture(path, None).image.getpixel((32, 32)) == pytest.approx((216, 69, 50), abs=4)


def test_a_broken_profile_is_ignored(tmp_path):
    assert_upright(read_picture(save(quadrants(), tmp_path / "a.jpg", icc_profile=b"x"), 48).image)


@pytest.mark.parametrize("name", ["a.jpg", "a.tif"])
def test_cmyk_becomes_srgb(tmp_path, name):
    assert_upright(read_picture(save(quadrants().convert("CMYK"), tmp_path / name), 24).image)


def test_lab_becomes_srgb(tmp_path):
    profiles = ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB")
    lab = ImageCms.buildTransform(*profiles, "RGB", "LAB").apply(quadrants())
    assert_upright(read_picture(save(lab, tmp_path / "a.tif"), 24).image)


@pytest.mark.parametrize(
    ("name", "dtype", "white"),
    [
        ("a.png", "<u2", 65535),
        ("a.tif", ">u2", 65535),
        ("a.tif", "<u2", 4095),
        ("a.tif", "<f4", 1),
        ("a.tif", "<i4", 1e6),
    ],
)
@pytest.mark.parametrize("edge", [None, 16])
def test_deep_grey_is_scaled(tmp_path, name, dtype, white, edge):
    values = np.kron([[0, 0.25], [0.5, 1]], np.full((32, 32), white)).astype(dtype)
    image = read_picture(save(Image.fromarray(values), tmp_path / name), edge).image
    np.testing.assert_allclose(corners(image)[:, 0], [0, 64, 128, 255], atol=20)


@pytest.mark.parametrize("inks", [["black"], ["white"], ["black", "white"]])
@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_lines_on_transparency_show(tmp_path, inks, mode):
    drawing = Image.new("RGBA", (400, 400))
    for number, ink in enumerate(inks, 1):
        ImageDraw.Draw(drawing).rectangle((0, number * 100, 400, number * 100 + 15), ink)
    image = read_picture(save(drawing.convert(mode), tmp_path / "a.png"), 100).image
    for number in range(1, len(inks) + 1):
        assert abs(image.getpixel((50, number * 25 + 2))[0] - image.getpixel((50, 5))[0]) > 100


@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.webp", "a.tif", "a.mpo", "a.avif"])
def test_the_first_frame_is_taken(tmp_path, name):
    later = [Image.new("RGB", (96, 64))]
    path = save(quadrants(), tmp_path / name, save_all=True, append_images=later)
    assert_upright(read_picture(path, 48).image)


@pytest.mark.parametrize("subsampling", [0, 2])
def test_a_progressive_jpeg_gives_the_same_thumbnail_as_a_plain_one(tmp_path, subsampling):
    noise = np.random.default_rng(0).integers(256, size=(60, 80), dtype=np.uint8)
    image = Image.fromarray(noise).resize((640, 480)).convert("RGB")
    plain, progressive = (
        read_picture(save(image, tmp_path / "a.jpg", progressive=flag, subsampling=subsampling), 80)
        for flag in (False, True)
    )
    assert progressive.warning is None
    assert progressive.image.tobytes() == plain.image.tobytes()


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("edge", [None, 80])
def test_a_truncated_jpeg_shows_what_exists(tmp_path, progressive, edge):
    path = save(quadrants((960, 640)), tmp_path / "a.jpg", progressive=progressive)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    picture = read_picture(path, edge)
    assert "cut short" in picture.warning
    np.testing.assert_allclose(corners(picture.image)[:2], [RED, GREEN], atol=25)


@pytest.mark.parametrize(
    ("preview_size", "edge", "is_used"),
    [((480, 320), 320, True), ((480, 320), 500, False), ((480, 270), 320, False)],
)
def test_an_appended_preview_serves_if_large_enough_and_the_same_shape(
    tmp_path, preview_size, edge, is_used
):
    preview = Image.new("RGB", preview_size)
    path = save(quadrants((960, 640)), tmp_path / "a.mpo", save_all=True, append_images=[preview])
    with Image.open(path) as image:
        entry = struct.pack("<II", 0, image.mpinfo[0xB002][1]["Size"])
    path.write_bytes(path.read_bytes().replace(entry, struct.pack("<I", 0x010001) + entry[4:]))
    assert (corners(read_picture(path, edge).image).max() == 0) == is_used


@pytest.mark.parametrize("edge", [100, 160, 200, None])
def test_a_heic_with_a_preview_gives_the_size_asked_for(tmp_path, edge):
    picture = read_picture(save(quadrants((323, 241)), tmp_path / "a.heic", thumbnails=[160]), edge)
    assert (picture.image.width, picture.width, picture.height) == (edge or 323, 323, 241)
    assert_upright(picture.image)


def write_dng(path, orientation, *more_tags, image=None):
    """A DNG whose preview has the four colours and whose sensor saw only grey."""
    image = image or quadrants((128, 192))
    preview = np.asarray(image.transpose(STORED_AS[orientation]) if orientation > 1 else image)
    tags = [(271, "s", 0, "Maker"), (272, "s", 0, "One"), (274, "H", 1, orientation)]
    with tifffile.TiffWriter(path) as writer:
        version = (50706, "B", 4, (1, 4, 0, 0))
        writer.write(
            preview, subfiletype=1, subifds=1, extratags=[*tags, *more_tags, version], metadata=None
        )
        mosaic = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
        sensor = np.full((400, 600), 20000, np.uint16)
        writer.write(sensor, photometric="cfa", extratags=mosaic, metadata=None)
    return path


@pytest.mark.parametrize("orientation", [6, 8])
def test_raw_is_read_by_its_preview(tmp_path, orientation):
    picture = read_picture(write_dng(tmp_path / "a.DNG", orientation), 96)
    assert (picture.image.size, picture.width, picture.height) == ((64, 96), 400, 600)
    assert_upright(picture.image)


def test_raw_is_developed_when_its_preview_is_too_small(tmp_path):
    picture = read_picture(write_dng(tmp_path / "a.dng", 6), None)
    assert picture.image.size == (400, 600)
    assert np.ptp(corners(picture.image), axis=0).max() < 5


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (None, "no longer there"),
        (b"", "empty"),
        (b"<html>Not found</html>", "supported picture format"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "supported picture format"),
        (b"\xff\xd8\xff" + bytes(99), "JPEG file is damaged"),
        (b"\0\0\0\x18ftypheic" + bytes(99), "HEIC file is damaged"),
    ],
)
def test_a_file_without_a_picture_gets_its_reason(tmp_path, content, reason):
    path = tmp_path / "a.jpg"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(UnreadablePictureError, match=reason) as raised:
        read_picture(path, THUMBNAIL_EDGE)
    assert path.name not in str(raised.value)


def write_black_png(path, width, height, rows):
    def chunk(name, data):
        return len(data).to_bytes(4) + name + data + zlib.crc32(name + data).to_bytes(4)

    packer = zlib.compressobj(1)
    pixels = b"".join(packer.compress(bytes(1 + 4 * width)) for _ in range(rows)) + packer.flush()
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", pixels) + chunk(b"IEND", b""))
    return path


@pytest.mark.parametrize("side", [20_000, 60_000])
def test_too_many_pixels_are_refused_by_the_header(tmp_path, side):
    with pytest.raises(UnreadablePictureError, match="limit of 300 megapixels"):
        read_picture(write_black_png(tmp_path / "a.png", side, side, rows=1), THUMBNAIL_EDGE)


def test_too_large_a_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(UnreadablePictureError, match="larger than the limit"):
        read_picture(save(quadrants(), tmp_path / "a.jpg"), THUMBNAIL_EDGE)


@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory from /proc")
def test_a_200_megapixel_panorama_fits_in_memory(tmp_path):
    path = write_black_png(tmp_path / "a.png", 40_000, 5_000, rows=5_000)
    script = (
        "import pathlib, sys; from urqe_gallery.media.pixels import read_picture;"
        "assert read_picture(pathlib.Path(sys.argv[1]), 320).image.size == (320, 40);"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    kilobytes = int(subprocess.check_output([sys.executable, "-c", script, path]))
    assert kilobytes * 1024 < 1.5e9


def test_a_thumbnail_is_a_jpeg():
    with Image.open(io.BytesIO(thumbnail_bytes(quadrants()))) as image:
        assert image.format == "JPEG"
        assert_upright(image)
