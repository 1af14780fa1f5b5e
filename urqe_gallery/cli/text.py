"""Commands for the text that is printed in pictures."""

from pathlib import Path

import typer

from urqe_gallery.cli.terminal import Confirmed, opened
from urqe_gallery.errors import NotFoundError

commands = typer.Typer(help="The text that is read in pictures: show it, or do without it.")


@commands.command()
def show(context: typer.Context, picture: Path) -> None:
    """Print the text that was read in a picture."""
    with opened(context) as gallery:
        text = gallery.printed.of(picture)
        if not text:
            raise NotFoundError(gallery.printed.why_none(picture))
    print(text)


@commands.command()
def on(context: typer.Context) -> None:
    """Read printed text in this library, as a new one does."""
    with opened(context) as gallery:
        gallery.printed.turn_on()
        print(gallery.printed.hindrance or "`urqe-gallery index` now reads printed text.")


@commands.command()
def off(context: typer.Context, yes: Confirmed = False) -> None:
    """Stop reading printed text, and delete what was read."""
    if yes or typer.confirm("Delete all the text that was read, and read no more?"):
        with opened(context) as gallery:
            gallery.printed.turn_off()
        print("Printed text is off, and what was read is deleted.")
