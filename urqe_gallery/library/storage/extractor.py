"""The side of a signal that looks at pictures. `search/ranking/terms.py` has the other."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Literal

from PIL import Image

from urqe_gallery.library.storage.derived import Part

UNDERSTANDING = "Understanding pictures"


class Extractor(ABC):
    """Made once in each worker process, which finds the class by its module and name."""

    name: ClassVar[str]
    """In lower-case letters. It names a table."""

    version: ClassVar[str]
    """Change it whenever a picture would get other parts. Only this signal is then redone."""

    needs: ClassVar[Literal["thumbnail", "pixels"]] = "thumbnail"
    """A thumbnail's signals are extracted during the scan. Others get a pass of their own."""

    stage: ClassVar[str] = UNDERSTANDING
    """What that pass is called."""

    def __init__(self, threads: int) -> None:  # noqa: B027
        """Load what `extract` needs, to run on so many threads."""

    @staticmethod
    def is_available() -> bool:
        """False while something is not installed. The pictures wait for it."""
        return True

    @abstractmethod
    def extract(self, image: Image.Image) -> Sequence[Part]:
        """The parts of an upright sRGB picture."""
