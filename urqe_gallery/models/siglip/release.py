"""Which model this is, where it is installed, and its dimensions."""

import os
from pathlib import Path

from urqe_gallery.errors import SemanticModelError
from urqe_gallery.models.installer import PinnedFile, model_folder

REPOSITORY = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
# Stored with every embedding. Change it whenever the same picture or text would get other numbers.
MODEL_ID = f"{REPOSITORY}@{REVISION[:8]}"

TOKENIZER = PinnedFile(
    "tokenizer.model", 4_241_003, "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2"
)
CHECKPOINT = PinnedFile(
    "model.safetensors",
    1_500_800_904,
    "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
)
FOLDER_NAME = f"siglip2-{REVISION[:8]}"
WEIGHTS_NAME = "weights-float16.safetensors"
# The CRC-32 of each tower's float16 tensors, in order of name. A file's own hash would depend on
# its layout, which was another in release 1.0.
TOWER_CHECKSUMS = {"vision_model": 0xE2F737AF, "text_model": 0x5D1AF8C5}

LAYERS = 12
EMBEDDING_SIZE = WIDTH = 768
HEADS = 12
NORM_EPSILON = 1e-6
SIDE = 224
PATCH = 16
TOKENS = 64
GRID = 7
"""Regions across a picture, and down it. Each is two patches by two."""


def installed_folder() -> Path:
    if not os.path.isdir(model_folder() / FOLDER_NAME):
        raise SemanticModelError(
            "The semantic model is not installed. Run `urqe-gallery model install`."
        )
    return model_folder() / FOLDER_NAME
