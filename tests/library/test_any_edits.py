"""Whatever people and other programs do to files, the library lists what a fresh index would,
and no keyword is lost, revived or put on another picture."""

import io
import os
import random
import shutil
from collections import defaultdict
from dataclasses import dataclass, field

import pytest
from PIL import ImageEnhance

from tests.library.scenes import edit_sidecar, listed_in, shown
from tests.pictures import COLOURS, draw_picture
from urqe_gallery import Gallery

SEQUENCES = int(os.environ.get("URQE_GALLERY_TEST_SEQUENCES", "2"))
KEYWORDS = ("dog", "sea", "print", "best")
DARKTABLE = ("dc_subject", "lr_hierarchicalSubject")


@dataclass(eq=False)
class Content:
    """Some bytes, and the keywords that every file with them must have."""

    subject: int
    edits: int = 0
    note: int = 0
    keywords: set = field(default_factory=set)

    def encoded(self):
        image = draw_picture(list(COLOURS)[self.subject % 4], self.subject, (160, 120))
        stream = io.BytesIO()
        image = ImageEnhance.Brightness(image).enhance(1 - 0.001 * (self.edits % 200))
        image.save(stream, "JPEG", quality=90, comment=str(self.note))
        return stream.getvalue()


class World:
    def __init__(self, root, seed):
        self.root, self.chance = root, random.Random(seed)
        self.places = [root / "photos" / f"{a}/{b}.jpg" for a in "AB" for b in "abc"]
        for place in self.places:
            place.parent.mkdir(parents=True, exist_ok=True)
        self.gallery = Gallery.open(root / "library")
        self.gallery.index(root / "photos")
        self.disk, self.count = {}, 0
        # By subject: the versions that were left behind by a fork, and may yet rejoin.
        self.relatives = defaultdict(list)

    def number(self):
        self.count += 1
        return self.count

    def pick(self):
        return self.chance.choice(sorted(self.disk))

    def clear(self, source=None):
        """Another place, with nothing of its former picture beside it."""
        place = self.chance.choice([each for each in self.places if each != source])
        sidecar_of(place).unlink(missing_ok=True)
        return place

    def put(self, place, content):
        place.write_bytes(content.encoded())
        self.disk[place] = content

    def successor(self, place, is_retouched):
        old = self.disk[place]
        new = Content(old.subject, old.edits + 7 * is_retouched, self.number(), set(old.keywords))
        if list(self.disk.values()).count(old) > 1:
            self.relatives[old.subject].append(old)
        if self.relatives[old.subject]:
            self.relatives[old.subject].append(new)
        return new

    # What happens to the files

    def overwrite(self):
        self.put(self.chance.choice(self.places), Content(self.number()))

    def copy(self):
        source = self.pick()
        target = self.clear(source)
        self.disk[target] = self.disk[source]
        shutil.copy2(source, target)

    def rename(self, source=None):
        source = source or self.pick()
        target = self.clear(source)
        self.disk[target] = self.disk.pop(source)
        source.replace(target)
        if sidecar_of(source).exists():
            sidecar_of(source).replace(sidecar_of(target))

    def delete(self):
        place = self.pick()
        del self.disk[place]
        place.unlink()

    def retouch(self):
        place = self.pick()
        self.put(place, self.successor(place, True))

    def stamp_and_rename(self):
        place = self.pick()
        self.put(place, self.successor(place, False))
        self.rename(place)

    def save_slowly(self):
        place = self.pick()
        content = self.successor(place, True)
        whole = content.encoded()
        place.write_bytes(whole[: int(len(whole) * self.chance.choice([0, 0.6]))])
        self.scan()
        self.put(place, content)

    def edit_elsewhere(self):
        place, keyword = self.pick(), self.chance.choice(KEYWORDS)
        listed = listed_in(sidecar_of(place)).get("dc_subject", set())
        own = self.disk[place].keywords
        if keyword in listed:
            edit_sidecar(sidecar_of(place), DARKTABLE, remove=[keyword])
            own.discard(keyword)
        elif sidecar_of(place).exists():
            edit_sidecar(sidecar_of(place), DARKTABLE, add=[keyword])
            own.add(keyword)

    # What the user does here

    def tag(self):
        place, keyword = self.pick(), self.chance.choice(KEYWORDS)
        is_on = keyword not in self.disk[place].keywords
        (self.gallery.tag if is_on else self.gallery.untag)([place], keyword)
        self.disk[place].keywords ^= {keyword}

    def write_sidecars(self):
        assert self.gallery.exchange.write_sidecars().failed == []
        for place in self.disk:
            listed = listed_in(sidecar_of(place)).get("dc_subject", set())
            assert listed == self.gallery.keywords_of(place)

    def restore(self):
        """Go back to a backup that has not seen the latest change to the files."""
        backup = self.gallery.backups.make()
        self.chance.choice(
            [self.rename, self.retouch, self.stamp_and_rename, self.edit_elsewhere]
        )()
        self.scan()
        self.gallery.close()
        self.gallery.backups.restore(backup.path)
        self.gallery = Gallery.open(self.root / "library")

    def scan(self):
        self.gallery.rescan()
        shutil.rmtree(self.root / "fresh", ignore_errors=True)
        with Gallery.open(self.root / "fresh") as fresh:
            fresh.index(self.root / "photos")
            assert shown(self.gallery) == shown(fresh)

    def step(self):
        steps = [self.overwrite, self.copy, self.rename, self.delete, self.retouch, self.restore]
        steps += [self.stamp_and_rename, self.save_slowly]
        steps += [self.tag, self.tag, self.write_sidecars, self.edit_elsewhere] * 2
        step = self.chance.choice(steps) if len(self.disk) > 1 else self.overwrite
        print(step.__name__, end=" ")
        step()
        if step not in (self.tag, self.write_sidecars):
            self.scan()
        print({f"{p.parent.name}/{p.stem}": vars(each) for p, each in self.disk.items()})
        for place, content in self.disk.items():
            found = self.gallery.keywords_of(place)
            allowed = content.keywords.union(*(e.keywords for e in self.relatives[content.subject]))
            assert content.keywords <= found <= allowed, place
            content.keywords = found


def sidecar_of(place):
    return place.with_name(place.name + ".xmp")


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_any_sequence_of_edits(tmp_path, seed):
    world = World(tmp_path, seed)
    try:
        for _ in range(24):
            world.step()
    finally:
        world.gallery.close()
