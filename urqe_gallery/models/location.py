"""Where the semantic model lives: once per user, shared by all libraries."""

import os
from pathlib import Path

from platformdirs import user_data_path

from urqe_gallery.errors import SemanticModelError
from urqe_gallery.models.siglip.release import REVISION

WEIGHTS_NAME = "weights-float16.safetensors"
TOKENIZER_NAME = "tokenizer.model"


def model_folder() -> Path:
    """The folder for models, which `URQE_GALLERY_MODELS` overrides. It may not exist yet."""
    chosen = os.environ.get("URQE_GALLERY_MODELS")
    if chosen:
        return Path(chosen).expanduser().absolute()
    return user_data_path("urqe-gallery", appauthor=False) / "models"


def release_folder() -> Path:
    """This revision's own folder. It appears whole, by a rename, or not at all."""
    return model_folder() / f"siglip2-{REVISION[:8]}"


def is_installed() -> bool:
    folder = release_folder()
    return all(os.path.isfile(folder / name) for name in (WEIGHTS_NAME, TOKENIZER_NAME))


def installed_folder() -> Path:
    if not is_installed():
        raise SemanticModelError(
            "The semantic model is not installed. Run `urqe-gallery model install`."
        )
    return release_folder()
