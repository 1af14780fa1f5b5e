"""One long job: what it is doing, how far it is, and the buttons to pause and stop it."""

from PySide6.QtWidgets import QProgressBar, QWidget

from urqe_gallery.gui.look.glyphs import icon
from urqe_gallery.gui.look.wording import progress_of
from urqe_gallery.gui.widgets.basics import ElidedLabel, button, row, styled
from urqe_gallery.gui.work.jobs import Job

_STEPS = 1_000
_BAR_WIDTH = 110


class JobBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.job: Job | None = None
        self.label = ElidedLabel(kind="muted")
        self._bar = styled(QProgressBar(textVisible=False), "", "Progress")
        self._bar.setMinimumWidth(_BAR_WIDTH)
        self._pause = button("", self._toggle_pause, "icon", "pause", "Pause")
        stop = button("", self._stop, "icon", "close", "Stop")
        self.setLayout(row(self.label, (self._bar, 1), row(self._pause, stop, spacing=0)))
        self.hide()

    def refresh(self) -> None:
        job = self.job
        self.setVisible(job is not None)
        if job is None:
            return
        self.label.setText("Stopping…" if job.is_cancelled else progress_of(job))
        self._bar.setRange(0, 0 if job.share is None and not job.is_paused else _STEPS)
        self._bar.setValue(round((job.share or 0) * _STEPS))
        self._pause.setVisible(job.can_pause)
        verb = "Resume" if job.is_paused else "Pause"
        if verb != self._pause.accessibleName():
            self._pause.set_title("", verb)
            self._pause.setIcon(icon("play" if job.is_paused else "pause"))

    def _toggle_pause(self) -> None:
        if self.job:
            self.job.set_paused(not self.job.is_paused)
            self.refresh()

    def _stop(self) -> None:
        if self.job:
            self.job.cancel()
            self.refresh()
