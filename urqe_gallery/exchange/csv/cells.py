"""Text and paths in a form that comes back from a spreadsheet unchanged."""

import os
import re
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

_FORMULA = re.compile(r"'*\s*[=+\-@]")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # How people keep the zeros of "007" in Excel.
_FILE_URL = re.compile(r"file:(//(/(?=[A-Za-z]:))?)?")
_NOT_PLAIN_TEXT = re.compile("[\0-\x1f\ud800-\udfff]|^\\s|\\s$|^file:")


def escape_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run."""
    return "'" + text if _FORMULA.match(text) else text


def cell_text(cell: str) -> str:
    """Undo `escape_formula`, and drop the spaces around a cell."""
    text = cell.rstrip("\0").strip()
    if quoted := _TEXT_FORMULA.fullmatch(text):
        return quoted[1]
    return text.removeprefix("'") if _FORMULA.match(text) else text


def spell_path(path: Path) -> str:
    """A path as text; as a `file:` URL if its bytes are not UTF-8 or would be lost in a cell."""
    text = str(path)
    return "file:" + quote(os.fsencode(text)) if _NOT_PLAIN_TEXT.search(text) else text


def read_path(text: str) -> str:
    """Undo `spell_path`."""
    scheme = _FILE_URL.match(text)
    return os.fsdecode(unquote_to_bytes(text[scheme.end() :])) if scheme else text
