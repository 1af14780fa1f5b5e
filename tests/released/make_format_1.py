"""Makes `format-1.zip`. Run it with commit b7e84d7 and the semantic model, and never again.

    python make_format_1.py EMPTY_FOLDER format-1.zip

The zip holds `Photos/` (reduced sample pictures), their `library/`, its `model.npz`, and in
`expected.json` what that release answered. The library knows the photos under EMPTY_FOLDER.
"""

import hashlib
import json
import os
import shutil
import sys
from pathlib import Path

from PIL import Image, ImageOps

from urqe_gallery import Gallery
from urqe_gallery.bundled import SAMPLES

SOURCES = {
    "Farm": ["farm_animals/" + name for name in ("cat", "cow", "dog", "duck", "horse", "sheep")],
    "Łódź skies": ["planets/" + name for name in ("earth", "jupiter", "mars", "saturn")],
}
SIDECAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4">
<dc:subject><rdf:Bag><rdf:li>Wool</rdf:li><rdf:li>To print</rdf:li></rdf:Bag></dc:subject>
<dc:title><rdf:Alt><rdf:li xml:lang="x-default">Dolly</rdf:li></rdf:Alt></dc:title>
<dc:description><rdf:Alt><rdf:li xml:lang="x-default">Grazing</rdf:li></rdf:Alt></dc:description>
</rdf:Description></rdf:RDF></x:xmpmeta>"""


def write_photos(photos):
    paths = {}
    for folder, sources in SOURCES.items():
        (photos / folder).mkdir(parents=True)
        for source in sources:
            image = Image.open(SAMPLES / f"{source}.jpg").convert("RGB")
            image.thumbnail((160, 160))
            exif = Image.Exif()
            exif[0x0110] = "Acme R1"
            exif.get_ifd(0x8769)[0x9003] = f"2020:07:{len(paths) + 1:02} 12:00:00"
            path = paths[Path(source).name] = photos / folder / f"{Path(source).name}.jpg"
            image.save(path, exif=exif)
    paths["sheep"].with_name("sheep.jpg.xmp").write_text(SIDECAR)
    paths["copy"] = Path(shutil.copy2(paths["horse"], photos / "Farm/horse copy.jpg"))
    return paths


def search(gallery, text, likes, dislikes=()):
    made = gallery.search()
    made.describe(text)
    made.mark(likes, 1.0)
    made.mark(dislikes, 0.0)
    return made


def teach(gallery, paths, base):
    with Gallery.open(base / "other") as other:
        other.index(base / "Photos", colour_only=True)
        search(other, "red things", [paths["mars"], paths["cow"]]).finish()
        other.tag([paths["mars"]], "Rust")
        other.export_model(base / "other.npz")
    gallery.import_model(base / "other.npz")
    gallery.tag([paths["cat"], paths["dog"]], "Animals|Pets")
    gallery.tag([paths["horse"]], "Děti")
    gallery.tag([paths["duck"]], "Pond")
    gallery.untag([paths["sheep"]], "To print")
    gallery.keywords.reject([paths["cow"]], "Animals|Pets")
    search(gallery, "", [paths["earth"], paths["jupiter"]], [paths["cat"]]).finish()
    search(gallery, "client picks", [paths["saturn"], paths["dog"]], [paths["mars"]]).finish()
    gallery.history.rename(gallery.history.searches(1)[0].id, "Brochure")
    draft = search(gallery, "unfinished", [paths["earth"]])
    draft.like_keyword("Animals")
    draft.like_image(Image.new("RGB", (8, 8), "red"))
    gallery.folders.set_exclusions(["*.png"])


def edit_files(paths):
    """A deletion, and the edit of a duplicate that this release takes for its original."""
    paths.pop("duck").unlink()
    copy = paths.pop("copy")
    with Image.open(copy) as image:
        ImageOps.grayscale(image.crop((0, 0, 60, 100))).save(copy, exif=image.getexif())
    os.utime(copy, (copy.stat().st_mtime + 60,) * 2)


def answers(gallery, paths):
    return {
        "pictures": {
            path.relative_to(path.parents[1]).as_posix(): {
                "keywords": sorted(gallery.keywords_of(path)),
                "thumbnail": hashlib.sha256(gallery.thumbnail_jpeg(path)).hexdigest(),
                "taken": gallery.details(path).taken.isoformat(),
                "rating": gallery.details(path).rating,
            }
            for path in paths.values()
        },
        "searches": [
            [each.title, each.liked, each.disliked] for each in gallery.history.searches()
        ],
    }


def main(base, target):
    paths = write_photos(base / "Photos")
    with Gallery.open(base / "library") as gallery:
        gallery.index(base / "Photos")
        teach(gallery, paths, base)
        edit_files(paths)
        gallery.rescan()
        gallery.export_model(base / "model.npz")
        expected = {"photos": str(base / "Photos"), **answers(gallery, paths)}
    (base / "expected.json").write_text(json.dumps(expected, indent=1))
    shutil.rmtree(base / "other")
    (base / "other.npz").unlink()
    shutil.make_archive(target.with_suffix(""), "zip", base)


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
