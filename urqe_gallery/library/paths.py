"""Paths as the library stores them: absolute, and in bytes, so that any name survives."""

import os
from collections.abc import Iterable
from pathlib import Path

AnyPath = str | os.PathLike[str]
SEPARATOR = os.fsencode(os.sep)

UNDER = "path > ? AND path < ?"
"""In SQL, with the two parameters of `bounds(folder)`: the rows below that folder."""


def absolute(path: AnyPath) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))


def resolved(path: AnyPath) -> Path:
    """The absolute path without links, whether or not it exists."""
    return Path(os.path.realpath(os.path.expanduser(path)))


def to_path(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))


def as_prefix(folder: Path | bytes) -> bytes:
    return os.fsencode(folder).rstrip(SEPARATOR) + SEPARATOR


def bounds(folder: Path | bytes) -> tuple[bytes, bytes]:
    prefix = as_prefix(folder)
    return prefix, prefix[:-1] + bytes([SEPARATOR[0] + 1])


def printable(path: AnyPath) -> str:
    """A path for showing, with bytes that are not text replaced."""
    return os.fsencode(path).decode(errors="replace")


def as_list(paths: AnyPath | Iterable[AnyPath]) -> list[AnyPath]:
    """Take one path where several are expected, rather than its characters."""
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)
