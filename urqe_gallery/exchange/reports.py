"""What writing files, and reading a sheet, came to."""

from dataclasses import dataclass, field
from pathlib import Path

from urqe_gallery.library.storage.undo import Change


@dataclass
class FileReport:
    """The files that were written, and the pictures that failed, with the reason."""

    written: list[Path] = field(default_factory=list)
    failed: list[tuple[Path, str]] = field(default_factory=list)


@dataclass(frozen=True)
class CsvReport:
    """`change.count` is the number of tags added. `unmatched` holds (line, reason)."""

    change: Change
    unmatched: list[tuple[int, str]]
