"""The optional semantic model, SigLIP 2: pictures and phrases as vectors in one space.

Importing this package is cheap. OpenVINO and SentencePiece load when an encoder is made.
"""

from urqe_gallery.models.installer import install, remove
from urqe_gallery.models.location import is_installed, model_folder
from urqe_gallery.models.siglip.encoders import PictureEncoder, TextEncoder
from urqe_gallery.models.siglip.release import (
    DOWNLOAD_BYTES,
    EMBEDDING_SIZE,
    INSTALLED_BYTES,
    MODEL_ID,
)
from urqe_gallery.models.siglip.starter_words import vocabulary

__all__ = [
    "DOWNLOAD_BYTES",
    "EMBEDDING_SIZE",
    "INSTALLED_BYTES",
    "MODEL_ID",
    "PictureEncoder",
    "TextEncoder",
    "install",
    "is_installed",
    "model_folder",
    "remove",
    "vocabulary",
]
