"""The command line: `urqe-gallery`."""

from urqe_gallery.cli.app import main

__all__ = ["main"]
