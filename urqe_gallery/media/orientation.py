"""Arithmetic on the eight orientation codes of EXIF."""

CODES = range(1, 9)

# Each code as a mirroring from left to right, followed by quarter turns clockwise.
_STEPS = {1: (0, 0), 6: (0, 1), 3: (0, 2), 8: (0, 3), 2: (1, 0), 7: (1, 1), 4: (1, 2), 5: (1, 3)}
_CODE_OF = {steps: code for code, steps in _STEPS.items()}


def combined(first: int, second: int) -> int:
    """The code that does what one code and then another do."""
    (mirror, turns), (next_mirror, next_turns) = _STEPS[first], _STEPS[second]
    return _CODE_OF[mirror ^ next_mirror, (next_turns + (-turns if next_mirror else turns)) % 4]


def inverse(code: int) -> int:
    """The code that undoes another."""
    return {6: 8, 8: 6}.get(code, code)
