"""The optional semantic model, SigLIP 2: pictures and phrases as embeddings in one space.

Importing this package is cheap. OpenVINO and SentencePiece load when an encoder is made.
"""

import shutil
from pathlib import Path

from urqe_gallery.errors import DamagedModelError
from urqe_gallery.models.installer import PinnedModel
from urqe_gallery.models.installer import model_folder as model_folder
from urqe_gallery.models.siglip import encoders, release, starter_words, weights
from urqe_gallery.models.siglip.encoders import PictureEncoder as PictureEncoder
from urqe_gallery.models.siglip.encoders import TextEncoder as TextEncoder
from urqe_gallery.models.siglip.release import EMBEDDING_SIZE as EMBEDDING_SIZE
from urqe_gallery.models.siglip.release import MODEL_ID as MODEL_ID
from urqe_gallery.models.siglip.starter_words import vocabulary as vocabulary
from urqe_gallery.progress import Progress

DOWNLOAD_BYTES = release.TOKENIZER.size + release.CHECKPOINT.size
# The weights are kept as float16, beside the compiled graphs and the starter words' embeddings.
INSTALLED_BYTES = release.TOKENIZER.size + release.CHECKPOINT.size // 2 + 213_000_000


def _prepare(source: Path, target: Path, progress: Progress) -> None:
    tokenizer = shutil.copyfile(source / release.TOKENIZER.name, target / release.TOKENIZER.name)
    checkpoint = weights.Weights(source / release.CHECKPOINT.name)
    checkpoint.save_float16(target / release.WEIGHTS_NAME, progress)
    # safetensors writes a file that only its owner can read, and users may share the folder.
    shutil.copymode(tokenizer, target / release.WEIGHTS_NAME)
    starter_words.store_embeddings(target, progress)
    encoders.PictureEncoder(folder=target)  # Leaves its compiled graph.


MODEL = PinnedModel(
    release.REPOSITORY,
    release.REVISION,
    files=(release.TOKENIZER, release.CHECKPOINT),
    folder_name=release.FOLDER_NAME,
    prepare=_prepare,
    prepared_files=(release.TOKENIZER.name, release.WEIGHTS_NAME),
    prepared_bytes=INSTALLED_BYTES,
)
install, remove, is_installed = MODEL.install, MODEL.remove, MODEL.is_installed


def find_damage() -> DamagedModelError | None:
    """Verify all of an installed model. An encoder verifies only the part that it loads."""
    try:
        if is_installed():
            encoders.verified_tokenizer(release.installed_folder())
            for tower in release.TOWER_CHECKSUMS:
                encoders.verified_weights(release.installed_folder(), tower)
    except DamagedModelError as error:
        MODEL.condemn()
        return error
    return None
