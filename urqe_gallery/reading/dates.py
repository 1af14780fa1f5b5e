"""Dates as people write them: one day, a month, a season, a range, or a time before or since."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from functools import cache, partial

from urqe_gallery.errors import InvalidInputError
from urqe_gallery.reading import days as calendar
from urqe_gallery.reading.customs import customs
from urqe_gallery.reading.days import FIRST_DAY, LAST_DAY, Days, Span
from urqe_gallery.reading.found import Doubt, Found
from urqe_gallery.reading.line import Line
from urqe_gallery.reading.single_dates import TO, SingleDates
from urqe_gallery.reading.when import When, dated, one_of, range_of
from urqe_gallery.spelling import tidy

_MOST_LISTED = 12
_LONGEST_FIELD = 100

_CUE = r"(?:(?:taken|shot) )?(?:in|on|at|during|from|around{})(?: the)?(?: (?:year|month of))? "
_BOUND = (
    r"(?:(?:taken|shot|from) )?"
    r"(before|prior to|older than|vor|after|newer than|since|seit|depuis|desde|until|till|up to) "
)
_BEFORE, _AFTER = {"before", "prior to", "older than", "vor"}, {"after", "newer than"}
_UNTIL = {"until", "till", "up to"}
_ONWARDS = (
    r" (?:(onwards?|(?:or|and) (?:later|after|newer)|to (?:now|date))"
    r"|(?:or|and) (?:earlier|before|older))"
)


_compiled = cache(re.compile)


def read_days(text: str) -> tuple[date, date]:
    """The first and last day of a typed or pasted date. Without a year, it is the latest such."""
    line = Line(tidy(text[: _LONGEST_FIELD + 1]).strip('"“” '))
    dates = Dates(line, is_field=True)
    when = dates.whole() if len(text) <= _LONGEST_FIELD else None
    if when is None:
        raise InvalidInputError(
            f"“{line.text}” is not a date. Type one such as 2019-07-31 or July 2019."
        )
    if when.is_impossible:
        raise InvalidInputError(when.label)
    first, last = when.extent(dates.customs.is_southern)
    return date.fromordinal(first), date.fromordinal(last)


class Dates:
    """Finds dates in a line. In a date field, there is nothing else that digits could mean."""

    def __init__(self, line: Line, is_field: bool = False) -> None:
        self.customs = customs()
        self._line = line
        self._today = date.today()
        self._single = SingleDates(line, self._today, is_field)

    def at(self, start: int) -> Found | None:
        """The date that begins at a token, with the words that lead up to it."""
        line, offset = self._line, self._line.starts[start]
        cue = self._match(_CUE.format(self.customs.cues), offset)
        for core in [cue.end(), offset] if cue else [offset]:
            if when := self._longest(self._phrases(core)):
                first = line.ending_at.get(core - 1, start) if core > offset else start
                end = line.ending_at[when.end]
                typed = line.typed(first, end)
                if when.is_impossible:
                    return Found("problem", start, first, end, when.label, typed)
                label = when.label if when.fixed else f"{when.label}, any year"
                alone = typed if when.doubt is Doubt.NONE else f"in {typed}"
                found = Found("date", start, first, end, label, alone, when.doubt, core > offset)
                is_occasion = when.yearly in calendar.occasions(self.customs.territory).values()
                return replace(found, days=when.days, is_occasion=is_occasion)
        return None

    def whole(self) -> When | None:
        """The one date that the line is."""
        when = self._longest(self._phrases(0))
        return self._latest(when) if when and not self._line.folded[when.end :].strip(".") else None

    def _match(self, pattern: str, at: int) -> re.Match[str] | None:
        return _compiled(pattern).match(self._line.folded, at)

    def _longest(self, readings: Iterable[When]) -> When | None:
        whole = (each for each in readings if each.end in self._line.ending_at)
        return max(whole, key=lambda each: each.end, default=None)

    def _latest(self, when: When) -> When:
        if when.fixed is not None or when.yearly is None:
            return when
        latest = partial(when.yearly.latest, self._today.toordinal())
        return replace(one_of(when.yearly, latest), end=when.end)

    def _phrases(self, at: int) -> Iterator[When]:
        if bound := self._match(_BOUND, at):
            for when in self._single.at(bound.end()):
                yield self._bounded(bound[1], when)
        between = self._match("between ", at)
        for left in self._single.at(between.end() if between else at):
            if joint := self._match(" and " if between else TO, left.end):
                yield from (range_of(left, right) for right in self._single.at(joint.end()))
            if not between:
                yield left
                yield from self._lists(left)
                if side := self._match(_ONWARDS, left.end):
                    yield replace(
                        self._bounded("since" if side[1] else "until", left), end=side.end()
                    )

    def _bounded(self, word: str, when: When) -> When:
        if when.is_impossible:
            return when
        # "After 2000 steps" and "before Christmas dinner" are still in doubt.
        doubt = when.doubt if when.doubt in (Doubt.NUMBER, Doubt.FEAST) else Doubt.NONE
        when = self._latest(when)

        def spans(is_south: bool) -> list[Span]:
            first, last = when.extent(is_south)
            if word in _BEFORE | _UNTIL:
                return [(FIRST_DAY, first - 1 if word in _BEFORE else last)]
            return [(last + 1 if word in _AFTER else first, LAST_DAY)]

        sides = {"Before": _BEFORE, "After": _AFTER, "Until": _UNTIL}
        side = next((name for name, words in sides.items() if word in words), "Since")
        return When(f"{side} {when.label}", when.end, Days.by_side(spans), doubt=doubt)

    def _lists(self, first: When) -> Iterator[When]:
        """Dates that share a year or a name: "May and June 2019", "Easter 2019 or 2020"."""
        listed = [first]
        while first.yearly and not first.is_impossible and len(listed) < _MOST_LISTED:
            joint = self._match(",? (?:and|or|&) |, ?|/", listed[-1].end)
            last = joint and self._longest(self._single.at(joint.end()))
            if not last or last.is_impossible:
                return
            listed.append(last)
            if first.year and last.year and not last.yearly:
                in_years = [dated(first.yearly, each.year or 0) for each in listed]
            elif first.fixed or not last.yearly or (last.fixed and not last.year):
                return
            elif last.year:
                in_years = [dated(each.yearly, last.year) for each in listed if each.yearly]
            else:
                every = Days.union(each.days for each in listed)
                yield When(f"{' or '.join(e.label for e in listed)}, any year", last.end, every)
                continue
            problem = next((each for each in in_years if each.is_impossible), None)
            label, days = (
                " or ".join(e.label for e in in_years),
                Days.union(e.days for e in in_years),
            )
            yield replace(problem or When(label, fixed=days), end=last.end)
            if not first.year:
                return
