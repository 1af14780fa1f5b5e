"""Downloading one file from the Hugging Face Hub. The only use of a network.

`hf_hub_download` deletes its partial file when it is interrupted, so it cannot resume. This calls
the function beneath it, `http_get`, which also uses no token, cache, Xet or metadata request.
"""

import logging
import os
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import httpx2
from huggingface_hub import constants, hf_hub_url
from huggingface_hub.file_download import http_get

from urqe_gallery.errors import SemanticModelError
from urqe_gallery.progress import Progress

constants.HF_HUB_DISABLE_TELEMETRY = True
# Progress and cancellation happen between chunks, and the default 10 MB is long on a slow line.
constants.DOWNLOAD_CHUNK_SIZE = 1024**2
logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
_STAGE = "Downloading the model"
# The built-in ones come from settings: HF_HUB_OFFLINE, or a kind of proxy that is not supported.
_FAILURES = (httpx2.HTTPError, httpx2.InvalidURL, ConnectionError, ImportError, ValueError)


def download(repository: str, revision: str, target: Path, size: int, progress: Progress) -> None:
    """Complete `target`, the file of that name. What has arrived stays there if this stops."""
    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    url = hf_hub_url(repository, target.name, revision=revision, endpoint=hub)
    with target.open("ab") as stream:
        bar = SimpleNamespace(update=lambda _: progress(_STAGE, stream.tell(), size))
        bar.update(0)
        as_tqdm: Any = lambda **_: nullcontext(bar)  # noqa: E731
        try:
            if stream.tell() < size:
                http_get(url, stream, resume_size=stream.tell(), tqdm_class=as_tqdm)
        except _FAILURES as error:
            reason = str(error).strip().partition("\n")[0].rstrip(".")
            raise SemanticModelError(
                f"Could not download {target.name} from {hub}: {reason}. Check the connection "
                "and try again to resume, or install from a folder with --from."
            ) from error
