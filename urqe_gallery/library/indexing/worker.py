"""The worker process: reads the files it is told to, and answers with thumbnails and vectors.

Run as `reader look LIBRARY` for the first pass, or `reader meaning LIBRARY THREADS` for the second.
"""

import base64
import dataclasses
import errno
import io
import json
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PIL import Image

from urqe_gallery.errors import GalleryError, UnreadablePictureError
from urqe_gallery.library.fingerprint import fingerprint_of
from urqe_gallery.library.indexing.pool import Message
from urqe_gallery.library.storage.database import Database
from urqe_gallery.library.storage.derived import DERIVED_NAME, pack
from urqe_gallery.media.formats import EMBEDDING_EDGE, THUMBNAIL_EDGE
from urqe_gallery.media.metadata import read_metadata
from urqe_gallery.media.pixels import read_picture, thumbnail_bytes
from urqe_gallery.models import siglip
from urqe_gallery.signals.look import look_vectors

# Workers give way to the window, but not so far that any busy program starves them.
_NICENESS = {"look": 2, "meaning": 10}
# A change of permissions changes a file's stamp. On Windows "denied" may only mean "in use".
_DENIED = () if sys.platform == "win32" else (errno.EACCES, errno.EPERM)
# Decoding a HEIC file costs fifty times as much as reading its preview, so that is used.
_HEIF_SUFFIXES = (".heic", ".heif", ".hif")


def look(derived: Database, request: Message) -> Message:
    """Fingerprint and metadata; thumbnail and colour too, unless the content is known."""
    path = Path(request["path"])
    before = path.stat()
    fingerprint = fingerprint_of(path)
    answer: Message = {"fingerprint": fingerprint, "size": before.st_size}
    known = derived.rows(
        "SELECT width, height, warning FROM thumbnails"
        " JOIN colour USING (key) JOIN palette USING (key) WHERE key = ?",
        fingerprint,
    )
    if known:
        width, height, warning = known[0]
    else:
        picture = read_picture(path, THUMBNAIL_EDGE)
        width, height, warning = picture.width, picture.height, picture.warning
        vectors = look_vectors(picture.image)
        answer["jpeg"] = _text(thumbnail_bytes(picture.image))
        answer["vectors"] = {kind: _text(pack(vector)) for kind, vector in vectors.items()}
    metadata = read_metadata(path, [Path(sidecar) for sidecar in request["sidecars"]])
    after = path.stat()
    if (after.st_size, after.st_mtime_ns) != (before.st_size, before.st_mtime_ns):
        raise UnreadablePictureError("The file changed while it was being read")
    facts = {"width": width, "height": height, "warning": warning, "modified": before.st_mtime}
    return {**answer, **facts, "metadata": dataclasses.asdict(metadata)}


def meaning(derived: Database, encoder: siglip.PictureEncoder, request: Message) -> Message:
    """The semantic vectors: from the original if it is there unchanged, else from the thumbnail."""
    image = None
    if request["online"]:
        with suppress(UnreadablePictureError):
            path = Path(request["path"])
            edge = THUMBNAIL_EDGE if path.suffix.lower() in _HEIF_SUFFIXES else EMBEDDING_EDGE
            original = read_picture(path, edge).image
            image = original if fingerprint_of(path) == request["fingerprint"] else None
    if image is None:
        jpeg = derived.value("SELECT jpeg FROM thumbnails WHERE key = ?", request["fingerprint"])
        if jpeg is None:
            return {"vectors": {}}
        image = Image.open(io.BytesIO(jpeg)).convert("RGB")
    return {"vectors": {"meaning": _text(pack(encoder.encode(image)))}}


def _text(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _answer(task: Callable[[Message], Message], request: Message) -> Message:
    try:
        return task(request)
    except UnreadablePictureError as error:
        return _problem(str(error), error.__cause__)
    except OSError as error:
        return _problem(f"The file cannot be read: {error.strerror}", error)
    except GalleryError as error:
        return {"failure": str(error)}


def _problem(reason: str, cause: BaseException | None) -> Message:
    """A file that failed through no fault of its own, as when its drive is pulled, loses its stamp.

    The next scan then tries it again.
    """
    is_passing = isinstance(cause, OSError) and cause.errno not in (None, errno.EINVAL, *_DENIED)
    return {"problem": reason, "stamp": None} if is_passing else {"problem": reason}


def main(task_name: str, library: str, threads: str = "1") -> None:
    # Answers go to a private copy of standard output, where no decoder's chatter can reach.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(_NICENESS[task_name])
    derived = Database(Path(library, DERIVED_NAME))
    try:
        task = (
            partial(look, derived)
            if task_name == "look"
            else partial(meaning, derived, siglip.PictureEncoder(int(threads)))
        )
    except GalleryError as error:
        print(json.dumps({"problem": str(error)}), file=answers, flush=True)
        return
    print("{}", file=answers, flush=True)
    for line in sys.stdin:
        print(json.dumps(_answer(task, json.loads(line))), file=answers, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
