"""Keywords to and from spreadsheets."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from urqe_gallery import limits
from urqe_gallery.errors import InvalidInputError, LimitError, NotFoundError, StorageError
from urqe_gallery.exchange.csv.cells import escape_formula, spell_path
from urqe_gallery.exchange.csv.layout import Row, read_rows
from urqe_gallery.files import atomic_write
from urqe_gallery.media.keywords import LEVEL_SEPARATOR, Keyword

__all__ = ["Row", "read_keywords", "write_keywords"]

# What spreadsheets save in. Other code pages have to be named: a few words cannot tell them from
# Windows-1252, and guessing among them misreads the commonest files.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# What other code pages look like when read as Windows-1252, and Western words do not: a run of
# accents, a sign inside a word, an accented capital after a small letter, or two alphabets at once.
_MISREAD = re.compile(
    r"[¡-ÿ]{4}|\b[À-ÿ]{3}\b|[^\W\d][‚ƒ„†‡ˆ‰‹˜›¡-¥§¨¬¯±¹³¼-¿÷][^\W\d]|[a-z][ŒŠŽŸÀ-ÖØ-Þ]"
    r"|[øØ]\w*[áíý]|[áíý]\w*ø"
)
_REMEDY = 'Save the sheet as "CSV UTF-8", or give the `encoding` option, such as cp1250.'


def write_keywords(file: Path, rows: Iterable[tuple[Path, Sequence[Keyword]]]) -> None:
    """Write the columns `path` and `keyword`, with a row for each keyword of each picture."""
    with atomic_write(file) as stream:
        # Without the byte-order mark, Excel takes UTF-8 for the local code page.
        text = io.TextIOWrapper(stream, "utf-8-sig", newline="")
        writer = csv.writer(text)
        writer.writerow(("path", "keyword"))
        for path, keywords in rows:
            path_cell = escape_formula(spell_path(path))
            for keyword in keywords or [()]:
                writer.writerow((path_cell, escape_formula(LEVEL_SEPARATOR.join(keyword))))
        text.detach()


def read_keywords(file: Path, encoding: str | None = None) -> list[Row]:
    """Read a sheet of pictures and their keywords. The encoding is detected unless given.

    A bad or ambiguous file raises `InvalidInputError`, naming the line and the cause.
    """
    try:
        return read_rows(_read_text(file, encoding))
    except InvalidInputError as error:
        raise type(error)(f"{file}: {error}") from error


def _read_text(file: Path, encoding: str | None) -> str:
    import chardet

    try:
        if file.stat().st_size > limits.CSV_BYTES:
            limit = limits.CSV_BYTES // 1024**2
            raise LimitError(f"it is larger than the limit of {limit} MB. Split it.")
        data = file.read_bytes()
    except FileNotFoundError as error:
        raise NotFoundError(f"{file} does not exist. Check the name.") from error
    except OSError as error:
        raise StorageError(f"Could not read {file}: {error.strerror}. Check the file.") from error
    is_guessed = encoding is None
    if is_guessed:
        guess = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
        encoding = guess["encoding"]
    if encoding is None:
        raise InvalidInputError(f"it is not text in a usual encoding. {_REMEDY}")
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidInputError(f"line {line} is not {encoding} text. {_REMEDY}") from error
    except LookupError as error:
        raise InvalidInputError(f'"{encoding}" is not an encoding. Try "cp1250".') from error
    if is_guessed and codecs.lookup(encoding).name == "cp1252" and (odd := _MISREAD.search(text)):
        line = text.count("\n", 0, odd.start()) + 1
        raise InvalidInputError(f"line {line}: “{odd[0]}” suggests another code page. {_REMEDY}")
    return text
