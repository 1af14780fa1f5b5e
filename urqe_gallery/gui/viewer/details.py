"""Beside the picture: what is known of it, its keywords, why it was suggested, and its text."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from urqe_gallery.api import Details
from urqe_gallery.gui.commands.pictures import copy_text
from urqe_gallery.gui.context import Context
from urqe_gallery.gui.look.wording import name_of, size_in_bytes, tip
from urqe_gallery.gui.widgets.basics import (
    ElidedLabel,
    button,
    column,
    framed,
    label,
    refill,
    row,
    scrolling,
)
from urqe_gallery.gui.widgets.keyword_editor import KeywordEditor
from urqe_gallery.gui.widgets.reasons import Reasons
from urqe_gallery.paths import printable

_WIDTH = 290
_LISTED_COPIES = 3
# Laying out more characters would hold the window up. Copying takes them all.
_SHOWN_TEXT = 3_000
_TIME_FORMATS = {"year": "%Y", "month": "%B %Y", "day": "%d %B %Y", None: "%d %B %Y, %H:%M"}


class DetailsPanel(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._search = context.search
        self.keywords = KeywordEditor(context.space)
        self.reasons = Reasons(context.space, context.search)
        self._facts = column(spacing=4)
        self._why = _section("Why this?", self.reasons)
        self._path = Path()
        self.text = label(wrap=True)
        self.text.setMinimumWidth(1)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        copy = button("Copy text", lambda: copy_text(context, [self._path]), "link")
        heading = row(label("Printed text", "section"), None, copy)
        self._printed = framed(column(heading, self.text))
        sections = (
            _section("Details", framed(self._facts)),
            _section("Keywords", self.keywords),
            self._why,
            self._printed,
        )
        content = column(*sections, None, spacing=20, margins=(16, 16, 16, 16))
        self.setLayout(column(scrolling(content)))
        self.setFixedWidth(_WIDTH)

    def show_picture(self, path: Path, details: Details | None, text: str, is_result: bool) -> None:
        """`details` is None for an example from outside the library."""
        self._path = path
        self.text.setText(text if len(text) <= _SHOWN_TEXT else f"{text[:_SHOWN_TEXT]}…")
        self._printed.setVisible(bool(text))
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
