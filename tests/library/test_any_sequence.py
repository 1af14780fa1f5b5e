"""Any sequence of what users do leaves the library as a plain model of it says."""

import os
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.library.scenes import contents, shown, xmp
from tests.pictures import save_picture, teach
from urqe_gallery import Gallery

SEQUENCES = int(os.environ.get("URQE_GALLERY_TEST_SEQUENCES", "6"))
places = st.sampled_from([f"{drive}/{name}.jpg" for drive in "AB" for name in ("a", "b", "in/c")])
keywords = st.sampled_from(["dog", "Places|Paris"])
choices = st.integers(0, 100)
is_plugged = precondition(lambda self: self.is_plugged)
has_pictures = precondition(lambda self: self.known)


class User(RuleBasedStateMachine):
    """Pictures are numbers. `disk` says where they are, and `known` where they were last seen."""

    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp()).resolve()
        self.drives = self.root / "drives"
        self.gallery = Gallery.open(self.root / "library")
        self.disk, self.known, self.searches = {}, {}, {}
        self.tags = defaultdict(set)
        self.count, self.is_plugged = 0, True
        self.written = {}

    def teardown(self):
        self.gallery.close()
        shutil.rmtree(self.root)

    def pick(self, among, choice):
        return sorted(among)[choice % len(among)]

    def note_written(self):
        self.written = contents(self.drives)

    @initialize()
    def begin(self):
        for drive in "AB":
            (self.drives / drive / "in").mkdir(parents=True)
            self.gallery.folders.register(self.drives / drive)
            self.add(f"{drive}/a.jpg")
        self.rescan()

    @is_plugged
    @rule(place=places)
    def add(self, place):
        self.count += 1
        self.disk[place] = self.count
        save_picture(self.drives / place, seed=self.count)
        self.note_written()

    @precondition(lambda self: self.is_plugged and self.disk)
    @rule(choice=choices, target_place=places, rescan=st.booleans())
    def move(self, choice, target_place, rescan):
        source = self.pick(self.disk, choice)
        (self.drives / source).replace(self.drives / target_place)
        self.disk[target_place] = self.disk.pop(source)
        self.note_written()
        if rescan:
            self.rescan()

    @precondition(lambda self: self.is_plugged and self.disk.items() & self.known.items())
    @rule(choice=choices)
    def edit(self, choice):
        """Another program replaces the keyword that is embedded."""
        place, picture = self.pick(self.disk.items() & self.known.items(), choice)
        self.count += 1
        note = f"note {self.count}"
        save_picture(self.drives / place, seed=picture, xmp=xmp(dc_subject=[note]))
        self.tags[picture] = {e for e in self.tags[picture] if not e.startswith("note")} | {note}
        self.note_written()
        self.rescan()

    @rule()
    def unplug_or_plug_in(self):
        ends = [self.drives, self.root / "away"]
        os.rename(*(ends if self.is_plugged else reversed(ends)))
        self.is_plugged = not self.is_plugged
        self.note_written()
        self.rescan()

    @rule()
    def rescan(self):
        assert self.gallery.rescan().skipped == []
        if self.is_plugged:
            self.known = dict(self.disk)

    @has_pictures
    @rule(choice=choices, keyword=keywords, is_on=st.booleans())
    def tag(self, choice, keyword, is_on):
        place = self.pick(self.known, choice)
        (self.gallery.tag if is_on else self.gallery.untag)([self.drives / place], keyword)
        own = self.tags[self.known[place]]
        (own.add if is_on else own.discard)(keyword)

    @has_pictures
    @rule(picks=st.lists(choices, min_size=1, max_size=3))
    def search(self, picks):
        liked = {self.pick(self.known, choice) for choice in picks}
        teach(self.gallery, [self.drives / place for place in liked])
        self.searches[self.gallery.history.searches()[0].id] = {self.known[p] for p in liked}

    @precondition(lambda self: self.searches)
    @rule(choice=choices)
    def forget(self, choice):
        search = self.pick(self.searches, choice)
        self.gallery.history.forget(search)
        del self.searches[search]

    @rule()
    def reopen(self):
        self.gallery.close()
        self.gallery = Gallery.open(self.root / "library")

    @invariant()
    def the_library_agrees(self):
        paths = {self.drives / place: picture for place, picture in self.known.items()}
        assert shown(self.gallery) == paths.keys()
        for path, picture in paths.items():
            assert self.gallery.keywords_of(path) == self.tags[picture]
            assert self.gallery.details(path).online == self.is_plugged
            assert self.gallery.thumbnail(path).size == (96, 72)
        assert {each.id for each in self.gallery.history.searches()} == self.searches.keys()
        for search, liked in self.searches.items():
            marked = {paths[path] for path in self.gallery.reopen(search).marks}
            assert marked == liked & set(paths.values())

    @invariant()
    def the_photo_folders_are_untouched(self):
        assert contents(self.drives) == self.written


def test_any_sequence_keeps_what_was_learned_and_leaves_the_photos_alone():
    quick = settings(
        max_examples=SEQUENCES,
        stateful_step_count=25,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(User, settings=quick)
