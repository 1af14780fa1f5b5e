"""Running one of our own modules in a process of its own."""

import os
import subprocess
import sys
from contextlib import suppress

from urqe_gallery.errors import GalleryError

Process = subprocess.Popen[bytes]


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    else:  # noqa: RET505
        return os.cpu_count() or 1


def start(module: str, *arguments: str) -> Process:
    """The process sees the same packages as this one, and talks through its standard streams."""
    environment = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "OPENBLAS_NUM_THREADS": "1",
    }
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", module, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
            creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        )
    except OSError as error:
        raise GalleryError(
            f"A worker process could not start: {error.strerror}. Close some programs."
        ) from error


def end(process: Process) -> None:
    """Stop a process and close its pipes."""
    with suppress(OSError), process:
        process.kill()
