"""Fetching a pinned file, resuming where an earlier attempt stopped. The only use of a network."""

import os
import urllib.request
from collections.abc import Iterator
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError

from urqe_gallery.errors import SemanticModelError
from urqe_gallery.models.siglip.release import REPOSITORY, REVISION, PinnedFile
from urqe_gallery.progress import Progress

_HUB = "https://huggingface.co"
_CHUNK_BYTES = 1024**2
# A mirror may fetch the whole file before it answers, so the hub's own variable can raise this.
_TIMEOUT_SECONDS = 30


def download(file: PinnedFile, target: Path, stage: str, progress: Progress) -> None:
    """Complete `target`. What has arrived stays there when this fails or is cancelled."""
    with target.open("ab") as stream:
        done = stream.tell()
        if done >= file.size:
            return
        progress(stage, done, file.size)
        for offset, chunk in _chunks(file, done):
            if offset != done:
                stream.truncate(offset)
            done = offset + stream.write(chunk)
            progress(stage, done, file.size)


def _chunks(file: PinnedFile, offset: int) -> Iterator[tuple[int, bytes]]:
    """Pieces of the file with their offsets. A server that cannot resume starts again at 0."""
    hub = (os.environ.get("HF_ENDPOINT") or _HUB).rstrip("/")
    address = f"{hub}/{REPOSITORY}/resolve/{REVISION}/{file.name}"
    headers = {"Range": f"bytes={offset}-"} if offset else {}
    try:
        request = urllib.request.Request(address, headers=headers)
        with urllib.request.urlopen(request, timeout=_timeout()) as response:
            if response.status != HTTPStatus.PARTIAL_CONTENT:
                offset = 0
            while offset < file.size:
                chunk = response.read(min(_CHUNK_BYTES, file.size - offset))
                if not chunk:
                    raise ConnectionError("the connection closed early")
                yield offset, chunk
                offset += len(chunk)
    except HTTPError as error:
        error.close()
        raise _failed(hub, f"it answered {error.code}") from error
    except (OSError, HTTPException, ValueError) as error:
        raise _failed(hub, str(getattr(error, "reason", error))) from error


def _timeout() -> int:
    chosen = os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT", "")
    return max(int(chosen), _TIMEOUT_SECONDS) if chosen.isdecimal() else _TIMEOUT_SECONDS


def _failed(hub: str, reason: str) -> SemanticModelError:
    return SemanticModelError(
        f"Could not download the semantic model from {hub}: {' '.join(reason.split())}. "
        "Check the connection and try again to resume, or install from a folder with --from."
    )
