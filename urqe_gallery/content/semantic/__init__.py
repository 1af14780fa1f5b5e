"""The optional semantic model, SigLIP 2: pictures and phrases as vectors in one space.

Importing this package is cheap. OpenVINO and SentencePiece load when an encoder is made.
"""

from urqe_gallery.content.semantic.encoders import PictureEncoder, TextEncoder
from urqe_gallery.content.semantic.installer import install, remove
from urqe_gallery.content.semantic.location import is_installed, model_folder
from urqe_gallery.content.semantic.release import (
    DOWNLOAD_BYTES,
    INSTALLED_BYTES,
    MEANING_SIZE,
    MODEL_ID,
)
from urqe_gallery.content.semantic.starter_words import vocabulary

__all__ = [
    "DOWNLOAD_BYTES",
    "INSTALLED_BYTES",
    "MEANING_SIZE",
    "MODEL_ID",
    "PictureEncoder",
    "TextEncoder",
    "install",
    "is_installed",
    "model_folder",
    "remove",
    "vocabulary",
]
