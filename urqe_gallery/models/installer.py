"""Installing and removing the semantic model."""

import hashlib
import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path

from urqe_gallery.errors import SemanticModelError
from urqe_gallery.models.location import (
    TOKENIZER_NAME,
    WEIGHTS_NAME,
    is_installed,
    model_folder,
    release_folder,
)
from urqe_gallery.models.siglip import release
from urqe_gallery.models.siglip.starter_words import store_vectors
from urqe_gallery.models.siglip.weights import Weights
from urqe_gallery.progress import Progress, silent

_CHUNK_BYTES = 8 * 1024**2


def install(source: Path | None = None, progress: Progress = silent) -> None:
    """Download the model, or take its files from the folder `source`. Does nothing if installed.

    After a failure or a cancellation the model is not installed, and the next call resumes.
    """
    if is_installed():
        return
    if source is not None:
        _check_source(source)
    work = _work_folder()
    try:
        work.mkdir(parents=True, exist_ok=True)
        for abandoned in work.glob("staged-*"):
            shutil.rmtree(abandoned)
        _check_room(work, downloading=source is None)
        for file, what in ((release.TOKENIZER, "the tokenizer"), (release.WEIGHTS, "the model")):
            if source is None:
                _fetch(file, work / file.name, what, progress)
            elif not _matches(file, source / file.name, what, progress):
                raise SemanticModelError(
                    f"{source / file.name} has the wrong checksum. {_where_to_get(file)}"
                )
        _prepare(source or work, work / f"staged-{uuid.uuid4().hex}", progress)
    except OSError as error:
        raise SemanticModelError(
            f"Could not install the semantic model in {model_folder()}: {error.strerror or error}. "
            "Check that the folder is writable and has room, and try again."
        ) from error
    shutil.rmtree(work, ignore_errors=True)


def remove() -> None:
    """Delete the model and any unfinished download, and nothing else in the model folder."""
    try:
        for folder in (release_folder(), _work_folder()):
            with suppress(FileNotFoundError):
                shutil.rmtree(folder)
    except OSError as error:
        raise SemanticModelError(
            f"Could not remove the semantic model from {model_folder()}: "
            f"{error.strerror or error}. Check that the folder is writable."
        ) from error


def _work_folder() -> Path:
    return release_folder().with_suffix(".partial")


def _check_source(source: Path) -> None:
    for file in (release.TOKENIZER, release.WEIGHTS):
        if not os.path.isfile(source / file.name):
            raise SemanticModelError(f"There is no {file.name} in {source}. {_where_to_get(file)}")
        if not os.access(source / file.name, os.R_OK):
            raise SemanticModelError(f"Could not read {source / file.name}. Check its permissions.")


def _where_to_get(file: release.PinnedFile) -> str:
    return f"Get {file.name} from {release.REPOSITORY}, revision {release.REVISION[:8]}."


def _check_room(work: Path, downloading: bool) -> None:
    needed = release.INSTALLED_BYTES
    if downloading:
        needed += release.DOWNLOAD_BYTES - sum(path.stat().st_size for path in work.iterdir())
    free = shutil.disk_usage(work).free
    if free < needed:
        raise SemanticModelError(
            f"Installing the semantic model needs {needed / 1e9:.1f} GB in {model_folder()}, "
            f"and {free / 1e9:.1f} GB is free. "
            "Make room, or set URQE_GALLERY_MODELS to a folder on another disk."
        )


def _fetch(file: release.PinnedFile, target: Path, what: str, progress: Progress) -> None:
    from urqe_gallery.models.download import download

    download(file, target, f"Downloading {what}", progress)
    if not _matches(file, target, what, progress):
        target.unlink()
        raise SemanticModelError(
            f"The downloaded {file.name} had the wrong checksum and was deleted. Try again."
        )


def _matches(file: release.PinnedFile, path: Path, what: str, progress: Progress) -> bool:
    if path.stat().st_size != file.size:
        return False
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            digest.update(chunk)
            progress(f"Checking {what}", stream.tell(), file.size)
    return digest.hexdigest() == file.sha256


def _prepare(source: Path, staged: Path, progress: Progress) -> None:
    """Build the installed form in `staged`, and move it into place once it is on disk."""
    try:
        staged.mkdir()
        shutil.copyfile(source / release.TOKENIZER.name, staged / TOKENIZER_NAME)
        weights = Weights(source / release.WEIGHTS.name)
        weights.save_halved(staged / WEIGHTS_NAME, "Preparing the model", progress)
        store_vectors(staged, progress)
        for path in staged.iterdir():
            with path.open("r+b") as stream:
                os.fsync(stream.fileno())
        # The remains of a model that lost a file would block the rename.
        shutil.rmtree(release_folder(), ignore_errors=True)
        staged.rename(release_folder())
    finally:
        shutil.rmtree(staged, ignore_errors=True)
