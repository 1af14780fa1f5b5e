"""The `search` command."""

import os
import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from urqe_gallery.cli.terminal import AsJson, opened, print_json, say
from urqe_gallery.errors import NotFoundError

commands = typer.Typer()

Day = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Inclusive.")]


@commands.command()
def search(
    context: typer.Context,
    text: Annotated[str, typer.Argument(help="A description, keywords or a name.")] = "",
    like: Annotated[list[Path] | None, typer.Option(help="A picture to find more like.")] = None,
    dislike: Annotated[list[Path] | None, typer.Option(help="A picture to steer from.")] = None,
    keyword: Annotated[list[str] | None, typer.Option(help="A keyword to want.")] = None,
    without: Annotated[list[str] | None, typer.Option("--not", help="A word to exclude.")] = None,
    n: Annotated[int, typer.Option("-n", min=0, help="How many pictures.")] = 10,
    variety: Annotated[float | None, typer.Option(min=0, max=1, help="Default: mild.")] = None,
    folder: Annotated[Path | None, typer.Option(help="Only pictures in this folder.")] = None,
    since: Day = None,
    until: Day = None,
    orientation: Literal["landscape", "portrait", "square"] | None = None,
    rating: Annotated[int, typer.Option(min=0, max=5, help="At least so many stars.")] = 0,
    untagged: Annotated[bool, typer.Option("--untagged", help="Only without keywords.")] = False,
    likely: Annotated[bool, typer.Option("--likely", help="Only the likely ones.")] = False,
    remember: Annotated[bool, typer.Option("--remember", help="Learn from it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print the best pictures, one path a line. Options may be repeated."""
    from urqe_gallery.api import DEFAULT_VARIETY, Filters, Query

    with opened(context) as gallery:
        session = gallery.search(keep=False)
        session.describe(text)
        session.mark(like or [], 1.0)
        session.mark(dislike or [], 0.0)
        for name in keyword or []:
            session.like_keyword(name)
        for name in without or []:
            session.dislike_keyword(name)
        first, last = (day.date() if day else None for day in (since, until))
        session.filters = Filters(folder, first, last, orientation, rating, untagged)
        page = session.page(n, DEFAULT_VARIETY if variety is None else variety)
        if folder and not page.total and not os.path.isdir(os.path.expanduser(folder)):
            raise NotFoundError(f"There is no folder at {folder}. Check the path.")
        suggested = session.keywords() if as_json else []
        is_empty = not page.total and not gallery.folders.paths()
        for caveat in gallery.caveats():
            say(caveat)
        if Query(text).quoted and gallery.printed.hindrance:
            say(gallery.printed.hindrance)
        # Before printing, which a reader such as `head` may cut short.
        if remember:
            session.keep = True
            if session.finish() is None:
                say("There was nothing to remember. Add --like with a picture of the library.")
    has_cutoff = likely and page.likely is not None
    matches = [match for match in page.matches if match.is_likely or not has_cutoff]
    if as_json:
        images = [
            {"path": each.path, "score": each.score, "is_learned": each.is_learned}
            for each in matches
        ]
        keywords = [{"name": each.name, "score": each.score} for each in suggested]
        print_json({"images": images, "keywords": keywords})
        return
    # A program that reads the list gets bare paths.
    is_shown = sys.stdout.isatty()
    for match in matches:
        print(f"{match.path}  (learned)" if match.is_learned and is_shown else match.path)
    learned = [str(line) for line, each in enumerate(matches, 1) if each.is_learned]
    if learned and not is_shown:
        say(f"Raised by past searches: line{'s' * (len(learned) > 1)} {', '.join(learned)}.")
    if is_empty:
        say("The library is empty. Add pictures with `urqe-gallery index FOLDER`.")
    elif not page.total:
        say("No picture is left to list. Loosen the filters or exclusions.")
    elif page.likely == 0 and matches and not like:
        say("Nothing here looks like that; these are only the nearest.")
