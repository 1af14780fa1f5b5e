"""Which pictures pass a search's filters."""

from datetime import date, timedelta

from urqe_gallery.arrays import Mask
from urqe_gallery.query import Filters
from urqe_gallery.search.index.index import Index

# Sides within this ratio of each other count as square.
_NEARLY_SQUARE = 1.05
_ASPECTS = {
    "landscape": (_NEARLY_SQUARE, float("inf")),
    "portrait": (0.0, 1 / _NEARLY_SQUARE),
    "square": (1 / _NEARLY_SQUARE, _NEARLY_SQUARE),
}


def passing(index: Index, filters: Filters) -> Mask:
    catalogue = index.catalogue
    passes = catalogue.is_shown.copy()
    if filters.folder is not None:
        passes &= catalogue.mask(index.pictures.under(filters.folder))
    if filters.since is not None:
        passes &= catalogue.time >= _seconds(filters.since, 0)
    if filters.until is not None:
        passes &= catalogue.time < _seconds(filters.until, 1)
    if filters.orientation is not None:
        low, high = _ASPECTS[filters.orientation]
        passes &= (low < catalogue.aspect) & (catalogue.aspect <= high)
    if filters.min_rating:
        passes &= catalogue.rating >= filters.min_rating
    if filters.untagged:
        passes &= ~catalogue.mask(index.tags.tagged())
    return passes


def _seconds(day: date, days_later: int) -> float:
    return timedelta(day.toordinal() - date(1970, 1, 1).toordinal() + days_later).total_seconds()
