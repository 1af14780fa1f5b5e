"""Capture times as metadata, timestamps and file names spell them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Literal

from msgspec.structs import replace

from urqe_gallery.media.facts import Facts

# EXIF leaves unknown parts blank, IPTC writes zeros for them, and XMP leaves them out.
_WRITTEN = re.compile(
    r"(?P<year>[12]\d{3})(?:[-:/.]?(?P<month>\d\d|  )(?:[-:/.]?(?P<day>\d\d|  ))?)?"
    r"(?:[T ](?P<hour>\d\d):?(?P<minute>\d\d)(?::?(?P<second>\d\d)(?P<fraction>\.\d*)?)?"
    r" ?(?P<zone>Z|[-+]\d\d(?::?[0-5]\d)?)?|(?![-:/.]?\d))",
    re.ASCII,
)
_MOST_OFFSET_MINUTES = 14 * 60
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

_IN_NAME = re.compile(
    r"""
    (?:(?<![a-z\d])(?:img|image|photo|pic|pano|burst|scan|screenshot)?|(?<=[a-z])(?=\d{4}[-_.]))
    (?P<year>(?:19|20)\d\d)(?P<dash>[-_. ]?)(?P<month>\d\d)(?P=dash)(?P<day>\d\d)
    (?:
        (?:[-_ t.]|\ -\ |,?\ (?:[^\W\d]{1,5}\.?\ ){1,2})?  # "at", "um", "a las", "kl."
        (?P<hour>[01]\d|2[0-3]|\d(?=[.:]))(?P<colon>[-_.:]?)
        (?P<minute>[0-5]\d)(?P=colon)(?P<second>[0-5]\d)(?P<fraction>\d{3})?
        (?:\s?(?P<half>[ap])\.?m\b)?(?!\d)
        |(?![a-z\d])
    )""",
    re.VERBOSE,
)
_YEAR_LAST = re.compile(r"(?<![a-z\d])(\d\d)([-_.])(\d\d)\2((?:19|20)\d\d)(?![a-z\d])")
_MILLISECONDS = re.compile(r"(?:fb_img_|mmexport|wx_camera_)(1\d{9})\d{3}(?!\d)")
# In such a name eight digits are an id or a phone number, though they may read as a date.
_NUMBERED = re.compile(
    r"\d{9}|\d{7}\D\d{7}(?<!(?:19|20)\d{5})|\+\d|[\da-f]{8}(?:-[\da-f]{4}){3}-"
    r"|(?:#|stock|stockphoto|pexels.*|fotolia|depositphotos|gettyimages"
    r"|(?<![a-z])(?:id|no|nr|tel|phone|order|ref|sku))[-_. ]*\d{8}"
)


def from_metadata(texts: Iterable[str]) -> Facts:
    """The first valid date, completed by the others that give the same time."""
    first, *others = [found for found in map(_parse, texts) if found.taken] or [Facts()]
    for other in others:
        first = completed(first, other)
    return first


def completed(facts: Facts, other: Facts) -> Facts:
    """Add the time of day, the fraction and the UTC offset that only `other` gives."""
    if not (facts.taken and other.taken) or other.precision:
        return facts
    if facts.precision == "day" and other.taken[:10] == facts.taken[:10]:
        return replace(facts, taken=other.taken, precision=None, utc_offset=other.utc_offset)
    shorter, longer = sorted((facts.taken, other.taken), key=len)
    if facts.precision or not longer.startswith(shorter):
        return facts
    offset = other.utc_offset if facts.utc_offset is None else facts.utc_offset
    return replace(facts, taken=longer, utc_offset=offset)


def from_timestamp(seconds: int) -> Facts:
    """A time in UTC, as the clock of this computer would have shown it."""
    moment = _EPOCH + timedelta(seconds=seconds)
    with suppress(OSError):  # Windows knows no offset before 1970.
        moment = moment.astimezone()
    offset = (moment.utcoffset() or timedelta()) // timedelta(minutes=1)
    return Facts(taken=moment.replace(tzinfo=None).isoformat(), utc_offset=offset)


def from_name(stem: str) -> Facts:
    """The first date in a file's name that can be read in one way only, and is not to come."""
    latest = (datetime.now() + timedelta(days=1)).isoformat()  # It is tomorrow somewhere.
    stem = stem.lower()
    found = [_named(match) for match in _IN_NAME.finditer(stem)]
    found += [from_timestamp(int(seconds)) for seconds in _MILLISECONDS.findall(stem)]
    for first, _, second, year in _YEAR_LAST.findall(stem):
        month, day = sorted((first, second))
        if month != "00" and (day > "12" or day == month):
            found.append(_parse(f"{year}-{month}-{day}"))
    return next((each for each in found if each.taken and each.taken <= latest), Facts())


def _named(match: re.Match[str]) -> Facts:
    if "00" in (match["month"], match["day"]):
        return Facts()
    text = "{year}-{month}-{day}".format_map(match.groupdict())
    if not match["hour"]:
        return Facts() if not match["dash"] and _NUMBERED.search(match.string) else _parse(text)
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"] == "p")
    found = _parse(f"{text}T{hour:02}:{match['minute']}:{match['second']}")
    if found.taken and match.string.startswith("pxl_"):  # A Pixel names its files in UTC.
        return from_timestamp(int(datetime.fromisoformat(found.taken + "Z").timestamp()))
    return found


def _parse(text: str) -> Facts:
    match = _WRITTEN.match(text.strip())
    if not match:
        return Facts()
    year, month, day, *time = (int((part or "").strip() or 0) for part in match.groups()[:6])
    precision: Literal["year", "month", "day"] | None = (
        "year" if not month else "month" if not day else None if match["hour"] else "day"
    )
    hour, minute, second = (0, 0, 0) if precision else time
    try:
        taken = datetime(year, month or 1, (month and day) or 1, hour, minute, second).isoformat()
    except ValueError:
        return Facts()
    if precision:
        return Facts(taken=taken, precision=precision)
    fraction = (match["fraction"] or "")[:7].rstrip("0").rstrip(".")
    return Facts(taken=taken + fraction, utc_offset=_offset(match["zone"]))


def _offset(zone: str | None) -> int | None:
    if not zone:
        return None
    minutes = int(zone[1:3] or 0) * 60 + int(zone[3:].lstrip(":") or 0)
    if minutes > _MOST_OFFSET_MINUTES:
        return None
    return -minutes if zone[0] == "-" else minutes
