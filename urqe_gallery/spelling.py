"""When two pieces of typed text are the same, and which words they hold."""

import re
import unicodedata
from collections.abc import Iterable

from urqe_gallery import limits
from urqe_gallery.errors import InvalidInputError, LimitError

LEVEL = "|"
"""Joins the levels of a keyword, as in Places|Georgia."""

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufeff\ufffe\uffff]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ACCENT = re.compile("[\u0300-\u036f]")
# Chinese, Japanese and Thai are written without spaces, and an emoji is a word by itself.
_UNSPACED = "\u0e00-\u0e7f\u2600-\u27bf\u3040-\u30ff\u3400-\u9fff\U0001f300-\U0001faff"
_INDIC = "\u0900-\u0dff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|\d+|(?:[^\W\d_{_UNSPACED}]|[{_INDIC}])+")
_FILLERS = frozenset(
    {"a", "an", "and", "at", "by", "for", "in", "my", "of", "on", "s", "the", "to", "with"}
)


def tidy(text: str) -> str:
    """Text as it is stored and shown: composed, printable, with single spaces."""
    return " ".join(unicodedata.normalize("NFC", _UNPRINTABLE.sub(" ", text)).split())


def key_of(text: str) -> str:
    """What all spellings of a tidy text share."""
    return unicodedata.normalize("NFC", text.casefold())


def text_key(typed: str) -> str:
    return key_of(tidy(typed))


def keyword_name(typed: str) -> str:
    """The tidy name of a keyword, or a refusal."""
    name = LEVEL.join(filter(None, map(tidy, typed.split(LEVEL))))
    if len(name) > limits.KEYWORD_CHARACTERS:
        raise LimitError(
            f"A keyword may have at most {limits.KEYWORD_CHARACTERS} characters. Shorten it."
        )
    if not name:
        raise InvalidInputError("A keyword cannot be empty. Type a word.")
    return name


def as_texts(texts: Iterable[str]) -> list[str]:
    """Take one text where several are expected, rather than its characters."""
    return [texts] if isinstance(texts, str) else list(texts)


def leaf_of(keyword: str) -> str:
    return keyword.rpartition(LEVEL)[2]


def lineage(keyword: str) -> list[str]:
    """A keyword's ancestors, root first, and then itself."""
    levels = keyword.split(LEVEL)
    return [LEVEL.join(levels[: depth + 1]) for depth in range(len(levels))]


def tokens(text: str) -> list[str]:
    """The distinct words of a name or phrase, blind to case, accents and English plurals."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", _CAMEL_HUMP.sub(" ", text))).casefold()
    words = _TOKEN.findall(unicodedata.normalize("NFC", plain))
    telling = [word for word in words if word not in _FILLERS] or words
    return list(dict.fromkeys(map(_singular, telling)))


def _singular(word: str) -> str:
    if len(word) <= 3 or not word.endswith("s") or word.endswith(("ss", "us")):
        return word
    if word.endswith(("ches", "shes", "sses", "xes")):
        return word[:-2]
    return word[:-3] + "y" if word.endswith("ies") and len(word) > 4 else word[:-1]
