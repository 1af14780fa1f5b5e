"""Installing and removing the semantic model: the only time the network is used."""

from pathlib import Path

from urqe_gallery.api import siglip
from urqe_gallery.errors import CancelledError, GalleryError
from urqe_gallery.gui.context import Context
from urqe_gallery.gui.dialogs.files import choose_folder
from urqe_gallery.gui.dialogs.sheet import Sheet, confirm
from urqe_gallery.gui.look.wording import size_in_bytes
from urqe_gallery.gui.panels.job_bar import JobBar
from urqe_gallery.gui.widgets.basics import label
from urqe_gallery.gui.work.job import Job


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
        self._job: Job | None = None
        self._bar = JobBar()
        self.problem = label(problem, "problem", wrap=True)
        self.problem.setVisible(bool(problem))
        self.body.addWidget(self.problem)
        self.body.addWidget(self._bar)
        download = "Try again" if problem else f"Download {size_in_bytes(siglip.DOWNLOAD_BYTES)}"
        self._starters = [
            self.add_action(download, self._install, closes=False),
            self.add_action("Install from a folder…", self._choose_source, "", closes=False),
        ]
        self._close = self.add_close("Not now")
        context.space.jobs.ticked.connect(self._follow)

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

        self._job = space.jobs.start(
            "Installing the model",
            space.lanes.download,
            lambda progress: siglip.install(source, progress),
            installed,
            failed,
        )
        self.problem.hide()
        for starter in self._starters:
            starter.hide()
        self._close.setText("Continue in the background")
        self._close.setAccessibleName(self._close.text())
        self._follow()
        self.fit()

    def _follow(self) -> None:
        self._bar.follow(self._job)


def _offer_removal(context: Context) -> None:
    def remove() -> None:
        context.indexer.scan("Removing the model", lambda _: siglip.remove())

    confirm(
        context.window,
        "Search by meaning is installed",
        f"Removing the model frees {size_in_bytes(siglip.INSTALLED_BYTES)}. Typed phrases then "
        "match only keywords, names and past searches, in all your libraries.",
        "Remove the model",
        remove,
    )
