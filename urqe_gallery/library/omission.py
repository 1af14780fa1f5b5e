"""Which texts must be left out along with a word, so that it stands nowhere."""

import re
from collections import defaultdict
from collections.abc import Iterable

from urqe_gallery.spelling import LEVEL, as_texts, text_key, tidy, tokens

_PIECE = re.compile(r"[^\W_]+")


class Mentions:
    """Finds words in keywords, phrases and names: whole, in any case, accent or plural."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._holders: dict[str, set[str]] = defaultdict(set)
        self._below: dict[str, set[str]] = defaultdict(set)
        for text in texts:
            levels = text.split(LEVEL)
            for depth, level in enumerate(levels):
                self._below[_spelled(level)].update(levels[depth + 1 :])
                # Piece by piece too, since `tokens` drops small words, and "An" is a name.
                for piece in (level, *_PIECE.findall(level)):
                    for token in set().union(*_readings(piece)):
                        self._holders[token].add(text)

    def of(self, leave_out: Iterable[str]) -> set[str]:
        """The texts that hold all the words of one of these, or of one of its children."""
        names = {tidy(each).strip(f"{LEVEL} ").split(LEVEL)[-1] for each in as_texts(leave_out)}
        names = names.union(*(self._below.get(_spelled(name), ()) for name in names))
        found: set[str] = set()
        for name in filter(None, names):
            for reading in _readings(name):
                holders = sorted((self._holders.get(token, set()) for token in reading), key=len)
                found |= set.intersection(*holders)
        return found


def _spelled(text: str) -> str:
    return " ".join(_readings(text)[0])


def _readings(text: str) -> list[list[str]]:
    """A text's tokens with "McKay" as one word, and as two. Mere punctuation stands for itself."""
    return [tokens(each) or [text_key(text)] for each in dict.fromkeys((text.lower(), text))]
