"""Putting keywords on pictures and taking them off."""

from collections.abc import Sequence
from pathlib import Path

from urqe_gallery.gui.look.wording import keyword_title
from urqe_gallery.gui.state.workspace import Workspace
from urqe_gallery.wording import counted


def tag(space: Workspace, paths: Sequence[Path], keyword: str) -> None:
    title, space.latest_keyword = keyword_title(keyword), keyword
    space.change(
        f"Tag with “{title}”",
        lambda progress: space.gallery.tag(paths, keyword, progress),
        lambda count: (
            f"Tagged {counted(count)} “{title}”" if count else f"Already tagged “{title}”"
        ),
        {"Find more": lambda: space.review_requested.emit(keyword)},
    )


def untag(space: Workspace, paths: Sequence[Path], keyword: str) -> None:
    title = keyword_title(keyword)
    space.change(
        f"Remove “{title}”",
        lambda _: space.gallery.untag(paths, keyword),
        lambda count: f"Took “{title}” off {counted(count)}",
    )


def reject(space: Workspace, paths: Sequence[Path], keyword: str) -> None:
    title = keyword_title(keyword)
    space.change(
        f"Reject “{title}”",
        lambda _: space.gallery.keywords.reject(paths, keyword),
        lambda count: f"“{title}” will not be suggested again for {counted(count)}",
    )
