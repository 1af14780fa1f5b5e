"""The commands gathered into one program, and the one place where errors become messages."""

import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from urqe_gallery.cli import keywords, learning, library, search
from urqe_gallery.cli.terminal import say
from urqe_gallery.errors import GalleryError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for commands in (search.commands, library.commands, keywords.commands, learning.commands):
    app.add_typer(commands)


@app.callback()
def choose_library(
    context: typer.Context,
    library: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Default: URQE_GALLERY_LIBRARY, or your data folder."),
    ] = None,
) -> None:
    """Find pictures in your own folders. With no command, or just a FOLDER, open the window."""
    context.obj = library


@app.command(hidden=True)
def window(context: typer.Context, folder: Annotated[Path | None, typer.Argument()] = None) -> None:
    from urqe_gallery.gui import run

    raise typer.Exit(run(context.obj, folder))


def main() -> None:
    # A file name that is not UTF-8 leaves as the bytes it came in as.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    command = typer.main.get_command(app)
    names = getattr(command, "commands", {}).keys() - {"window"}
    try:
        command.main(_with_command(sys.argv[1:], names), "urqe-gallery", windows_expand_args=False)
    except GalleryError as error:
        say(" ".join(str(error).splitlines()))
        sys.exit(1)


def _with_command(arguments: list[str], commands: set[str]) -> list[str]:
    """Name the window's command where the user has left it out."""
    first = arguments[0] if arguments else ""
    options = 2 if first == "--library" else int(first.startswith("--library="))
    word = next(iter(arguments[options:]), "")
    if word in commands or word.startswith("-") or options > len(arguments):
        return arguments
    # A bare word that names no folder is more likely a mistyped command.
    if word and not os.path.isdir(word) and not os.path.dirname(word):
        return arguments
    return [*arguments[:options], "window", *arguments[options:]]
