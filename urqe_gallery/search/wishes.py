"""Everything a search says besides its marks: words, a colour, a theme and filters."""

from dataclasses import dataclass, field

from urqe_gallery.search.colour_pick import Colour
from urqe_gallery.search.filters import Filters


@dataclass(frozen=True)
class Wishes:
    phrase: str = ""
    wanted: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    colour: Colour | None = None
    theme: tuple[int, ...] = ()
    filters: Filters = field(default_factory=Filters)
    settled_keyword: str | None = None
    """Leaves out the pictures that carry this keyword or have refused it."""

    @property
    def texts(self) -> list[str]:
        return list(filter(None, [self.phrase, *self.wanted]))

    @property
    def is_wish(self) -> bool:
        """Whether anything is asked for, rather than only ruled out."""
        return bool(self.texts or self.colour or self.theme)
