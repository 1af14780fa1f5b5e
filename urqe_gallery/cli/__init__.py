"""The command line: `urqe-gallery`."""

import os
import signal
import sys

# What a shell reports for a program that Ctrl-C has stopped.
_INTERRUPTED = 130


def main() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    # Imported here, so that Ctrl-C is as quiet while the program loads as it is later.
    try:
        from urqe_gallery.cli.app import run

        run()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


def _interrupt(*_: object) -> None:
    """Compiled modules turn the exception into others, print it or ignore it. That ends us too."""
    sys.excepthook = lambda *_: os._exit(_INTERRUPTED)
    sys.unraisablehook = lambda _: os._exit(_INTERRUPTED)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    raise KeyboardInterrupt
