"""Beside the picture: what is known of it, its keywords, and why it was suggested."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from urqe_gallery.api import Details
from urqe_gallery.gui.context import Context
from urqe_gallery.gui.look.wording import name_of, size_in_bytes, tip
from urqe_gallery.gui.widgets.basics import ElidedLabel, column, framed, label, refill, scrolling
from urqe_gallery.gui.widgets.keyword_editor import KeywordEditor
from urqe_gallery.gui.widgets.reasons import Reasons
from urqe_gallery.paths import printable

_WIDTH = 290
_LISTED_COPIES = 3
_TIME_FORMATS = {"year": "%Y", "month": "%B %Y", "day": "%d %B %Y", None: "%d %B %Y, %H:%M"}


class DetailsPanel(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._search = context.search
        self.keywords = KeywordEditor(context.space)
        self.reasons = Reasons(context.space, context.search)
        self._facts = column(spacing=4)
        self._why = _section("Why this?", self.reasons)
        sections = (
            _section("Details", framed(self._facts)),
            _section("Keywords", self.keywords),
            self._why,
        )
        content = column(*sections, None, spacing=20, margins=(16, 16, 16, 16))
        self.setLayout(column(scrolling(content)))
        self.setFixedWidth(_WIDTH)

    def show_picture(self, path: Path, details: Details | None, is_result: bool) -> None:
        """`details` is None for an example from outside the library."""
        self.keywords.setEnabled(details is not None)
        self.keywords.set_paths([path] if details else [])
        self._why.setVisible(is_result and details is not None and self._search.query.has_evidence)
        if details and is_result:
            self.reasons.explain(path)
        facts = _facts(details) if details else [label("An example from outside the library")]
        refill(self._facts, facts)


def _section(title: str, content: QWidget) -> QWidget:
    return framed(column(label(title, "section"), content))


def _facts(details: Details) -> list[QWidget]:
    lines = [
        details.facts.title if details.facts.title != details.caption else "",
        details.caption,
        "Rejected" if details.rating < 0 else "",
        "★" * details.rating + "☆" * (5 - details.rating) if details.rating > 0 else "",
        f"{details.taken:{_TIME_FORMATS[details.facts.precision]}}" if details.taken else "",
        details.camera,
        f"{details.width:,} × {details.height:,} · {size_in_bytes(details.size)}",
    ]
    facts: list[QWidget] = []
    for line in filter(None, lines):
        fact = label(line, wrap=True)
        fact.setMinimumWidth(1)
        fact.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        facts.append(fact)
    places = {details.path: f"In {name_of(details.path.parent)}"}
    for other in details.other_paths[:_LISTED_COPIES]:
        places[other] = f"Also {name_of(other)} in {name_of(other.parent)}"
    for path, text in places.items():
        facts.append(ElidedLabel(text, "muted"))
        facts[-1].setToolTip(tip(printable(path)))
    return facts
