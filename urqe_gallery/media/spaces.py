"""Colour spaces that a file names by number (ITU-T H.273) and not by a profile, HDR among them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Floats = NDArray[np.float32]

_D65 = (0.3127, 0.3290)
# The x and y of red, green, blue and white.
_SRGB = (0.64, 0.33, 0.30, 0.60, 0.15, 0.06, *_D65)
_P3 = (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
_NTSC = (0.63, 0.34, 0.31, 0.595, 0.155, 0.07, *_D65)
_PRIMARIES = {
    4: (0.67, 0.33, 0.21, 0.71, 0.14, 0.08, 0.310, 0.316),  # NTSC of 1953
    5: (0.64, 0.33, 0.29, 0.60, 0.15, 0.06, *_D65),  # PAL
    6: _NTSC,
    7: _NTSC,
    9: (0.708, 0.292, 0.17, 0.797, 0.131, 0.046, *_D65),  # BT.2020
    11: (*_P3, 0.314, 0.351),  # DCI-P3
    12: (*_P3, *_D65),  # Display P3
    22: (0.63, 0.34, 0.295, 0.605, 0.155, 0.077, *_D65),  # EBU 3213
}
_SAME_PRIMARIES = 0.002  # Profiles of sRGB differ by this much in x and y.
_PQ, _HLG = 16, 18
_GAMMAS = {5: 2.8, 8: 1.0, 17: 2.6}  # The other curves are shown as sRGB's, as browsers do.
_SRGB_GAMMA = 2.2
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)

_WHITE_NITS = 203  # Paper white in HDR, by ITU-R BT.2408.
_PQ_NITS, _HLG_NITS = 10_000, 1000
_HLG_GAMMA = 1.2
_BT2020_LUMINANCE = np.array([0.2627, 0.6780, 0.0593], np.float32)
# HDR is shown as it is up to this share of paper white. All that is brighter shares the rest.
_KNEE = 0.5

_LEVELS = np.linspace(0, 1, 256, dtype=np.float32)
_ROWS_AT_ONCE = 256


class Space(NamedTuple):
    """Primaries, and a tone curve: a plain `gamma` if there is one, else that of `transfer`."""

    primaries: tuple[float, ...] = _SRGB
    transfer: int = 0
    gamma: float | None = None
    is_narrow: bool = False  # Black is 16 and white is 235.

    @property
    def is_hdr(self) -> bool:
        return self.transfer in (_PQ, _HLG)

    @property
    def is_srgb(self) -> bool:
        same = all(abs(a - b) < _SAME_PRIMARIES for a, b in zip(self.primaries, _SRGB, strict=True))
        is_plain = not (self.is_hdr or self.is_narrow)
        return same and is_plain and round(self.gamma or _SRGB_GAMMA, 1) == _SRGB_GAMMA


def named(primaries: int, transfer: int) -> Space:
    """The space with these numbers. What is unknown or unspecified is as in sRGB."""
    hdr_transfer = transfer if transfer in (_PQ, _HLG) else 0
    return Space(_PRIMARIES.get(primaries, _SRGB), hdr_transfer, _GAMMAS.get(transfer))


def to_srgb(image: Image.Image, space: Space) -> Image.Image:
    """Convert an "RGB" image. The result for a pixel does not depend on the others."""
    pixels = np.array(image)
    linear = _linear(space)
    matrix = np.linalg.solve(_to_cones(_SRGB), _to_cones(space.primaries))
    matrix = matrix.round(4).astype(np.float32)
    shown = _linear(Space())
    steps = (shown[1:] + shown[:-1]) / 2
    for start in range(0, len(pixels), _ROWS_AT_ONCE):
        rows = pixels[start : start + _ROWS_AT_ONCE]
        light = linear[rows]
        if space.transfer == _HLG:  # It codes the light of the scene, not that of the screen.
            gain = (light @ _BT2020_LUMINANCE) ** (_HLG_GAMMA - 1) * (_HLG_NITS / _WHITE_NITS)
            light *= gain[..., None]
        light = light @ matrix.T
        rows[:] = np.searchsorted(steps, _tone_mapped(light) if space.is_hdr else light)
    return Image.fromarray(pixels)


def _linear(space: Space) -> Floats:
    """The light that each of the 256 levels stands for. The HDR curves are ITU-R BT.2100's."""
    levels = ((_LEVELS * 255 - 16) / 219).clip(0, 1) if space.is_narrow else _LEVELS
    if space.gamma:
        light = levels**space.gamma
    elif space.transfer == _PQ:
        root = levels ** (1 / 78.84375)
        ratio = (root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)
        light = ratio ** (1 / 0.1593017578125) * (_PQ_NITS / _WHITE_NITS)
    elif space.transfer == _HLG:
        bright = (np.exp((levels - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = np.where(levels <= 0.5, levels**2 / 3, bright)
    else:
        light = np.where(levels < 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    return np.asarray(light, np.float32)


def _to_cones(primaries: tuple[float, ...]) -> NDArray[np.float64]:
    """From linear RGB to the eye's responses, relative to those for the space's own white."""
    x, y = np.reshape(primaries, (4, 2)).T
    cones = _BRADFORD @ np.array([x, y, 1 - x - y])
    colours, white = cones[:, :3], cones[:, 3]
    return np.asarray(colours * np.linalg.solve(colours, white) / white[:, None], np.float64)


def _tone_mapped(light: Floats) -> Floats:
    """Reinhard's curve above the knee, on the strongest channel, so that hues are kept."""
    peak = light.max(axis=-1, keepdims=True).clip(_KNEE)
    excess = (peak - _KNEE) / (1 - _KNEE)
    return np.asarray(light * ((_KNEE + (1 - _KNEE) * excess / (1 + excess)) / peak), np.float32)
