"""Where the keyboard is, and keeping the Tab key's order the same as the order on screen."""

from collections.abc import Sequence
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget


def holds_focus(widget: QWidget) -> bool:
    """Whether it or a child has its window's focus, even while another window is in front."""
    focused = widget.window().focusWidget()
    return focused is not None and widget.isAncestorOf(focused)


def tab_after(anchor: QWidget, widgets: Sequence[QWidget]) -> None:
    """Put new widgets where `anchor` is. Qt would put them last in the window."""
    if anchor.isWindow():
        return
    stops = [
        each
        for widget in widgets
        for each in (widget, *widget.findChildren(QWidget))
        if each.focusPolicy() & Qt.FocusPolicy.TabFocus
    ]
    policy = anchor.focusPolicy()
    # Qt orders only widgets that can take the focus.
    anchor.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
    for first, second in pairwise([anchor, *stops]):
        QWidget.setTabOrder(first, second)
    anchor.setFocusPolicy(policy)
