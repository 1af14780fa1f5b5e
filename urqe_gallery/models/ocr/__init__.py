"""The optional reader of printed text: RapidOCR's models, which come inside its package.

Importing this package is cheap. Only a worker imports `pages`, and with it OpenCV.
"""

import os
from importlib.util import find_spec

MODEL_ID = "PP-OCRv6-small"
MISSING = (
    "The reader of printed text is not installed. "
    "Start URQE Gallery with run.py, or run `pip install '.[ocr]'` in its folder."
)


def is_installed() -> bool:
    """`URQE_GALLERY_OCR=0` makes it count as missing."""
    return os.environ.get("URQE_GALLERY_OCR") != "0" and find_spec("rapidocr") is not None
