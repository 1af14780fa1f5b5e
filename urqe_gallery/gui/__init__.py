"""The window. Importing this package is cheap: Qt loads when `run` is called."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from urqe_gallery.gui.window import Window


def run(
    library: Path | None, folder: Path | None, on_open: "Callable[[Window], object] | None" = None
) -> int:
    """Show a library, adding `folder` to it if given, and return the exit status.

    `on_open` is given the window, to drive it as a benchmark does.
    """
    from urqe_gallery.gui.system.requirements import require_desktop
    from urqe_gallery.gui.system.tuning import tune_process

    require_desktop()
    tune_process()

    from urqe_gallery.gui.launch import launch

    return launch(library, folder, on_open)
