"""What a search asks for: its text, keywords and marks."""

import re
from dataclasses import dataclass, field
from pathlib import Path

# A minus that starts a word excludes it; one inside a word or before a number does not.
_EXCLUSION = re.compile(r'(?<!\S)[-−–](?:["“„]([^"“”]+)["“”]|([^\W\d]\S*))')


@dataclass(frozen=True)
class Example:
    """A marked picture that is not in the library, as PNG bytes."""

    value: float
    png: bytes


@dataclass
class Query:
    """`marks` maps picture ids to values, 0 for a dislike and up to 1 for a like, in order."""

    text: str = ""
    keywords: dict[str, bool] = field(default_factory=dict)
    marks: dict[int, float] = field(default_factory=dict)
    examples: dict[Path, Example] = field(default_factory=dict)

    @property
    def phrase(self) -> str:
        return phrase_of(self.text)

    @property
    def wanted(self) -> list[str]:
        return [name for name, wanted in self.keywords.items() if wanted]

    @property
    def excluded(self) -> list[str]:
        typed = [quoted or bare.rstrip(",;.") for quoted, bare in _EXCLUSION.findall(self.text)]
        return typed + [name for name, wanted in self.keywords.items() if not wanted]


def phrase_of(text: str) -> str:
    """Typed text without its exclusions."""
    return " ".join(_EXCLUSION.sub(" ", text).split())
