"""Installing and removing the semantic model: the only time the network is used."""

from functools import partial
from pathlib import Path

from urqe_gallery.api import siglip
from urqe_gallery.errors import CancelledError, GalleryError
from urqe_gallery.gui.context import Context
from urqe_gallery.gui.dialogs.files import choose_folder
from urqe_gallery.gui.dialogs.sheet import Sheet
from urqe_gallery.gui.look.wording import size_in_bytes
from urqe_gallery.gui.widgets.job_bar import JobBar


def offer_model(context: Context) -> None:
    if siglip.is_installed():
        _offer_removal(context)
    elif not context.space.lanes.download.is_idle:
        context.space.say("The model is being installed. Its progress is below.")
    else:
        InstallSheet(context).present()


class InstallSheet(Sheet):
    """Closing it leaves the download running, in the status bar."""

    def __init__(self, context: Context, problem: str = "") -> None:
        super().__init__(
            context.window,
            "Search by meaning",
            "With a semantic model you can search for “dog on a beach at dusk”, in any language, "
            "and likes find the same subject, not only the same colours.\n\n"
            f"It is a download of {size_in_bytes(siglip.DOWNLOAD_BYTES)} from huggingface.co, "
            f"and takes {size_in_bytes(siglip.INSTALLED_BYTES)} once installed. It runs on this "
            "computer: your pictures and searches never leave it.",
        )
        self._context = context
        self._bar = JobBar()
        self.body.addWidget(self._bar)
        download = "Try again" if problem else f"Download {size_in_bytes(siglip.DOWNLOAD_BYTES)}"
        self._starters = [
            self.add_action(download, self._install, closes=False),
            self.add_action("Install from a folder…", self._choose_source, "", closes=False),
        ]
        self._close = self.add_close("Not now")
        self.show_problem(problem)
        context.space.jobs.ticked.connect(self._bar.refresh)

    def _choose_source(self) -> None:
        choose_folder(self._context, "Choose the folder with the model’s files", self._install)

    def _install(self, source: Path | None = None) -> None:
        context, space = self._context, self._context.space

        def close_sheet() -> None:
            for sheet in context.window.findChildren(InstallSheet):
                sheet.accept()

        def installed(_: None) -> None:
            close_sheet()
            space.say("Search by meaning is installed. It improves as your pictures are read.")
            context.overview.refresh()
            context.indexer.understand()

        def failed(error: GalleryError) -> None:
            close_sheet()
            if not isinstance(error, CancelledError):
                InstallSheet(context, str(error)).present()

        self._bar.job = space.jobs.start(
            "Installing the model",
            space.lanes.download,
            lambda progress: siglip.install(source, progress),
            installed,
            failed,
        )
        for starter in self._starters:
            starter.hide()
        self._close.set_title("Continue in the background")
        self._bar.refresh()
        self.show_problem("")


def _offer_removal(context: Context) -> None:
    text = (
        f"Removing the model frees {size_in_bytes(siglip.INSTALLED_BYTES)}. Typed phrases then "
        "match only keywords, names and past searches, in all your libraries."
    )
    remove = partial(context.indexer.scan, lambda _: siglip.remove(), title="Removing the model")
    Sheet(context.window, "Search by meaning is installed", text).confirm(
        "Remove the model", remove
    )
