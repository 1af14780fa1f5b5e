"""What the tests of the library and of exchange share."""

import shutil
from pathlib import Path

import pytest
from PIL import Image

from tests.pictures import COLOURS, save_picture
from urqe_gallery import Gallery
from urqe_gallery.media.xmp_packet import read_properties


@pytest.fixture(scope="session")
def album(tmp_path_factory):
    """Twelve drawn pictures, red0.jpg to yellow2.jpg, indexed once. No test may change them."""
    folder = tmp_path_factory.mktemp("album") / "photos"
    for colour in COLOURS:
        for number in range(3):
            save_picture(folder / f"{colour}{number}.jpg", colour, number)
    with Gallery.open(folder.with_name("library")) as gallery:
        gallery.index(folder, colour_only=True)
    return folder


@pytest.fixture
def library(album, tmp_path):
    """The folder of a library that holds `album`."""
    return Path(shutil.copytree(album.with_name("library"), tmp_path / "album library"))


@pytest.fixture
def stocked(library):
    """`library`, open."""
    with Gallery.open(library) as gallery:
        yield gallery


def shown(gallery):
    """The path of every tile."""
    return {match.path for match in gallery.search(keep=False).images(10_000, variety=0.0)}


def counts(gallery):
    return {keyword.name: keyword.count for keyword in gallery.keywords.all()}


def contents(folder):
    """Everything under a folder, with what a write would change."""
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) if path.is_file() else None
        for path in folder.rglob("*")
    }


def exif(taken="2024:05:01 12:00:00", camera="Maker One"):
    block = Image.Exif()
    block[0x0110] = camera
    block.get_ifd(0x8769)[0x9003] = taken
    return block


def xmp(**bags):
    """A packet with lists such as `dc_subject=["sunset"]`."""
    lists = "".join(
        "<{0}><rdf:Bag>{1}</rdf:Bag></{0}>".format(
            name.replace("_", ":"), "".join(f"<rdf:li>{each}</rdf:li>" for each in values)
        )
        for name, values in bags.items()
    )
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
        <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"
            xmlns:lr="http://ns.adobe.com/lightroom/1.0/"
            xmlns:digiKam="http://www.digikam.org/ns/1.0/">{lists}</rdf:Description>
        </rdf:RDF></x:xmpmeta>""".encode()


def listed_in(sidecar):
    """The keyword lists of a sidecar, by the names that `xmp` takes."""
    properties = read_properties(sidecar.read_bytes()) if sidecar.exists() else {}
    names = ("dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList")
    return {name.replace(":", "_"): set(properties[name]) for name in names if name in properties}


def edit_sidecar(sidecar, lists, add=(), remove=()):
    """As a program would that knows only these lists. It deletes one that it has emptied."""
    found = listed_in(sidecar)
    found |= {name: found.get(name, set()).union(add).difference(remove) for name in lists}
    sidecar.write_bytes(xmp(**{name: sorted(own) for name, own in found.items() if own}))
