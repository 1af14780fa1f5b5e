import numpy as np
import pytest
from PIL import Image, ImageEnhance

from urqe_gallery.bundled import SAMPLES
from urqe_gallery.signals.colour import COLOUR_SIZE, colour_vector


@pytest.mark.parametrize("size", [(1, 1), (400, 1), (2, 400), (400, 300)])
@pytest.mark.parametrize("colour", ["black", "white", "grey", "red", "blue", "#ff0001"])
def test_any_flat_picture_gives_a_unit_vector(size, colour):
    vector = colour_vector(Image.new("RGB", size, colour))
    assert vector.shape == (COLOUR_SIZE,)
    assert vector.dtype == np.float32
    assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-5)


def test_a_near_shade_is_closer_than_another_hue():
    shades = [(200, 30, 30), (204, 32, 30), (30, 30, 200)]
    red, other_red, blue = (colour_vector(Image.new("RGB", (40, 30), rgb)) for rgb in shades)
    assert red @ other_red > red @ blue


def test_a_smaller_brighter_copy_finds_its_original():
    images = []
    for path in sorted((SAMPLES / "landmarks").glob("*.jpg")):
        with Image.open(path) as image:
            images.append(image.convert("RGB"))
    originals = np.stack([colour_vector(image) for image in images])
    for number, image in enumerate(images):
        copy = ImageEnhance.Brightness(image.reduce(2)).enhance(1.03)
        assert np.argmax(originals @ colour_vector(copy)) == number
