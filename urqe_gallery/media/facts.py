"""What one source says about a picture, and the merging of several."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict

REJECTED = -1

_TIME_FIELDS = ("taken", "precision", "utc_offset")


class Facts(Struct, frozen=True, omit_defaults=True):
    """A field is None if the source does not know it."""

    # Local time in ISO form, with the fraction of a second if known. A year or a month alone is
    # padded to midnight on its first day.
    taken: str | None = None
    precision: Literal["year", "month", "day"] | None = None  # None if there is a time of day.
    utc_offset: int | None = None  # Minutes east.
    camera: str | None = None
    lens: str | None = None
    exposure_seconds: float | None = None
    f_number: float | None = None
    iso: int | None = None
    focal_length: float | None = None  # Millimetres.
    rating: int | None = None  # 0 to 5 stars, or REJECTED.
    title: str | None = None
    caption: str | None = None
    position: tuple[float, float] | None = None  # Degrees north and east.
    places: tuple[str, ...] | None = None  # From the sublocation up to the country.


def merged(*facts: Facts) -> Facts:
    """The first source that knows a field wins. A time keeps its own precision and offset."""
    known = {}
    for source in reversed(facts):
        for name, value in asdict(source).items():
            if (source.taken if name in _TIME_FIELDS else value) is not None:
                known[name] = value
    return Facts(**known)


def position(latitude: float, longitude: float) -> tuple[float, float] | None:
    """None for a place that is not on Earth, and for 0, 0, which devices write without a fix."""
    is_real = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)
    return (round(latitude, 7), round(longitude, 7)) if is_real else None
