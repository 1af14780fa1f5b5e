"""The window. Importing this package is cheap: Qt loads when `run` is called."""

from pathlib import Path


def run(library: Path | None, folder: Path | None) -> int:
    """Show a library, adding `folder` to it if given, and return the exit status."""
    from urqe_gallery.gui.system.requirements import require_desktop

    require_desktop()

    from urqe_gallery.gui.launch import launch

    return launch(library, folder)
