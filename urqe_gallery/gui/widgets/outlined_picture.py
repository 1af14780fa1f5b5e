"""A picture with the places that matched, for "why this?"."""

from pathlib import Path

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from urqe_gallery.errors import GalleryError
from urqe_gallery.gui.look.colours import colour
from urqe_gallery.gui.look.outlines import Outlines, draw_outlines
from urqe_gallery.gui.state.workspace import Workspace
from urqe_gallery.gui.work.images import decode, to_qt

_HEIGHT = 320
_EDGE = 480


class OutlinedPicture(QWidget):
    """Hidden until it has something to outline."""

    def __init__(self, space: Workspace, path: Path) -> None:
        super().__init__()
        self._space, self._path = space, path
        self._image = QImage()
        self.outlines: Outlines = ()
        self.setAccessibleName("Where it matched")
        self.setFixedHeight(_HEIGHT)
        self.hide()

    def outline(self, outlines: Outlines) -> None:
        gallery, path = self._space.gallery, self._path
        edge = round(_EDGE * self.devicePixelRatioF())

        def read() -> QImage:
            try:
                return to_qt(gallery.picture(path, edge))
            except GalleryError:
                return decode(gallery.thumbnail_jpeg(path))

        self.outlines = outlines
        self.setVisible(bool(outlines))
        if outlines:
            self._space.lanes.viewer.submit(read, self._show, owner=self)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("backdrop"))
            if self._image.isNull():
                return
            area = QRectF()
            size = QSizeF(self._image.size())
            area.setSize(size.scaled(QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio))
            area.moveCenter(QRectF(self.rect()).center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(area, self._image)
            draw_outlines(painter, area, self.outlines)

    def _show(self, image: QImage) -> None:
        self._image = image
        self.update()
