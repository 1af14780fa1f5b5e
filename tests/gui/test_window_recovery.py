"""The window beside arriving pictures and damaged derived data, and its export's omissions."""

from PySide6.QtCore import Qt

from tests.gui.test_window_library import endless  # noqa: F401
from tests.pictures import save_picture, teach
from urqe_gallery import Gallery


def test_arriving_pictures_do_not_restart_the_meaning_pass(start, tmp_path, monkeypatch, endless):  # noqa: F811
    folder = save_picture(tmp_path / "card" / "first.jpg").parent
    user = start(tmp_path / "own", folder)
    monkeypatch.setattr(Gallery, "understand", endless("Understanding pictures"))
    user.window.context.indexer.understand()
    user.wait(lambda: "Understanding pictures 25%" in user.text())
    job = user.window.status.job_bar.job
    save_picture(folder / "second.jpg", "blue", 2)
    user.wait(lambda: "second" in user.shown())
    assert job.is_active


def test_damaged_thumbnails_are_mended_with_a_message_and_no_restore(start, shelf, shoot):
    (shelf / "derived.db").write_bytes(b"damaged" * 1_000)
    user = start(shelf)
    assert "derived.db" in user.window.toast.label.text() and not user.window.is_damaged
    assert user.gallery.thumbnail_jpeg(shoot / "red0.jpg")


def test_the_export_shows_what_goes_with_an_unticked_word(user, shoot):
    user.gallery.tag([shoot / "red0.jpg"], "Marta")
    teach(user.gallery, [shoot / "red0.jpg"], text="Marta in hospital")
    user.menu("File", "Export What Was Learned")
    user.find("Words").topLevelItem(0).child(0).setCheckState(0, Qt.CheckState.Unchecked)
    user.wait(lambda: "Also left behind: “Marta in hospital”." in user.text())
