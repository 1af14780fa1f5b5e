"""Keywords to and from spreadsheets."""

import codecs
import csv
import io
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from urqe_gallery import limits
from urqe_gallery.errors import (
    EncodingError,
    InvalidInputError,
    LimitError,
    NotFoundError,
    StorageError,
)
from urqe_gallery.exchange.csv.cells import escape_formula, spell_path
from urqe_gallery.exchange.csv.layout import Row, read_rows
from urqe_gallery.files import atomic_write
from urqe_gallery.media.keywords import Levels
from urqe_gallery.spelling import LEVEL

# UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
_BYTE_ORDER_MARKS = {
    "UTF-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "UTF-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "UTF-8": (codecs.BOM_UTF8,),
}
_PREVIEW_LINES = 100


def write_keywords(file: Path, rows: Iterable[tuple[Path, Sequence[Levels]]]) -> None:
    """Write the columns `path` and `keyword`, with a row for each keyword of each picture."""
    with atomic_write(file) as stream:
        # Without the byte-order mark, Excel takes UTF-8 for the local code page.
        text = io.TextIOWrapper(stream, "utf-8-sig", newline="")
        writer = csv.writer(text)
        writer.writerow(("path", "keyword"))
        for path, keywords in rows:
            path_cell = escape_formula(spell_path(path))
            for keyword in keywords or [()]:
                writer.writerow((path_cell, escape_formula(LEVEL.join(keyword))))
        text.detach()


def read_keywords(file: Path, encoding: str | None = None) -> list[Row]:
    """Read a sheet of pictures and their keywords. It is Unicode unless `encoding` is given.

    A bad or ambiguous file raises `InvalidInputError`, naming the line and the cause.
    """
    try:
        return read_rows(_read_text(file, encoding))
    except InvalidInputError as error:
        raise type(error)(f"{file}: {error}") from error


def preview_lines(file: Path, encoding: str) -> list[tuple[int, str]]:
    """The first lines that are not ASCII, with their numbers: those that show a wrong encoding."""
    lines = enumerate(io.StringIO(_read_text(file, encoding), newline=None), 1)
    telling = ((number, line.strip()) for number, line in lines if not line.isascii())
    return list(islice(telling, _PREVIEW_LINES))


def _read_text(file: Path, encoding: str | None) -> str:
    try:
        if file.stat().st_size > limits.CSV_BYTES:
            limit = limits.CSV_BYTES // 1024**2
            raise LimitError(f"it is larger than the limit of {limit} MB. Split it.")
        data = file.read_bytes()
    except FileNotFoundError as error:
        raise NotFoundError(f"{file} does not exist. Check the name.") from error
    except OSError as error:
        raise StorageError(f"Could not read {file}: {error.strerror}. Check the file.") from error
    marked = (name for name, marks in _BYTE_ORDER_MARKS.items() if data.startswith(marks))
    encoding = next(marked, encoding or "UTF-8")
    try:
        text = data.decode(encoding).removeprefix("\ufeff").rstrip("\0")
    except UnicodeDecodeError as error:
        raise _not_text(data[: error.start].decode(encoding), encoding) from error
    except (LookupError, ValueError) as error:
        raise InvalidInputError(f'"{encoding}" is not an encoding. Try "cp1252".') from error
    # UTF-16 without its mark decodes as UTF-8 too, with a zero beside each letter.
    if "\0" in text:
        raise _not_text(text.partition("\0")[0], encoding)
    return text


def _not_text(before: str, encoding: str) -> EncodingError:
    """`before` is the text up to the fault."""
    line = io.StringIO(before, newline=None).read().count("\n") + 1
    return EncodingError(
        f'line {line} is not text in {encoding}. Save the sheet as "CSV UTF-8", or name its '
        'encoding, such as `--encoding cp1252` (in Python, `encoding="cp1252"`).'
    )
