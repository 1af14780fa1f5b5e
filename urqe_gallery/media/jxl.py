"""The header of a JPEG XL codestream (ISO/IEC 18181-1), most of which pylibjxl does not report."""

from urqe_gallery.media.spaces import Space, named

HEADER_BYTES = 4096  # Ample: only the names of extra channels make it longer than 100.

_ALPHA, _SPOT_COLOUR, _MOSAIC = 0, 2, 5
_GREY, _XYB = 1, 2
_CUSTOM = 2
_D65 = named(1, 1).primaries[6:]
_WHITES = {10: (1 / 3, 1 / 3), 11: named(11, 1).primaries[6:]}


class _Bits:
    def __init__(self, data: bytes) -> None:
        self._rest = int.from_bytes(data, "little")

    def read(self, count: int = 1) -> int:
        self._rest, value = divmod(self._rest, 1 << count)
        return value

    def choice(self, *counts: int, offsets: tuple[int, ...] = (0, 0, 0, 0)) -> int:
        """The standard's U32: two bits choose how many follow, and what is added to them."""
        chosen = self.read(2)
        return offsets[chosen] + self.read(counts[chosen])

    def enum(self) -> int:
        return self.choice(0, 0, 4, 6, offsets=(0, 1, 2, 18))


def read_header(codestream: bytes) -> tuple[int, bool, Space | None]:
    """The orientation, whether it is animated, and the decoded colour space if no profile's."""
    bits = _Bits(codestream[2:])
    _skip_size(bits)
    orientation, is_animated = 1, False
    if bits.read():  # All is as by default.
        return orientation, is_animated, Space()
    if bits.read():
        orientation = bits.read(3) + 1
        if bits.read():  # The size at which to show it.
            _skip_size(bits)
        if bits.read():  # The size of a preview.
            counts = (0, 0, 5, 9) if bits.read() else (6, 8, 10, 12)
            bits.choice(*counts)
            if not bits.read(3):
                bits.choice(*counts)
        if is_animated := bool(bits.read()):
            for counts in ((0, 0, 10, 30), (0, 0, 8, 10), (0, 3, 16, 32)):
                bits.choice(*counts)
            bits.read()
    _skip_depth(bits)
    bits.read()
    for _ in range(bits.choice(0, 0, 4, 12, offsets=(0, 1, 2, 1))):
        _skip_channel(bits)
    is_lossy, space = bits.read(), _space(bits)
    if is_lossy and space is None:  # libjxl then gives linear sRGB, whatever the profile says.
        space = Space(gamma=1.0)
    return orientation, is_animated, space


def _skip_size(bits: _Bits) -> None:
    is_small = bits.read()
    for is_height in (True, False):
        if is_height or not bits.read(3):  # A common aspect ratio stands in for the width.
            bits.read(5 if is_small else (9, 13, 18, 30)[bits.read(2)])


def _skip_depth(bits: _Bits) -> None:
    is_float = bits.read()
    bits.choice(0, 0, 0, 6)
    bits.read(4 * is_float)


def _skip_channel(bits: _Bits) -> None:
    if bits.read():
        return
    kind = bits.enum()
    _skip_depth(bits)
    bits.choice(0, 0, 0, 3)
    bits.read(8 * bits.choice(0, 4, 5, 10, offsets=(0, 0, 16, 48)))  # Its name.
    bits.read({_ALPHA: 1, _SPOT_COLOUR: 64}.get(kind, 0))
    if kind == _MOSAIC:
        bits.choice(0, 2, 4, 8)


def _space(bits: _Bits) -> Space | None:
    if bits.read():
        return Space()
    has_profile, model = bits.read(), bits.enum()
    if has_profile or model == _XYB:
        return None
    code = bits.enum()
    white = _coordinates(bits, 2) if code == _CUSTOM else _WHITES.get(code, _D65)
    code = 1 if model == _GREY else bits.enum()
    colours = _coordinates(bits, 6) if code == _CUSTOM else named(code, 1).primaries[:6]
    curve = Space(gamma=1e7 / bits.read(24)) if bits.read() else named(1, bits.enum())
    return curve._replace(primaries=colours + white)


def _coordinates(bits: _Bits, count: int) -> tuple[float, ...]:
    offsets = (0, 1 << 19, 1 << 20, 1 << 21)
    packed = [bits.choice(19, 19, 20, 21, offsets=offsets) for _ in range(count)]
    return tuple((~(each >> 1) if each & 1 else each >> 1) / 1e6 for each in packed)
