"""The command line: `urqe-gallery`."""

import sys

# What a shell reports for a program that Ctrl-C has stopped.
_INTERRUPTED = 130


def main() -> None:
    # Imported here, so that Ctrl-C is as quiet while the program loads as it is later.
    try:
        from urqe_gallery.cli.app import run

        run()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
