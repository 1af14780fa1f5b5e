"""Choosing the encoding of a spreadsheet that is not Unicode, by how its lines then read."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from urqe_gallery.errors import EncodingError, GalleryError
from urqe_gallery.gui.context import Context
from urqe_gallery.gui.dialogs.sheet import Sheet, table, table_row
from urqe_gallery.gui.look.wording import name_of
from urqe_gallery.gui.widgets.basics import ElidedLabel, combo_box, label, row

ENCODINGS = {
    "Western (Windows-1252)": "cp1252",
    "Western (Mac Roman)": "mac_roman",
    "Central European (Windows-1250)": "cp1250",
    "Cyrillic (Windows-1251)": "cp1251",
    "Greek (Windows-1253)": "cp1253",
    "Turkish (Windows-1254)": "cp1254",
    "Baltic (Windows-1257)": "cp1257",
    "Hebrew (Windows-1255)": "cp1255",
    "Arabic (Windows-1256)": "cp1256",
    "Thai (Windows-874)": "cp874",
    "Japanese (Shift JIS)": "cp932",
    "Chinese, Simplified (GB 18030)": "gb18030",
    "Chinese, Traditional (Big5)": "cp950",
    "Korean (Windows-949)": "cp949",
    "Unicode (UTF-16)": "utf-16-le",
}
_ADVICE = (
    "Choose the encoding in which the lines below read correctly. If there is none, save the file "
    "as “CSV UTF-8” in your spreadsheet program, and import that."
)


def ask_encoding(context: Context, file: Path, act: Callable[[str], object]) -> None:
    def preview() -> None:
        action.setEnabled(False)
        work = partial(context.gallery.exchange.preview_csv, file, ENCODINGS[choice.currentText()])
        context.space.lanes.lookups.submit(work, show, key="preview", failed=refuse, owner=sheet)

    def show(lines: list[tuple[int, str]], problem: str = "") -> None:
        listing.clear()
        listing.addTopLevelItems([table_row(str(number), text) for number, text in lines])
        verdict.setText(problem)
        action.setEnabled(not problem)

    def refuse(error: GalleryError) -> None:
        is_wrong = isinstance(error, EncodingError)
        show([], "The file is not in this one. Try another." if is_wrong else str(error))

    sheet = Sheet(context.window, f"Which encoding is “{name_of(file)}” in?", _ADVICE)
    choice, listing = combo_box("Encoding", ENCODINGS), table("Preview", ("Line", "Preview"), ())
    choice.setMaxVisibleItems(len(ENCODINGS))
    choice.currentIndexChanged.connect(preview)
    verdict = ElidedLabel(kind="problem")
    parts = (row(label("Encoding"), choice, (verdict, 1)), (listing, 1))
    action = sheet.ask("Import", lambda: act(ENCODINGS[choice.currentText()]), *parts, focus=choice)
    preview()
