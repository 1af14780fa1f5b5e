"""Which changes cause a scan, and of which folders."""

import queue
import shutil
import threading

from tests.pictures import save_picture


def test_only_pictures_sidecars_and_folders_are_reported_and_each_in_its_own_folder(
    gallery, tmp_path
):
    root = tmp_path / "photos"
    for seed, name in enumerate(["a", "b", "c", "d", "d/deep", "quiet", "Exports"]):
        save_picture(root / name / f"IMG_{seed}.jpg", seed=seed)
    gallery.folders.set_exclusions(["Exports", "*.png"])
    gallery.index(root)
    reports, stop = queue.Queue(), threading.Event()

    def expect(*names):
        wanted, seen = {root / name for name in names}, set()
        while not wanted <= seen:
            seen.update(reports.get(timeout=60))
        assert seen - {root / "d" / "deep"} == wanted

    save_picture(root / "a" / "before the watch.jpg", seed=20)
    watcher = threading.Thread(target=lambda: [reports.put(each) for each in gallery.watch(stop)])
    watcher.start()
    try:
        expect("a")
        for name in (".sync.log", "notes.txt", "state.json", "clip.mp4", "x.png", ".hidden.jpg"):
            (root / "quiet" / name).write_text("x")
        (root / "quiet" / "@eaDir").mkdir()
        save_picture(root / "Exports" / "new.jpg")
        (root / "a" / "IMG_0.jpg").rename(root / "b" / "moved.jpg")
        assert reports.get(timeout=60) == [root / "a", root / "b"]
        (root / "b" / "IMG_1.XMP").touch()
        (root / "c" / "IMG_2.jpg.supplemental-metadata.json").touch()
        shutil.rmtree(root / "d" / "deep")
        expect("b", "c", "d")
    finally:
        stop.set()
        watcher.join()
