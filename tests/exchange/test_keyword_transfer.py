"""A library's keywords out to sidecars, copies and CSV, and back in."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.library.scenes import contents, counts, shown, xmp
from tests.pictures import save_picture
from urqe_gallery import Gallery
from urqe_gallery.errors import InvalidInputError, StorageError

KEYWORDS = {"Places|Georgia", "People|Georgia", "2024", "=SUM(A1)", "Paris, <France> & co"}


@pytest.fixture
def folder(gallery, tmp_path):
    """Indexed: a/1.jpg, with all of `KEYWORDS` and "inside" in its file, b/1.jpg and b/2.gif."""
    folder = tmp_path / "photos"
    first = save_picture(folder / "a" / "1.jpg", xmp=xmp(dc_subject=["inside"]))
    save_picture(folder / "b" / "1.jpg", "blue")
    save_picture(folder / "b" / "2.gif", "green")
    gallery.index(folder)
    for keyword in KEYWORDS:
        gallery.tag([first], keyword)
    return folder


def keywords_found_in(folder):
    with Gallery.open(folder.with_name("fresh library")) as fresh:
        fresh.index(folder)
        return {
            path.relative_to(folder).as_posix(): fresh.keywords_of(path) for path in shown(fresh)
        }


def test_sidecars_carry_keywords_and_leave_the_originals_alone(gallery, folder):
    originals, picture = contents(folder), folder / "a" / "1.jpg"
    gallery.tag([picture], "passing")
    assert gallery.exchange.write_sidecars().written == [folder / "a" / "1.jpg.xmp"]
    gallery.untag([picture], "passing")
    assert gallery.exchange.write_sidecars(shown(gallery)).failed == []
    written = contents(folder)
    gallery.exchange.write_sidecars()
    assert contents(folder) == written
    assert [path.name for path in written.keys() - originals.keys()] == ["1.jpg.xmp"]
    assert originals.items() <= written.items()
    assert keywords_found_in(folder)["a/1.jpg"] == KEYWORDS | {"inside"}


@pytest.mark.skipif(not shutil.which("exiftool"), reason="ExifTool is not installed")
def test_exiftool_reads_a_librarys_sidecars(gallery, folder):
    (sidecar,) = gallery.exchange.write_sidecars().written
    output = subprocess.check_output(["exiftool", "-json", "-HierarchicalSubject", sidecar])
    assert set(map(str, json.loads(output)[0]["HierarchicalSubject"])) == KEYWORDS | {"inside"}


def test_one_failed_sidecar_does_not_stop_the_rest(gallery, folder):
    gallery.tag(shown(gallery), "all")
    (folder / "a" / "1.jpg.xmp").write_text("<broken")
    (folder / "b" / "1.jpg").unlink()
    report = gallery.exchange.write_sidecars()
    assert report.written == [folder / "b" / "2.gif.xmp"]
    assert {path.parent.name for path, _ in report.failed} == {"a", "b"}
    assert (folder / "a" / "1.jpg.xmp").read_text() == "<broken"


@pytest.mark.parametrize("with_keywords", [False, True])
def test_copies_overwrite_nothing_and_adopt_no_sidecar(gallery, folder, tmp_path, with_keywords):
    out = tmp_path / "out"
    save_picture(out / "1.JPG", "yellow")
    (out / "2.gif.xmp").write_bytes(xmp(dc_subject=["someone else's"]))
    before, pictures = contents(out), sorted(shown(gallery))
    gallery.untag(pictures, "inside")
    gallery.tag(pictures[2], "moving")

    report = gallery.exchange.copy(pictures, out, with_keywords)
    assert [path.name for path in report.written] == ["1 (2).jpg", "1 (3).jpg", "2 (2).gif"]
    assert before.items() <= contents(out).items()
    if with_keywords:
        found = keywords_found_in(out)
        assert (found["1 (2).jpg"], found["2 (2).gif"]) == (KEYWORDS, {"moving"})
    else:
        assert [p.read_bytes() for p in report.written] == [p.read_bytes() for p in pictures]
    with pytest.raises(StorageError):
        gallery.exchange.copy(pictures, pictures[0])


def test_csv_goes_out_and_comes_back(stocked, album, tmp_path):
    for keyword in KEYWORDS:
        stocked.tag([album / "red0.jpg", album / "blue0.jpg"], keyword)
    before = counts(stocked)
    assert stocked.exchange.export_csv(tmp_path / "out.csv") == 2
    assert stocked.exchange.import_csv(tmp_path / "out.csv").change.count == 0
    for keyword in KEYWORDS:
        stocked.keywords.delete(keyword)
    report = stocked.exchange.import_csv(tmp_path / "out.csv")
    assert (report.change.count, report.unmatched, counts(stocked)) == (10, [], before)
    report.change.undo()
    assert counts(stocked) == {}


def test_csv_rows_match_by_the_end_of_a_path_or_are_reported(gallery, folder, tmp_path):
    rows = ["photos/b/1.jpg,beside", "B\\1.JPG,ending", "2.gif,name", "1.jpg,two", "3.jpg,none"]
    (tmp_path / "in.csv").write_text("\n".join(["file,keyword", *rows]))
    assert gallery.exchange.import_csv(tmp_path / "in.csv").unmatched == [
        (5, "1.jpg could be any of 2 pictures"),
        (6, "3.jpg is not in the library"),
    ]
    assert gallery.keywords_of(folder / "b" / "1.jpg") == {"beside", "ending"}
    assert gallery.keywords_of(folder / "b" / "2.gif") == {"name"}


def test_csv_is_read_in_an_ascii_locale(stocked, tmp_path):
    (tmp_path / "in.csv").write_text("path,keyword\ncafé.jpg,a\nred0.jpg,été\n", "utf-8")
    script = (
        "import sys, urqe_gallery\n"
        "urqe_gallery.Gallery.open(sys.argv[1]).exchange.import_csv(sys.argv[2])"
    )
    plain = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-c", script, stocked.directory, tmp_path / "in.csv"]
    subprocess.run(command, env=plain, check=True)
    assert counts(stocked) == {"été": 1}


def test_a_bad_csv_changes_nothing(stocked, tmp_path):
    (tmp_path / "in.csv").write_text('path,keyword\nred0.jpg,fine\nred1.jpg,"never closed\n')
    with pytest.raises(InvalidInputError, match="line 3"):
        stocked.exchange.import_csv(tmp_path / "in.csv")
    assert counts(stocked) == {}


def test_an_export_never_replaces_something_precious(stocked, album, tmp_path):
    precious = [album / "red0.jpg", album / "red0.xmp", stocked.directory / "library.db"]
    for path in (*precious, stocked.backups.all()[0].path, tmp_path):
        for export in (stocked.exchange.export_csv, stocked.export_model):
            with pytest.raises(InvalidInputError):
                export(path)
