"""HDR and colour spaces named by number come out as sRGB, and their files can be told apart."""

import base64
import struct

import numpy as np
import pillow_heif
import pytest
from PIL import Image, PngImagePlugin

from tests.media.test_pixels import P3, PROPHOTO, quadrants, save
from urqe_gallery.media.pixels import is_recoloured, read_picture

SRGB, BT2020, DISPLAY_P3 = 1, 9, 12
LINEAR, PLAIN, PQ, HLG = 8, 13, 16, 18
TO_2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
BROWN = (160, 100, 60)


def encoded(light, transfer):
    """Linear sRGB, with paper white at 1, as BT.2020 levels from 0 to 1."""
    light = TO_2020 @ light
    if transfer == PQ:
        power = (light * 203 / 10000) ** (2610 / 16384)
        return ((3424 + 2413 * 32 * power) / (4096 + 2392 * 32 * power)) ** (2523 / 32)
    if transfer == HLG:
        shown = light * 203 / 1000
        scene = shown * (shown @ (0.2627, 0.678, 0.0593)) ** (-0.2 / 1.2)
        bright = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
        return np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)
    return light if transfer == LINEAR else 1.055 * light ** (1 / 2.4) - 0.055


def linear(colour):
    return ((np.array(colour) / 255 + 0.055) / 1.055) ** 2.4


def write(path, levels, primaries, transfer, is_full=True, **options):
    image = Image.new("RGB", (128, 96), tuple(round(level * 255) for level in levels))
    if path.suffix == ".png":
        chunks = PngImagePlugin.PngInfo()
        chunks.add(b"cICP", bytes([primaries, transfer, 0, is_full]))
        return save(image, path, pnginfo=chunks, **options)
    head, box, rest = save(image, path, quality=95).read_bytes().partition(b"colrnclx")
    path.write_bytes(head + box + struct.pack(">HH", primaries, transfer) + rest[4:])
    return path


def colour_of(path, edge=None):
    return read_picture(path, edge).image.getpixel((8, 8))


@pytest.mark.parametrize("transfer", [PLAIN, LINEAR, PQ, HLG])
@pytest.mark.parametrize("name", ["a.heic", "a.avif", "a.png"])
def test_midtones_in_bt2020_look_as_in_srgb(tmp_path, name, transfer):
    path = write(tmp_path / name, encoded(linear(BROWN), transfer), BT2020, transfer)
    assert colour_of(path) == pytest.approx(BROWN, abs=6)
    assert colour_of(path, 32) == colour_of(path)
    assert is_recoloured(path)


def test_ten_bits_and_an_embedded_preview_are_tone_mapped(tmp_path):
    pixels = np.full((96, 128, 3), encoded(linear(BROWN), PQ) * 65535).astype("<u2")
    pillow_heif.from_bytes("RGB;16", (128, 96), pixels.tobytes()).save(
        tmp_path / "a.heic", thumbnails=[64], color_primaries=BT2020, transfer_characteristics=PQ
    )
    for edge in (None, 32):
        assert colour_of(tmp_path / "a.heic", edge) == pytest.approx(BROWN, abs=8)


@pytest.mark.parametrize("transfer", [PQ, HLG])
def test_highlights_stay_apart_and_a_profile_does_not_hide_hdr(tmp_path, transfer):
    greys = []
    for light in (0.5, 1, 2, 4):
        levels = encoded(np.full(3, light), transfer)
        greys.append(colour_of(write(tmp_path / "a.png", levels, BT2020, transfer, icc_profile=P3)))
    np.testing.assert_allclose(greys, [[grey] * 3 for grey in (188, 225, 240, 248)], atol=2)


def test_narrow_range_is_widened(tmp_path):
    path = write(tmp_path / "a.png", np.array([16, 235, 16]) / 255, SRGB, PLAIN, is_full=False)
    assert colour_of(path) == (0, 255, 0)


@pytest.mark.parametrize(
    ("name", "primaries", "transfer", "expected"),
    [
        ("a.heic", SRGB, 1, False),
        ("a.avif", 2, 2, False),
        ("a.png", SRGB, PLAIN, False),
        ("a.heic", DISPLAY_P3, PLAIN, False),
        ("a.png", DISPLAY_P3, PLAIN, True),
        ("a.avif", DISPLAY_P3, PQ, True),
    ],
)
def test_only_what_was_shown_wrong_is_recoloured(tmp_path, name, primaries, transfer, expected):
    assert is_recoloured(write(tmp_path / name, (0.5, 0.4, 0.3), primaries, transfer)) == expected


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.heic", "a.avif", "a.jxl"])
def test_ordinary_and_cut_files_are_not_recoloured(tmp_path, name):
    path = save(quadrants(), tmp_path / name)
    whole = path.read_bytes()
    for end in (None, *range(0, 400, 7)):
        path.write_bytes(whole[:end])
        assert not is_recoloured(path)


# Plain pictures, packed by cjxl.
JXL = {
    "pq": (
        "/wpDQEIePQIAEogCAOAAXeUSAAAVKqOMG7yc6/nyQ4fFtI3rDG21bWFJosg4NkkncEgSiyDzhhBAADhw5r04hJVi"
        "aIpKEgA="
    ),
    "pq with alpha, in boxes": (
        "AAAADEpYTCANCocKAAAAFGZ0eXBqeGwgAAAAAGp4bCAAAAAJanhsbAoAAABLanhsY/8KYAAoCPhRkEePOBwAAAAA"
        "AggIEACsAEsYixUA3BkZY7A48u4CIgDsnE0ADB5hZBzjHMcB5BMUDgS9dlor0xIAAhs="
    ),
    "hlg": ("/wpDBBCQZyDQYwAAAAAICAIBAGgASxiLFQDUF2OMdzHeBSIAECQMACAYxNhAyAc="),
    "prophoto": (
        "/wpDQIAQMqNChpcg9pqFigHAvSloaQLfEZABELKYCgIIAgEAaABLGIsVANQXY4wX490FIgAQJAwAICBE+0ABFw=="
    ),
    "lossy with a profile": (
        "/wpDQAqdHpAwD4BO1dAAud+zRZNmbKoUZjA2pjAleVEgqkiXqhB2go39/DVmtoVJrGPRwhywrT8LIQNn8LQb2G4r"
        "8WqeRoSbT/t2BgASiAIA4ABd5RIAABUqo4wbvJzr+fJDh8W0jesMbbVtYUmiyDg2SSdwSBKLIO6GywEBQEDMg3Ec"
        "WwZDU1SSAA=="
    ),
    "red, green, black": (
        "/wrLBAFYUFwSCAggBQAAcABLGIsVANQTYzB+LiABgCBZAwAgpX8AQT+agsgfCAggBQAAaABLGIsVABw+xmD8/wUk"
        "ANiSJ2kACCj9o9mwAQgIIEUAAEwASxiLFYBd/P8CEgAMlgoA0Oz4Aw=="
    ),
}


def write_jxl(folder, name):
    pytest.importorskip("pylibjxl")
    (folder / "a.jxl").write_bytes(base64.b64decode(JXL[name]))
    assert is_recoloured(folder / "a.jxl")
    return folder / "a.jxl"


@pytest.mark.parametrize(
    ("name", "transfer"), [("pq", PQ), ("pq with alpha, in boxes", PQ), ("hlg", HLG)]
)
def test_hdr_in_jpeg_xl_is_shown_as_in_png(tmp_path, name, transfer):
    same = write(tmp_path / "a.png", np.array([140, 110, 90]) / 255, BT2020, transfer)
    assert colour_of(write_jxl(tmp_path, name)) == pytest.approx(colour_of(same), abs=3)


@pytest.mark.parametrize("name", ["prophoto", "lossy with a profile"])
def test_prophoto_in_jpeg_xl_agrees_with_littlecms(tmp_path, name):
    same = save(
        Image.new("RGB", (16, 16), (180, 100, 60)), tmp_path / "a.png", icc_profile=PROPHOTO
    )
    assert colour_of(write_jxl(tmp_path, name)) == pytest.approx(colour_of(same), abs=3)


def test_an_animated_jpeg_xl_shows_its_first_frame(tmp_path):
    assert colour_of(write_jxl(tmp_path, "red, green, black")) == (255, 0, 0)
