"""Searching from a topic, naming it, and taking back what it taught."""

from collections.abc import Sequence
from pathlib import Path

from urqe_gallery.api import Query, Theme, Topic
from urqe_gallery.gui.context import Context
from urqe_gallery.gui.dialogs.sheet import Sheet, ask_text
from urqe_gallery.gui.look.wording import keyword_title
from urqe_gallery.wording import counted


def search_from(context: Context, topic: Topic) -> None:
    """Begin from its most liked pictures or, if none is here, from its words."""
    if topic.covers:
        context.search.begin(Query(theme=Theme(topic.title, topic.covers, topic.liked)))
    elif topic.words:
        context.search.begin_from_phrase(topic.words[0])
    else:
        context.space.say("This topic has no words, and no liked picture in this library.")


def ask_name(context: Context, topic: Topic) -> None:
    def rename(name: str) -> None:
        context.space.change(
            "Name a topic",
            lambda _: context.gallery.topics.rename(topic, name),
            lambda _: f"Named the topic “{name}”" if name.strip() else "Took the name away",
        )

    text = "Each of its searches takes the name. Topics of one name become one."
    ask_text(Sheet(context.window, "Name this topic", text), topic.title, "Save", rename)


def remove(context: Context, topic: Topic, paths: Sequence[Path]) -> None:
    title = keyword_title(topic.title)
    context.space.change(
        f"Take {counted(len(paths))} out of “{title}”",
        lambda _: context.gallery.topics.remove(topic, paths),
        lambda count: f"Took {counted(count)} out of “{title}”",
    )


def forget(context: Context, topic: Topic) -> None:
    title = keyword_title(topic.title)
    context.space.change(
        f"Forget “{title}”",
        lambda _: context.gallery.topics.forget(topic),
        lambda count: f"Forgot “{title}”: {counted(count, 'search')}",
    )
