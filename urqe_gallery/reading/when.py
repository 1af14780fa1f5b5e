"""The days that a typed date means, with its label, and the ways to derive one from another."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import cache

from urqe_gallery.reading.customs import MONTHS, customs
from urqe_gallery.reading.days import Days, Span, Yearly
from urqe_gallery.reading.found import Doubt


@dataclass(frozen=True)
class When:
    """`fixed` is None if it comes back every year, and empty if there is no such day.

    Then `label` says why not. `yearly` is what it is one of, such as July for July 2019.
    """

    label: str
    end: int = 0
    fixed: Days | None = None
    yearly: Yearly | None = None
    doubt: Doubt = Doubt.NONE
    year: int | None = None

    @property
    def days(self) -> Days:
        return self.yearly.always if self.fixed is None and self.yearly else self.fixed or _NEVER

    @property
    def is_impossible(self) -> bool:
        return self.fixed == _NEVER

    def extent(self, is_south: bool) -> Span:
        spans = self.days.on(is_south)
        return spans[0][0], spans[-1][1]


_NEVER = Days((), ())


def dated(yearly: Yearly, year: int) -> When:
    def spans(is_south: bool) -> list[Span]:
        # Two winters touch a year, and people call either by it.
        years = (year - 1, year) if yearly.is_season else (year,)
        return [each for each in yearly.spans(years, is_south) if year_of(each[1]) >= year]

    days = Days.by_side(spans)
    if not days:
        return impossible(f"{yearly.name} {year}")
    own = days.on(customs().is_southern)
    years = " or ".join(map(years_of, own)) if yearly.is_season else year
    return When(f"{yearly.name} {years}", fixed=days, yearly=yearly, year=year)


def one_of(yearly: Yearly, span: Callable[[bool], Span]) -> When:
    label = f"{yearly.name} {years_of(span(customs().is_southern))}"
    return When(label, fixed=Days.by_side(lambda is_south: [span(is_south)]))


def range_of(left: When, right: When) -> When:
    for each in (left, right):
        if each.is_impossible:
            return replace(each, end=right.end)
    opening, closing = (None if each.fixed else each.yearly for each in (left, right))
    if opening and closing:
        return When(f"{left.label} to {right.label}", right.end, None, _through(opening, closing))
    if opening:
        left = one_of(opening, lambda south: opening.latest(right.extent(south)[1], south))
    elif closing:
        after = one_of(closing, lambda south: closing.next(left.extent(south)[0], south))
        right = replace(after, end=right.end)
    early, late = sorted((left, right), key=lambda each: each.extent(False))

    def spans(is_south: bool) -> list[Span]:
        edges = (*left.extent(is_south), *right.extent(is_south))
        return [(min(edges), max(edges))]

    doubt = Doubt.NUMBER if left.doubt is right.doubt is Doubt.NUMBER else Doubt.NONE
    return When(f"{early.label} to {late.label}", right.end, Days.by_side(spans), doubt=doubt)


@cache
def _through(first: Yearly, last: Yearly) -> Yearly:
    def span(year: int, is_south: bool) -> Span:
        start = first.span(year, is_south)[0]
        return start, last.next(start, is_south)[1]

    return Yearly(f"{first.name} to {last.name}", span)


def third_of(which: str, when: When) -> When:
    """The early, middle or late part."""
    if when.is_impossible:
        return when

    def cut(span: Span) -> Span:
        number, length = ("early", "mid", "late").index(which), span[1] - span[0] + 1
        return span[0] + number * length // 3, span[0] - (-(number + 1) * length // 3) - 1

    label, whole = f"{which.title()} {when.label}", when.yearly
    if when.fixed is None and whole:
        return replace(when, label=label, yearly=Yearly(label, lambda *at: cut(whole.span(*at))))
    days = Days.by_side(lambda is_south: map(cut, when.days.on(is_south)))
    return When(label, fixed=days, doubt=when.doubt)


def impossible(what: str) -> When:
    return When(f"There is no {what}. Check the date.", fixed=_NEVER)


def spanning(span: Span, label: str = "") -> When:
    first, last = (date.fromordinal(each) for each in span)
    spelled = [f"{each.day} {MONTHS[each.month - 1]} {each.year}" for each in (first, last)]
    return When(label or " to ".join(dict.fromkeys(spelled)), fixed=Days.of(*span))


def year_of(day: int) -> int:
    return date.fromordinal(day).year


def years_of(span: Span) -> str:
    first, last = map(year_of, span)
    return str(first) if first == last else f"{first}–{last % 100:02}"
