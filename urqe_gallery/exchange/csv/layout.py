"""Finding the pictures and their keywords in a sheet, however it is laid out."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from urqe_gallery import limits
from urqe_gallery.errors import InvalidInputError, LimitError
from urqe_gallery.exchange.csv.cells import cell_text, read_path
from urqe_gallery.media.formats import PICTURE_SUFFIXES
from urqe_gallery.media.keywords import Levels, merge, split_levels, unique
from urqe_gallery.spelling import LEVEL

_DELIMITERS = ",;\t|"
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1f]")
_TITLE_ROWS = 50  # How far down the table may start, below titles and notes.


@dataclass(frozen=True)
class Row:
    """A picture's path as typed, and the keywords that one line gives it."""

    line: int
    path: str
    keywords: tuple[Levels, ...]


class _Role(Enum):
    PATH = auto()
    FILE_NAME = auto()
    FOLDER = auto()
    KEYWORD = auto()  # One keyword a cell, whatever punctuation it has.
    LIST = auto()
    LIGHTROOM_LIST = auto()
    DIGIKAM_LIST = auto()
    UNNAMED = auto()
    OTHER = auto()


# Matched against a heading's letters, without any group such as ExifTool's "XMP-dc:".
_HEADINGS = {
    _Role.PATH: r"sourcefile|(full|absolute|relative)?(file|image|photo|picture)?path",
    _Role.FILE_NAME: r"(image|photo|picture)?file(name)?s?|(image|photo|picture)(name|s)?|name",
    _Role.FOLDER: r"folder|directory",
    _Role.KEYWORD: r"keyword|tag|label",
    _Role.LIST: r"(xp|iptc|image|photo)?(keywords|tags|labels)|subjects?",
    _Role.LIGHTROOM_LIST: r"hierarchical(subject|keywords)",
    _Role.DIGIKAM_LIST: r"tagslist",
    _Role.UNNAMED: r"",
}
_LISTS = (_Role.LIST, _Role.LIGHTROOM_LIST, _Role.DIGIKAM_LIST)
_KEYWORDS = (_Role.KEYWORD, *_LISTS)


class _Record(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class _Layout(NamedTuple):
    delimiter: str
    first_line: int
    heading: list[str]
    roles: list[_Role]
    path_column: int


def read_rows(text: str) -> list[Row]:
    """Read the rows of a sheet. An error's message starts with the line, where there is one."""
    layout = _find_layout(text)
    records = [
        record
        for record in _records(text, layout.delimiter)
        if record.line >= layout.first_line and record.cells != layout.heading
    ]
    uses_semicolons = {
        column
        for record in records
        for column, cell in enumerate(record.cells)
        if ";" in cell and _role_of(column, record, layout) in _LISTS
    }
    rows = (_row(record, layout, uses_semicolons) for record in records)
    # What has neither a keyword nor a picture is a note, a total or a second heading.
    return [row for row in rows if row.keywords or _is_picture(row.path)]


def _records(text: str, delimiter: str) -> Iterator[_Record]:
    """Yield the rows that are not blank, without their trailing empty cells."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for raw_cells in reader:
            cells = [cell_text(cell) for cell in raw_cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield _Record(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InvalidInputError(
            f"line {line} is not valid CSV ({error}). Check its quotation marks."
        ) from error


def _find_layout(text: str) -> _Layout:
    """Take the delimiter under which a heading appears or, failing that, a picture's name."""
    openings: dict[str, list[_Record]] = {delimiter: [] for delimiter in _DELIMITERS}
    for delimiter, records in openings.items():
        with suppress(InvalidInputError):  # Quotes look misplaced under the wrong delimiter.
            for record in islice(_records(text, delimiter), _TITLE_ROWS):
                records.append(record)
    for find in (_headed_layout, _bare_layout):
        for delimiter, records in openings.items():
            if layout := find(delimiter, records):
                return layout
    first = next(_records(text, ","), None)
    if first is None:
        raise InvalidInputError("it is empty. Choose a sheet of pictures and keywords.")
    raise InvalidInputError(
        f'line {first.line} names no columns that are known. Head one "path" and one "keywords".'
    )


def _headed_layout(delimiter: str, records: list[_Record]) -> _Layout | None:
    for position, record in enumerate(records):
        if _picture_column(record) is not None:
            return None
        roles = _roles(record.cells)
        if not any(role in _KEYWORDS for role in roles):
            continue
        named = [roles.index(role) for role in (_Role.PATH, _Role.FILE_NAME) if role in roles]
        below = [_picture_column(later) for later in records[position + 1 :]]
        # A column that holds pictures' names is the one, whatever its heading.
        holding = [column for column in named if column in below]
        holding += [column for column in below[:1] if column is not None and len(roles) > 1]
        for column in holding + named:
            if column < len(roles) and roles[column] not in _KEYWORDS:
                return _Layout(delimiter, record.line + 1, record.cells, roles, column)
    return None


def _bare_layout(delimiter: str, records: list[_Record]) -> _Layout | None:
    """With no heading, each cell beside the picture's name lists keywords."""
    first = next((record for record in records if len(record.cells) > 1), None)
    column = _picture_column(first) if first else None
    if first is None or column is None:
        return None
    roles = [_Role.LIST] * column + [_Role.PATH, _Role.LIST]
    return _Layout(delimiter, first.line, [], roles, column)


def _is_picture(text: str) -> bool:
    return os.path.splitext(text)[1].lower() in PICTURE_SUFFIXES


def _picture_column(record: _Record) -> int | None:
    return next((column for column, cell in enumerate(record.cells) if _is_picture(cell)), None)


def _roles(heading: list[str]) -> list[_Role]:
    roles = []
    for cell in heading:
        name = re.sub(r"^[\w-]+:(?=\w)|\(.*\)|[\W\d_]", "", cell.casefold().replace("(s)", "s"))
        matches = (role for role, pattern in _HEADINGS.items() if re.fullmatch(pattern, name))
        role = next(matches, _Role.OTHER)
        # In XMP a label is a colour, not a keyword.
        is_colour = name == "label" and "SourceFile" in heading
        roles.append(_Role.OTHER if is_colour or (cell and not name) else role)
    return roles


def _role_of(column: int, record: _Record, layout: _Layout) -> _Role:
    """Keywords may run on into the columns to their right that have no heading."""
    if column < len(layout.roles) and layout.roles[column] is not _Role.UNNAMED:
        return layout.roles[column]
    named = [role for role in layout.roles[:column] if role is not _Role.UNNAMED]
    if named and named[-1] in _KEYWORDS:
        return named[-1]
    if column >= len(layout.roles):
        raise InvalidInputError(
            f"line {record.line} has more cells than there are headings. "
            f"Put quotation marks around a cell that holds {layout.delimiter!r}."
        )
    return _Role.OTHER


def _row(record: _Record, layout: _Layout, uses_semicolons: set[int]) -> Row:
    texts: dict[_Role, list[str]] = {role: [] for role in _KEYWORDS}
    for column, cell in enumerate(record.cells):
        role = _role_of(column, record, layout)
        text = unicodedata.normalize("NFC", cell)
        if role is _Role.KEYWORD:
            texts[role].append(text)
        elif role in _LISTS:
            texts[role] += _split_list(text, record.line, column in uses_semicolons)
    plain = texts[_Role.KEYWORD] + texts[_Role.LIST]
    if texts[_Role.LIGHTROOM_LIST] or texts[_Role.DIGIKAM_LIST]:
        keywords = merge(plain, texts[_Role.LIGHTROOM_LIST], texts[_Role.DIGIKAM_LIST])
    else:
        keywords = unique(map(split_levels, plain))
    for keyword in keywords:
        _check_keyword(LEVEL.join(keyword), record.line)
    path = _path(record, layout)
    if keywords and not path:
        raise InvalidInputError(f"line {record.line} has keywords but no picture. Fill it in.")
    return Row(record.line, path, keywords)


def _check_keyword(text: str, line: int) -> None:
    if len(text) > limits.KEYWORD_CHARACTERS:
        raise LimitError(
            f"line {line} has a keyword past the limit of {limits.KEYWORD_CHARACTERS} characters. "
            "Shorten it."
        )
    if _CONTROL.search(text):
        raise InvalidInputError(f"line {line}: {text!r} holds a control character. Retype it.")


def _path(record: _Record, layout: _Layout) -> str:
    path = read_path(record.cell(layout.path_column))
    if not path or os.path.dirname(path):
        return path
    for column, role in enumerate(layout.roles):
        if role in (_Role.FOLDER, _Role.PATH) and column != layout.path_column:
            folder = record.cell(column)
            if folder != "." and not folder.endswith(path):
                return os.path.join(folder, path)
    return path


def _split_list(cell: str, line: int, uses_semicolons: bool) -> list[str]:
    """Where semicolons separate the keywords, a comma is part of one: "Paris, France; bridge"."""
    if not uses_semicolons:
        return re.split(r"[,\r\n]", cell)
    if "," in cell and ";" not in cell:
        raise InvalidInputError(
            f"line {line}: {cell!r} could be one keyword or several, as other lines separate "
            "theirs with semicolons. Do so here too, or end a single keyword with one."
        )
    return re.split(r"[;\r\n]", cell)
