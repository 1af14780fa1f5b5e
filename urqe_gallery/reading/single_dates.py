"""One date in any of the ways that people write it: a day, a month, a season, a year."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import date
from functools import cache, partial

from urqe_gallery.reading import days as calendar
from urqe_gallery.reading.customs import MONTHS, Customs, customs
from urqe_gallery.reading.days import Days, Span, Yearly, months
from urqe_gallery.reading.found import Doubt
from urqe_gallery.reading.line import SMALL_WORDS, Line, word_set
from urqe_gallery.reading.when import (
    When,
    dated,
    impossible,
    one_of,
    range_of,
    spanning,
    third_of,
    year_of,
    years_of,
)

NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# Names of months and seasons that are everyday words in English.
_ALSO_WORDS = word_set("may march mars mart mayo marco marca spring fall")
_YEAR = r"(?P<year>(?:18|19|20)\d\d)(?!\d)"
_YEAR_OR_SHORT = r"(?P<year>(?:18|19|20)\d\d|'\d\d)(?!\d)"
_DAY = r"(?P<day>\d\d?)(?!\d|\+|[- ]?stars?\b)(?:st|nd|rd|th|er|º|o)?"
_OF = r"(?:,? (?:of |de |del |nam )?|[-/,])"
_CLOCK = r"(?:(?:t|,? |,? at )\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?:z| ?[-+]\d\d:?\d\d)?)?"
_WEEKDAY = rf"(?:(?:{'|'.join(f'{each[:3]}(?:{each[3:]})?' for each in _WEEKDAYS)}),? )?(?:the )?"
_COUNT = rf"(?P<count>\d{{1,3}}|an?|{'|'.join(NUMBERS)})"
_UNIT = r"(?P<unit>day|week|month|year)"
TO = r"(?: ?(?:-|\.\.) ?| (?:to|until|till|through|thru|bis) )"

_THIRD, _NEXT_WORD = re.compile("(early|mid|late)[- ]"), re.compile(r" ([^\W\d]+)")

_Rule = tuple[re.Pattern[str], Callable[["SingleDates", re.Match[str]], When | None]]


class SingleDates:
    def __init__(self, line: Line, today: date, is_field: bool) -> None:
        self._customs = customs()
        self._line = line
        self._today = today
        self._is_field = is_field

    def at(self, at: int) -> Iterator[When]:
        """Every way to read what begins at an offset in the line."""
        third = _THIRD.match(self._line.folded, at)
        for pattern, rule in _rules(self._customs):
            match = pattern.match(self._line.folded, third.end() if third else at)
            if match and (when := rule(self, match)):
                yield replace(third_of(third[1], when) if third else when, end=match.end())

    def _day(self, year: int | None, month: int, day: int) -> When:
        if not 1 <= month <= 12:
            return impossible(f"month {month}")
        yearly = calendar.day_of(month, day)
        if year is not None:
            return dated(yearly, year)
        return (
            When(yearly.name, yearly=yearly) if yearly.within([2000]) else impossible(yearly.name)
        )

    def _year_in(self, match: re.Match[str]) -> int | None:
        digits = (match.groupdict().get("year") or "").lstrip("'")
        if len(digits) != 2:
            return int(digits) if digits else None
        return self._today.year - (self._today.year - int(digits)) % 100

    def _month_in(self, match: re.Match[str]) -> int:
        name = match["month"]
        return self._customs.months.get(name) or self._customs.short_months.get(name) or int(name)

    def _yearly_in(self, match: re.Match[str]) -> Yearly:
        if name := match.groupdict().get("occasion"):
            return calendar.occasions(self._customs.territory)[name.replace("'", "")]
        return calendar.month(self._month_in(match))

    # The rules, each for a match of its pattern

    def _year_alone(self, match: re.Match[str]) -> When:
        year = int(match["year"])
        return When(str(year), 0, Days.of(*months(year, 1, 12)), None, Doubt.NUMBER, year)

    def _decade(self, match: re.Match[str]) -> When:
        year = self._year_in(match) or 0
        return When(f"{year}s", fixed=Days.of(*months(year, 1, 120)), doubt=Doubt.SEASON)

    def _month_or_years(self, match: re.Match[str]) -> When | None:
        """2021-04 is a month, and 2017-18 two years."""
        year, number = int(match["year"]), int(match["month"])
        if 1 <= number <= 12:
            return dated(calendar.month(number), year)
        if 0 < (more := number - year % 100) <= 10:
            days = Days.of(*months(year, 1, 12 * more + 12))
            return When(f"{year} to {year + more}", fixed=days, doubt=Doubt.NUMBER)
        return impossible(f"month {number}") if number in (0, 13) or self._is_field else None

    def _month_in_digits(self, match: re.Match[str]) -> When | None:
        # 1/2000 is a shutter speed, and 1.2019 a number.
        is_clear = (
            self._is_field or len(match["month"]) == 2 or match["year"] not in ("2000", "1800")
        )
        return self._named(match) if is_clear else None

    def _in_order(self, match: re.Match[str]) -> When | None:
        when = self._day(self._year_in(match), self._month_in(match), int(match["day"]))
        is_far_off = int(match["day"]) > 39 or self._month_in(match) > 19
        return None if is_far_off and not self._is_field else when

    def _run_together(self, match: re.Match[str]) -> When | None:
        """Among words, 20190731 is more likely a part of a file's name."""
        return self._in_order(match) if self._is_field else None

    def _by_custom(self, match: re.Match[str]) -> When | None:
        day, month = int(match["one"]), int(match["two"])
        if not self._customs.is_day_first:
            day, month = month, day
        if month > 12 >= day:
            day, month = month, day
        when = self._day(self._year_in(match), month, day)
        if self._is_field:
            return when
        if len(match["year"]) == 4:
            return when if max(day, month) <= 39 else None
        # 1.2.10 is a version, and 10-20-30 a fertiliser.
        is_padded = match["mark"] == "." and len(match["one"] + match["two"]) == 4
        return when if match["mark"] == "/" or (is_padded and not when.is_impossible) else None

    def _day_of_month(self, match: re.Match[str]) -> When | None:
        year, day = self._year_in(match), int(match["day"])
        # "March 45" is no date at all, and "July 0" may be on its way to "July 04".
        if year is None and not 1 <= day <= 32:
            return None
        when = self._day(year, self._month_in(match), day)
        is_verb = (
            year is None and match[0].endswith((" may", " march")) and match[0].split()[0].isdigit()
        )
        return replace(when, doubt=Doubt.FEAST) if is_verb else when

    def _days_of_month(self, match: re.Match[str]) -> When:
        day = partial(self._day, self._year_in(match), self._month_in(match))
        return range_of(*map(day, sorted([int(match["first"]), int(match["day"])])))

    def _named(self, match: re.Match[str]) -> When:
        yearly, year = self._yearly_in(match), self._year_in(match)
        if year is not None:
            return dated(yearly, year)
        name = match[0].rstrip(".")
        doubt = Doubt.NAME if name in self._customs.months else Doubt.FEAST
        if name in _ALSO_WORDS or name in self._customs.short_months:
            doubt = Doubt.WORD
        elif yearly.is_season:
            doubt = Doubt.SEASON
        return When(yearly.name, yearly=yearly, doubt=doubt)

    def _named_after_year(self, match: re.Match[str]) -> When | None:
        # In "2019 christmas tree", only the year is a date.
        word = _NEXT_WORD.match(self._line.folded, match.end())
        is_thing = word and word[1] not in SMALL_WORDS and not match["month"]
        return None if is_thing else self._named(match)

    def _across_new_year(self, match: re.Match[str]) -> When | None:
        """Winter 2019/20. Where that season lies within a year, it is that of either year."""
        yearly, year = self._yearly_in(match), int(match["year"])
        if int(match["next"]) % 100 != (year + 1) % 100 or not yearly.is_season:
            return None

        def spans(is_south: bool) -> list[Span]:
            both = yearly.spans((year, year + 1), is_south)
            return [each for each in both if year_of(each[1]) <= year + 1]

        label = " or ".join(map(years_of, spans(self._customs.is_southern)))
        return When(f"{yearly.name} {label}", fixed=Days.by_side(spans))

    def _last_named(self, match: re.Match[str]) -> When:
        yearly, today = self._yearly_in(match), self._today.toordinal()
        return one_of(yearly, lambda south: yearly.latest(today, south, match["which"] != "this"))

    def _of_last_year(self, match: re.Match[str]) -> When:
        return dated(self._yearly_in(match), self._today.year - (match["which"] != "this"))

    def _ago(self, match: re.Match[str]) -> When:
        """A whole day, week, month or year of the calendar."""
        own, today = match.groupdict(), self._today
        count = _count(own["count"]) if "count" in own else int(own["which"] != "this")
        if own["unit"] == "year":
            return spanning(months(today.year - count, 1, 12), str(today.year - count))
        if own["unit"] == "month":
            year, number = divmod(12 * today.year + today.month - 1 - count, 12)
            return spanning(months(year, number + 1), f"{MONTHS[number]} {year}")
        if own["unit"] == "day":
            return spanning((today.toordinal() - count,) * 2)
        monday = today.toordinal() - today.weekday() - 7 * count
        return spanning((monday + 5 * (own["unit"] == "weekend"), monday + 6))

    def _lately(self, match: re.Match[str]) -> When:
        count, today = _count(match["count"] or "1"), self._today
        if match["unit"] in ("day", "week"):
            first = today.toordinal() - count * (7 if match["unit"] == "week" else 1)
        else:
            start, end = months(
                today.year, today.month - count * (12 if match["unit"] == "year" else 1)
            )
            first = min(start + today.day - 1, end)
        return spanning((first, today.toordinal()))

    def _recent_day(self, match: re.Match[str]) -> When:
        today, name = self._today, match[0].removeprefix("last ")
        if name in _WEEKDAYS:
            return spanning(
                (today.toordinal() - (today.weekday() - _WEEKDAYS.index(name) - 1) % 7 - 1,) * 2
            )
        day = today.toordinal() - (name != "today")
        return replace(spanning((day, day + (name == "night"))), doubt=Doubt.NAME)


@cache
def _rules(own: Customs) -> list[_Rule]:
    def any_of(names: Iterable[str]) -> str:
        return "|".join(re.escape(each) for each in sorted(names, key=len, reverse=True))

    month = rf"(?P<month>{any_of([*own.months, *own.short_months])})(?![^\W\d])"
    occasion = re.sub(r"s\b", "'?s", any_of(calendar.occasions(own.territory)))
    named = rf"(?:(?P<occasion>{occasion})(?![^\W\d])|{month})"
    number, which = r"(?P<month>0?[1-9]|1[0-2])", r"(?P<which>last|this|previous)"
    year = rf"(?:\.?{_OF}{_YEAR_OR_SHORT}(?: (?:г|года|r)\b)?{_CLOCK})"
    first = rf"(?P<first>\d\d?)(?:st|nd|rd|th|\.)?{TO}"
    rules = {
        rf"{_YEAR}[年년]?": SingleDates._year_alone,
        r"(?:the )?'?(?P<year>(?:18|19|20)?\d0)'?s": SingleDates._decade,
        rf"{_YEAR}[-/](?P<month>\d\d?)(?!\d)": SingleDates._month_or_years,
        rf"{_YEAR}(?:[年년] ?|[.:](?=\d\d\b)){number}(?!\d)[月월]?": SingleDates._named,
        rf"{number}(?:[-/]|(?<=\d\d)\.){_YEAR}": SingleDates._month_in_digits,
        rf"{_YEAR}(?P<mark>[-/:]|\. ?)(?P<month>\d\d?)(?P=mark)"
        rf"(?P<day>\d\d?){_CLOCK}": SingleDates._in_order,
        rf"(?:{_YEAR}[年년] ?)?(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)[日일]": SingleDates._in_order,
        rf"{_YEAR}\.? {month}\.? {_DAY}": SingleDates._in_order,
        r"(?P<year>(?:18|19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)"
        r"(?:[-_t]\d{6})?": SingleDates._run_together,
        rf"{_WEEKDAY}(?P<one>\d\d?)(?P<mark>[-/]|\. ?)(?P<two>\d\d?)(?P=mark)"
        rf"(?P<year>(?:18|19|20)?\d\d)(?!\d){_CLOCK}": SingleDates._by_custom,
        rf"{_WEEKDAY}{_DAY}\.?(?:{_OF})?{month}{year}?": SingleDates._day_of_month,
        rf"{_DAY}-?{month}-?(?P<year>(?:18|19|20)?\d\d)(?!\d)": SingleDates._day_of_month,
        rf"{_WEEKDAY}{month}\.? (?:the )?{_DAY}{year}?": SingleDates._day_of_month,
        rf"{first}{_DAY}\.?{_OF}{month}{year}?": SingleDates._days_of_month,
        rf"{month}\.? {first}{_DAY}{year}?": SingleDates._days_of_month,
        rf"{named}{year}?": SingleDates._named,
        rf"{named}{_YEAR}": SingleDates._named,
        rf"{_YEAR}\.?[- ]{named}": SingleDates._named_after_year,
        rf"{named}{_OF}{_YEAR}[-/](?P<next>\d\d(?:\d\d)?)": SingleDates._across_new_year,
        rf"{which} (?:past )?{named}(?!\.? \d{{4}})": SingleDates._last_named,
        rf"{named},? (?:of )?{which} year": SingleDates._of_last_year,
        rf"{which} year'?s {named}": SingleDates._of_last_year,
        rf"{which} (?P<unit>weekend|week|month|year)(?:'s)?(?! of\b)": SingleDates._ago,
        rf"{_COUNT} {_UNIT}s? ago": SingleDates._ago,
        rf"(?:the )?(?:past|last(?= \S+ \w+s\b))(?: {_COUNT})? {_UNIT}s?"
        r"(?! of\b)": SingleDates._lately,
        rf"today|yesterday|last (?:night(?! of\b)|{'|'.join(_WEEKDAYS)})": SingleDates._recent_day,
    }
    return [(re.compile(pattern), rule) for pattern, rule in rules.items()]


def _count(word: str) -> int:
    return int(word) if word.isdigit() else NUMBERS.index(word) if word in NUMBERS else 1
