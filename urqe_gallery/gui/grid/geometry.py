"""Where each tile is. It is all arithmetic, so a long list costs no more than a short one."""

import math
from dataclasses import dataclass
from functools import cached_property

# Between the 3:2 of a camera and a square, so that portraits survive the crop too.
_ASPECT = 1.2
DIVIDER_HEIGHT = 44


@dataclass(frozen=True)
class Geometry:
    """`divider` is the tile before which a band of `divider_height` begins a new line."""

    count: int
    width: int
    wanted_tile: int
    gap: int
    margin: int
    divider: int | None = None
    divider_height: int = DIVIDER_HEIGHT
    fixed_columns: int | None = None

    @cached_property
    def columns(self) -> int:
        return self.fixed_columns or max(round(self._room / (self.wanted_tile + self.gap)), 1)

    @cached_property
    def tile_width(self) -> int:
        return max(self._room // self.columns - self.gap, 1)

    @cached_property
    def tile_height(self) -> int:
        return max(round(self.tile_width / _ASPECT), 1)

    @property
    def line_height(self) -> int:
        return self.tile_height + self.gap

    @property
    def height(self) -> int:
        return self.corner(self.count - 1)[1] + self.tile_height + self.margin if self.count else 0

    @property
    def divider_top(self) -> int:
        return self.margin + self._lines_above * self.line_height

    def corner(self, tile: int) -> tuple[int, int]:
        """The left and the top of a tile."""
        line, place = self._cell(tile)
        band = self.divider_height if self.divider is not None and tile >= self.divider else 0
        left = self.margin + place * (self.tile_width + self.gap)
        return left, self.margin + line * self.line_height + band

    def nearest(self, x: int, y: int) -> int:
        if self.divider is not None and y >= self.divider_top:
            y = max(y - self.divider_height, self.divider_top)
        place = (x - self.margin) // (self.tile_width + self.gap)
        return self._tile((y - self.margin) // self.line_height, place)

    def between(self, top: int, bottom: int) -> range:
        """The tiles that may show between two heights."""
        if not self.count:
            return range(0)
        return range(self.nearest(0, top), self.nearest(self.width, bottom) + 1)

    def below(self, tile: int, lines: int) -> int:
        """The tile so many lines further down, or up if negative."""
        line, place = self._cell(tile)
        return self._tile(line + lines, place)

    @property
    def _room(self) -> int:
        return self.width - 2 * self.margin + self.gap

    @cached_property
    def _lines_above(self) -> int:
        return math.ceil((self.divider or 0) / self.columns)

    def _cell(self, tile: int) -> tuple[int, int]:
        if self.divider is None or tile < self.divider:
            return divmod(tile, self.columns)
        line, place = divmod(tile - self.divider, self.columns)
        return line + self._lines_above, place

    def _tile(self, line: int, place: int) -> int:
        line = min(max(line, 0), self._cell(max(self.count - 1, 0))[0])
        place = min(max(place, 0), self.columns - 1)
        divider = self.divider or 0
        if line < self._lines_above:
            return min(line * self.columns + place, divider - 1)
        return min(divider + (line - self._lines_above) * self.columns + place, self.count - 1)
