"""The web: the pictures and words linked to one, drawn around it."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from urqe_gallery.api import LIKE, Neighbourhood, Node, Query
from urqe_gallery.errors import GalleryError
from urqe_gallery.gui.context import Context
from urqe_gallery.gui.look.colours import colour
from urqe_gallery.gui.look.wording import keyword_title, name_of
from urqe_gallery.gui.pages.page import CanvasPage
from urqe_gallery.gui.widgets.basics import ElidedLabel, button, column, discard, row
from urqe_gallery.gui.widgets.chip import Chip, Deed
from urqe_gallery.gui.widgets.focus import holds_focus, tab_after
from urqe_gallery.gui.widgets.picture_button import PictureButton

# The sides of a picture in the ring and in the centre, as shares of the drawing's shorter side.
_RING_SHARE = 0.15
_CENTRE_SHARE = 0.26
_ASPECT = 1.25
_WIDEST_LINK = 4.0
_WORD_ROOM = 70


class Drawing(QWidget):
    """The first widget sits in the centre, and the others on an ellipse, joined by lines."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.nodes: list[QWidget] = []
        self._edges: list[tuple[int, int, float]] = []

    def draw(self, nodes: list[QWidget], edges: list[tuple[int, int, float]]) -> None:
        former, self.nodes, self._edges = self.nodes, nodes, edges
        for node in nodes:
            node.setParent(self)
            node.show()
        tab_after(self, nodes)
        self._arrange()
        if nodes and any(map(holds_focus, former)):
            nodes[0].setFocus()
        discard(*former)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        strongest = max((strength for _, _, strength in self._edges), default=1.0)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for first, second, strength in reversed(self._edges):
                share = strength / strongest
                ink = colour("muted" if first else "accent")
                ink.setAlphaF((0.05 + 0.1 * share) if first else (0.35 + 0.5 * share))
                painter.setPen(QPen(ink, 1 + share * (1 if first else _WIDEST_LINK - 1)))
                ends = (QRectF(self.nodes[each].geometry()).center() for each in (first, second))
                painter.drawLine(next(ends), next(ends))

    def _arrange(self) -> None:
        side, middle = min(self.width(), self.height()), QRectF(self.rect()).center()
        across = min(middle.x() - max(_WORD_ROOM, side * _RING_SHARE / 2) - 16, 1.6 * middle.y())
        down = middle.y() - side * _RING_SHARE / 2 - 10
        for place, node in enumerate(self.nodes):
            width = round(side * (_RING_SHARE if place else _CENTRE_SHARE))
            if isinstance(node, PictureButton):
                node.set_face(QSize(width, round(width / _ASPECT)).expandedTo(QSize(1, 1)))
            node.adjustSize()
            angle = math.tau * (place - 1) / max(len(self.nodes) - 1, 1)
            on_ring = middle + QPointF(across * math.cos(angle), down * math.sin(angle))
            node.move(((on_ring if place else middle) - QRectF(node.rect()).center()).toPoint())
        self.update()


class NetworkPage(CanvasPage):
    def __init__(
        self, context: Context, leave: Callable[[], object], show_topics: Callable[[], object]
    ) -> None:
        super().__init__()
        self._leave = leave
        self._context = context
        self._trail: list[Path | str] = []
        self._centre: Node | None = None
        self.title = ElidedLabel(kind="title")
        self.drawing = Drawing()
        back = button("", self._go_back, "icon", "back", "Back")
        self._use = button("Search with it", self._search)
        advice = "Thicker lines are stronger links. Click anything to follow it."
        words = column(self.title, ElidedLabel(advice, "muted"), spacing=2)
        topics = button("Topics", show_topics, glyph="themes", hint="List what was taught")
        head = row(back, (words, 1), topics, self._use, margins=(10, 12, 14, 4))
        self.lay_out(self.drawing, head)

    def begin(self, subject: Path | str | None) -> None:
        """Without a subject, take one from the open search, or else from the library."""
        self._trail = []
        self._visit(subject or self._likeliest_subject())

    def _likeliest_subject(self) -> Path | str | None:
        search, overview = self._context.search, self._context.overview
        most_used = max(overview.keywords, key=lambda each: each.count, default=None)
        subjects: list[Path | str | None] = [
            *search.query.keywords,
            *search.liked_in_library,
            *(each.cover for each in overview.searches),
            most_used.name if most_used else None,
        ]
        return next(filter(None, subjects), None)

    def _visit(self, subject: Path | str | None) -> None:
        if subject is None:
            self.title.setText("What it has learned")
            self._show_nothing()
            return
        self._trail.append(subject)
        advice = self._context.gallery.advice
        if isinstance(subject, Path):
            name, work = name_of(subject), partial(advice.around_picture, subject)
        else:
            name, work = f"“{keyword_title(subject)}”", partial(advice.around_word, subject)
        self.title.setText(f"Linked to {name}")
        lane = self._context.space.lanes.advice
        lane.submit(work, self._show, key="network", failed=self._show_nothing)

    def _go_back(self) -> None:
        if len(self._trail) < 2:
            self._leave()
        else:
            self._trail.pop()
            self._visit(self._trail.pop())

    def _show(self, found: Neighbourhood) -> None:
        if len(found.nodes) < 2:
            self._show_nothing()
            return
        self._centre = found.nodes[0]
        self._use.setEnabled(True)
        self.put_in_middle(self.drawing)
        self.drawing.draw([self._widget(node) for node in found.nodes], found.edges)

    def _show_nothing(self, error: GalleryError | None = None) -> None:
        text = "Pictures and words become linked when you tag them, or finish a search with them."
        self.empty.explain("network", "Nothing learned here yet", text)
        self._use.setEnabled(False)
        self.put_in_middle(self.empty)

    def _widget(self, node: Node) -> QWidget:
        def follow() -> None:
            if node is self._centre:
                self._search()
            else:
                self._visit(node.path or node.name)

        if node.path is None:
            deed = Deed(node.name, follow, "clock" if node.is_phrase else "tag")
            chip = Chip(keyword_title(node.name), deed, is_offer=node is not self._centre)
            chip.setFocusProxy(chip.parts[0])
            return chip
        size = QSize(_WORD_ROOM, _WORD_ROOM)
        picture = PictureButton(self._context.space.thumbnails, [node.path], size, node.name)
        picture.clicked.connect(follow)
        return picture

    def _search(self) -> None:
        node, search = self._centre, self._context.search
        if node and node.path:
            search.begin(Query(marks={node.path: LIKE}))
        elif node:
            if node.is_phrase:
                search.begin_from_phrase(node.name)
            else:
                search.begin(Query(keywords={node.name: True}))
