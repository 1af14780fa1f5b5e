"""Saying what Qt lacks before it aborts for the lack of it."""

import ctypes
import os
import re
import sys
from importlib import import_module
from pathlib import Path

from urqe_gallery.errors import GalleryError

_MISSING_LIBRARY = re.compile(r"(lib[\w+.-]+?)\.so\.(\d+)[.\d]*: cannot open")
# Debian names a package after its library and version, except for these.
_IRREGULAR_PACKAGES = {"libglib-2.0": "libglib2.0-0", "libgthread-2.0": "libglib2.0-0"}
# What a minimal system lacks. Naming all that are absent saves a round of installing for each.
_OFTEN_MISSING = ("libEGL.so.1", "libGL.so.1", "libfontconfig.so.1", "libxkbcommon.so.0")
_OFTEN_MISSING_FOR_X11 = (
    "libdbus-1.so.3",
    "libxcb-cursor.so.0",
    "libxcb-icccm.so.4",
    "libxcb-keysyms.so.1",
    "libxcb-shape.so.0",
    "libxkbcommon-x11.so.0",
)


def require_desktop() -> None:
    """Raise a `GalleryError` that names the remedy, unless a window can be opened."""
    platform = _platform() if sys.platform == "linux" else "native"
    try:
        import_module("PySide6.QtWidgets")
        if platform == "xcb":
            _load_x11_plugin()
    except (ImportError, OSError) as error:
        expected = _OFTEN_MISSING + (_OFTEN_MISSING_FOR_X11 if platform == "xcb" else ())
        failures = [str(error), *(map(_load_failure, expected) if platform != "native" else ())]
        raise GalleryError(remedy(failures)) from error
    if platform == "xcb" and not _display_answers():
        raise GalleryError(
            f"The display “{os.environ.get('DISPLAY', '')}” does not answer. "
            "Start the app from a desktop, or connect with `ssh -X`."
        )


def remedy(failures: list[str]) -> str:
    """One line that says how to mend these failures of the dynamic loader."""
    found = [match for each in failures if (match := _MISSING_LIBRARY.search(each))]
    if not found:
        return (
            f"Qt could not be loaded: {failures[0]}. "
            "Run `pip install --force-reinstall PySide6-Essentials`."
        )
    packages = " ".join(dict.fromkeys(_package(*match.groups()) for match in found))
    return (
        f"The window needs the system library {found[0][1]}. "
        f"Run `sudo apt install {packages}`, or install the same with your package manager."
    )


def _platform() -> str:
    if chosen := os.environ.get("QT_QPA_PLATFORM"):
        return re.split("[:;]", chosen)[0]
    if os.environ.get("WAYLAND_DISPLAY"):
        return "wayland"
    if os.environ.get("DISPLAY"):
        return "xcb"
    raise GalleryError(
        "There is no display to open the window on. Start the app from a desktop, "
        "connect with `ssh -X`, or use `urqe-gallery search` in this terminal."
    )


def _package(library: str, version: str) -> str:
    separator = "-" if re.search(r"[-x]\d+$", library) else ""
    return _IRREGULAR_PACKAGES.get(library, f"{library.lower()}{separator}{version}")


def _load_failure(library: str) -> str:
    try:
        ctypes.CDLL(library)
    except OSError as error:
        return str(error)
    return ""


def _load_x11_plugin() -> None:
    from PySide6.QtCore import QLibraryInfo

    plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
    ctypes.CDLL(str(plugins / "platforms" / "libqxcb.so"))


def _display_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # The connection stays open: an X server resets when its last client leaves.
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    return not xcb.xcb_connection_has_error(connection)
