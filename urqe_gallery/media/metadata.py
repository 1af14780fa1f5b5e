"""A picture file and its sidecars -> keywords, capture time, camera, rating and caption."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from PIL.ExifTags import Base

from urqe_gallery import limits
from urqe_gallery.errors import InvalidInputError
from urqe_gallery.media import containers, iptc, keywords, tiff
from urqe_gallery.media.bounded import read_block
from urqe_gallery.media.containers import Block, Standard
from urqe_gallery.media.formats import SIGNATURE_BYTES, identify
from urqe_gallery.media.keywords import Levels
from urqe_gallery.media.xmp_packet import read_properties
from urqe_gallery.spelling import LEVEL

_Fields = dict[str, list[str]]

_EXIF_TEXT = (
    Base.Make,
    Base.Model,
    Base.ImageDescription,
    Base.DateTimeOriginal,
    Base.SubsecTimeOriginal,
    Base.DateTimeDigitized,
)
_WINDOWS_TEXT = (Base.XPKeywords, Base.XPTitle, Base.XPComment, Base.XPSubject)
_IPTC_TEXT = {
    iptc.KEYWORD: "IPTC keyword",
    iptc.CAPTION: "IPTC caption",
    iptc.HEADLINE: "IPTC headline",
    iptc.TITLE: "IPTC title",
    iptc.DATE_CREATED: "IPTC date",
    iptc.TIME_CREATED: "IPTC time",
}

# Each in order of preference.
_CAPTION_FIELDS = (
    *("dc:description", "IPTC caption", "ImageDescription", "XPComment", "XPSubject"),
    *("dc:title", "IPTC title", "XPTitle", "photoshop:Headline", "IPTC headline"),
)
_XMP_TIME_FIELDS = ("exif:DateTimeOriginal", "photoshop:DateCreated", "xmp:CreateDate")

# What cameras write where the caption belongs.
_BOILERPLATE = re.compile(
    r"(minolta |konica minolta |olympus |samsung |sanyo )?digital (still )?camera"
    r"|sony dsc|default|dcim[\\/].*|exif_jpeg\w*",
    re.IGNORECASE,
)
_TIME = re.compile(
    r"(\d{4})[-:/]?(\d\d)[-:/]?(\d\d)(?:[T ](\d\d):?(\d\d)(?::?(\d\d)(\.\d{1,6})?)?)?", re.ASCII
)
_REJECTED = -1
_MOST_STARS = 5


@dataclass(frozen=True)
class Metadata:
    """What a picture's files say about it."""

    keywords: tuple[Levels, ...] = ()
    taken: str | None = None  # Local time in ISO form, with the fraction of a second if known.
    camera: str = ""
    rating: int = 0  # 0 to 5 stars, or -1 for rejected.
    caption: str = ""
    warning: str | None = None


def read_metadata(path: Path, sidecars: Sequence[Path]) -> Metadata:
    """Merge the metadata in a picture and its sidecars. What is unreadable becomes the warning.

    A sidecar's rating and caption win, being later edits. The picture's own capture time and
    camera win, since they tell it from another photo that was saved under the same name.
    """
    problems: list[str] = []
    own = _read_embedded(path, problems)
    beside = [_read_sidecar(sidecar, problems) for sidecar in sidecars]
    found = _keywords([own, *beside])
    usable = tuple(
        keyword for keyword in found if len(LEVEL.join(keyword)) <= limits.KEYWORD_CHARACTERS
    )
    if usable != found:
        limit = limits.KEYWORD_CHARACTERS
        problems.append(f"A keyword past the limit of {limit} characters was left out.")
    return Metadata(
        keywords=usable,
        taken=next(filter(None, map(_taken, [own, *beside])), None),
        camera=next(filter(None, map(_camera, [own, *beside])), ""),
        rating=next((stars for fields in [*beside, own] for stars in _ratings(fields)), 0),
        caption=next(filter(None, map(_caption, [*beside, own])), ""),
        warning=" ".join(dict.fromkeys(problems)) or None,
    )


@contextmanager
def _noting(problems: list[str], subject: str) -> Iterator[None]:
    try:
        yield
    except InvalidInputError as error:
        problems.append(f"{subject} was not read: {error}.")
    except Exception as error:  # Parsers answer bad bytes with every kind of exception.
        cause = getattr(error, "strerror", None) or "it is damaged"
        problems.append(f"{subject} was not read: {cause}.")


def _read_sidecar(sidecar: Path, problems: list[str]) -> _Fields:
    name = os.fsencode(sidecar.name).decode(errors="replace")
    with _noting(problems, f"The sidecar {name}"), sidecar.open("rb") as stream:
        return read_properties(read_block(stream, os.fstat(stream.fileno()).st_size))
    return {}


def _read_embedded(path: Path, problems: list[str]) -> _Fields:
    fields: _Fields = defaultdict(list)
    with _noting(problems, "Some metadata"), path.open("rb") as stream:
        kind = identify(path, stream.read(SIGNATURE_BYTES))
        for block in containers.blocks(stream, kind) if kind else ():
            with _noting(problems, f"The {block.standard.value} metadata"):
                for name, values in _read_block(block).items():
                    fields[name] += values
    return fields


def _read_block(block: Block) -> _Fields:
    if block.standard is Standard.XMP:
        return read_properties(block.content.read())
    fields: _Fields = defaultdict(list)
    if block.standard is Standard.IPTC:
        data = block.content.read()
        encoding = iptc.encoding(data)
        for tag, value, _ in iptc.datasets(data):
            if tag in _IPTC_TEXT:
                fields[_IPTC_TEXT[tag]].append(value.decode(encoding, "replace").rstrip("\0"))
        return fields
    tags = tiff.read_tags(block.content, {*_EXIF_TEXT, *_WINDOWS_TEXT, Base.Rating})
    for number, value in tags.items():
        if number == Base.Rating:
            text = str(int.from_bytes(value[:2], "little", signed=True))
        else:
            text = value.decode("utf-16-le" if number in _WINDOWS_TEXT else "utf-8", "replace")
        fields[Base(number).name].append(text.partition("\0")[0])
    return fields


def _first(fields: _Fields, *names: str) -> str:
    values = (value.strip() for name in names for value in fields.get(name, ()))
    return next(filter(None, values), "")


def _keywords(sources: list[_Fields]) -> tuple[Levels, ...]:
    def every(name: str) -> list[str]:
        return [value for fields in sources for value in fields.get(name, ())]

    subjects = every("dc:subject")
    copies = {copy for subject in subjects for copy in iptc.lossy_copies(subject)}
    from_iptc = [text for text in every("IPTC keyword") if text not in copies]
    from_windows = [text for joined in every("XPKeywords") for text in joined.split(";")]
    flat = subjects + from_iptc + from_windows
    return keywords.merge(flat, every("lr:hierarchicalSubject"), every("digiKam:TagsList"))


def _taken(fields: _Fields) -> str | None:
    candidates = (
        f"{_first(fields, 'DateTimeOriginal')}.{_first(fields, 'SubsecTimeOriginal')}",
        *(_first(fields, name) for name in _XMP_TIME_FIELDS),
        f"{_first(fields, 'IPTC date')}T{_first(fields, 'IPTC time')}",
        _first(fields, "DateTimeDigitized"),
    )
    for match in filter(None, map(_TIME.match, candidates)):
        year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
        fraction = (match[7] or "").rstrip("0").rstrip(".")
        with suppress(ValueError):  # A camera whose clock was never set writes zeros.
            return datetime(year, month, day, hour, minute, second).isoformat() + fraction
    return None


def _camera(fields: _Fields) -> str:
    make = _first(fields, "Make", "tiff:Make")
    model = _first(fields, "Model", "tiff:Model")
    brand = make.partition(" ")[0]  # "NIKON CORPORATION" makes the "NIKON D70".
    return model if brand.casefold() in model.casefold() else f"{make} {model}".strip()


def _ratings(fields: _Fields) -> Iterator[int]:
    for text in (*fields.get("xmp:Rating", ()), *fields.get("Rating", ())):
        with suppress(ValueError, OverflowError):
            yield max(_REJECTED, min(round(float(text)), _MOST_STARS))


def _caption(fields: _Fields) -> str:
    texts = (_first(fields, name) for name in _CAPTION_FIELDS)
    return next((text for text in texts if text and not _BOILERPLATE.fullmatch(text)), "")
