"""A whole text, taken apart."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from urqe_gallery import limits
from urqe_gallery.reading.dates import Dates
from urqe_gallery.reading.days import FIRST_DAY, LAST_DAY, YEARS, Days
from urqe_gallery.reading.evidence import Evidence, is_idiom
from urqe_gallery.reading.found import Found, Kind, Known
from urqe_gallery.reading.line import (
    BRACKETED,
    CONJUNCTIONS,
    QUOTED,
    SMALL_WORDS,
    Line,
    word_set,
)
from urqe_gallery.reading.names import camera_at, place_at
from urqe_gallery.reading.negation import Negation
from urqe_gallery.reading.stars import stars_at
from urqe_gallery.spelling import tidy

_CONDITIONS = ("date", "place", "camera", "rating")
# What only joins a part to the words before it, and to those after it.
_JOINTS = CONJUNCTIONS | word_set(", ; : . ( ) ! ? 、 。 ， /")
_LEADS = _JOINTS | word_set(
    "of with the taken either both is are that which there has having wearing showing"
)


@dataclass(frozen=True)
class Part:
    """`text` is as typed, and `label` says what was understood, or what the problem is."""

    kind: Kind
    text: str
    label: str
    _reading: "Reading" = field(compare=False, repr=False)
    _number: int = field(compare=False, repr=False)

    @property
    def is_condition(self) -> bool:
        """Whether pictures pass it or do not, as with "not 2019". "No people" only ranks them."""
        return self._reading.found[self._number].kind in _CONDITIONS

    @cached_property
    def removed(self) -> str:
        """The whole text without this part."""
        return self._reading.edited(self._number, "")

    @cached_property
    def plain(self) -> str:
        """The whole text with this part as plain words, which is to say in square brackets."""
        if self.kind == "words":
            return self._reading.text
        return self._reading.edited(self._number, _bracketed(self.text))


class Reading:
    """How a tidy text is read. Two readings are equal if they ask for the same."""

    def __init__(self, text: str, known: Known) -> None:
        self.text = text
        self.known = known
        # A search refuses a longer one.
        self._line = line = Line(text if len(text) <= limits.PHRASE_CHARACTERS else "")
        self.found: list[Found] = []
        """In the order of the text, the plain words among them."""
        if len(line):
            now = known.current()
            evidence = Evidence(line, now)
            sets = evidence.sift(list(self._candidates(now)))
            understood = [*sets, *Negation(line, sets, evidence).exclusions()]
            self.found = self._with_words(sorted(understood, key=lambda each: each.start))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reading) and (self.text, self.found) == (other.text, other.found)

    @cached_property
    def parts(self) -> list[Part]:
        return [Part(*self._heading(each), self, number) for number, each in enumerate(self.found)]

    @cached_property
    def phrase(self) -> str:
        """The description, without quotation marks and brackets."""
        return " ".join(each.label for each in self.found if each.kind == "words")

    @property
    def plain(self) -> str:
        """A text in which all of this one is plain words."""
        is_plain = all(each.kind == "words" for each in self.found)
        return self.text if is_plain else _bracketed(self.text)

    @cached_property
    def excluded(self) -> list[str]:
        return [each.label for each in self.found if each.kind == "exclusion"]

    @cached_property
    def quoted(self) -> dict[str, bool]:
        """What stands between quotation marks, and whether each is wanted or excluded."""
        line = self._line
        return {
            quote[1]: each.kind == "words"
            for each in self.found
            for at in range(each.start, each.end)
            if not line[at].startswith("[") and (quote := QUOTED.search(line.typed(at, at + 1)))
        }

    @cached_property
    def alternatives(self) -> list[list[Found]]:
        """A picture must pass one of each list."""
        dates, *others = (
            [each for each in self.found if each.kind == kind and not each.is_negated]
            for kind in _CONDITIONS
        )
        return list(filter(None, [*_grouped(dates), *others]))

    def edited(self, number: int, replacement: str) -> str:
        """The text with one part replaced, such that the others mean what they did."""
        others = self.found[:number] + self.found[number + 1 :]
        spans = [self._line.span(each.start, each.end) for each in self.found]
        start, end = spans[number]
        head = self.text[: spans[number - 1][1]] if number else ""
        tail = self.text[spans[number + 1][0] :] if number + 1 < len(spans) else ""
        joint = ", " if "," in self.text[len(head) : len(self.text) - len(tail)] else " "
        attempts = [f"{self.text[:start]}{replacement}{self.text[end:]}"] if replacement else []
        attempts += [each.join(filter(None, [head, replacement, tail])) for each in (joint, ", ")]
        words = [each.label for each in self.found if each.kind == "words"]
        position = sum(each.kind == "words" for each in self.found[:number])
        words[position : position + (self.found[number].kind == "words")] = [_bare(replacement)]
        for text in map(tidy, attempts):
            reading = Reading(text, self.known)
            if _meaning(reading.found) == _meaning(others) and reading.phrase == tidy(
                " ".join(words)
            ):
                return text
        # Such as "Osaka" in "not Kyoto or Osaka", which needs a "not" of its own.
        pieces = [self._alone(each) for each in self.found]
        pieces[number] = replacement
        return " ".join(filter(None, pieces))

    def _candidates(self, known: Known) -> Iterator[Found]:
        line, dates, at = self._line, Dates(self._line), 0
        while at < len(line):
            readings = [
                dates.at(at),
                stars_at(line, at),
                camera_at(line, at, known),
                place_at(line, at, known),
            ]
            found = max(filter(None, readings), key=lambda each: each.end, default=None)
            if found := None if is_idiom(line, at) else found or self._after_minus(at):
                yield found
            at = found.end if found else at + 1

    def _after_minus(self, at: int) -> Found | None:
        """-Kyoto and -2019."""
        line = self._line
        if not (line.is_minus(at) or re.fullmatch(r"-\d{4}", line[at])) or line[at][1] == "-":
            return None
        for found in Reading(line.typed(at, at + 1)[1:], self.known).found:
            if found.kind in ("date", "place", "camera") and not found.is_occasion:
                return replace(found, start=at, core=at, end=at + 1, is_negated=True, has_cue=True)
        return None

    def _with_words(self, understood: list[Found]) -> list[Found]:
        line, words = self._line, []
        starts = [0, *(each.end for each in understood)]
        ends = [*(each.start for each in understood), len(line)]
        for start, end in zip(starts, ends, strict=True):
            follows, leads = start > 0, end < len(line)
            while follows and start < end and line[start] in _JOINTS:
                start += 1
            while leads and start < end and line[end - 1] in _LEADS:
                end -= 1
            # "Photos from 2019" describes nothing.
            is_idle = understood and all(
                each in SMALL_WORDS | _LEADS for each in line.tokens[start:end]
            )
            if not is_idle and (label := _bare(typed := line.typed(start, end))):
                words.append(Found("words", start, start, end, label, typed))
        return sorted(understood + words, key=lambda each: each.start)

    def _heading(self, found: Found) -> tuple[Kind, str, str]:
        typed = self._line.typed(found.start, found.end)
        if not found.is_negated:
            return found.kind, typed, found.label
        word = {"exclusion": "Without", "place": "Not in"}.get(found.kind, "Not")
        label = re.sub("^(Before|After|Since|Until|Unrated)", lambda m: m[0].lower(), found.label)
        return "exclusion", typed, f"{word} {found.label if found.kind == 'exclusion' else label}"

    def _alone(self, found: Found) -> str:
        """A text for one part that no neighbour can change."""
        line = self._line
        if found.kind != "words":
            is_set = found.kind != "exclusion"
            return f"{'not ' * (found.is_negated and is_set)}{found.alone} ;"
        # Splitting on the pattern's group leaves the quoted words at the odd positions.
        pieces = QUOTED.split(line.typed(found.start, found.end))
        return " ".join(
            f'"{each}"' if number % 2 else _bracketed(each)
            for number, each in enumerate(pieces)
            if each.strip()
        )


def _grouped(dates: list[Found]) -> list[list[Found]]:
    """Dates of a sort mean either. Those of different sorts narrow each other, if they overlap.

    So "2017 2019" is two years, "in May, 2019" one month, and "after 2015 before 2018" a range.
    """
    sorts: dict[tuple[bool, ...], list[Found]] = {}
    for each in dates:
        spans = each.days.north if each.days else ()
        sort = (len(spans) > len(YEARS) // 8, spans[0][0] == FIRST_DAY, spans[-1][1] == LAST_DAY)
        sorts.setdefault(sort, []).append(each)
    groups: list[list[Found]] = []
    for own in sorts.values():
        if groups and not _days(groups[-1]) & _days(own):
            groups[-1] += own
        else:
            groups.append(own)
    return groups


def _days(dates: list[Found]) -> Days:
    return Days.union(each.days for each in dates if each.days)


def _meaning(found: list[Found]) -> list[object]:
    return [(each.kind, each.label, each.is_negated) for each in found if each.kind != "words"]


def _bracketed(text: str) -> str:
    return f"[{tidy(re.sub(r'[][]', ' ', text))}]"


def _bare(text: str) -> str:
    return tidy(QUOTED.sub(r" \1 ", BRACKETED.sub(r"\1", text)))
