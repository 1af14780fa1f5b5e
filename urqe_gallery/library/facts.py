"""What a picture's files say of it together."""

from collections.abc import Sequence

import msgspec

from urqe_gallery.media.facts import Facts, merged

SIDEWAYS = range(5, 9)
"""The turns that swap width and height."""


class FileFacts(msgspec.Struct, omit_defaults=True):
    """One file's part of `media.metadata.Metadata`."""

    own: Facts = Facts()
    corrections: Facts = Facts()
    inferred: Facts = Facts()
    turn: int = 1


read_facts = msgspec.json.Decoder(FileFacts).decode


def combined(files: Sequence[FileFacts]) -> tuple[Facts, int]:
    """The facts and the turn of a picture. Any file's sidecar wins over every file's metadata."""
    layers = [each.corrections for each in files] + [each.own for each in files]
    # A camera writes no stars as 0, which must not hide those of the other half of a pair.
    stars = next((each.own.rating for each in files if each.own.rating), None)
    layers.insert(len(files), Facts(rating=stars))
    turn = next((each.turn for each in files if each.turn != 1), 1)
    return merged(*layers, *(each.inferred for each in files)), turn
