"""The light and the dark appearance. Both are neutral, so that the pictures supply the colour."""

from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from urqe_gallery.bundled import RESOURCES

# Each colour in the light appearance, and in the dark one.
_COLOURS = {
    "canvas": ("#ffffff", "#151618"),
    "backdrop": ("#e4e5e8", "#0e0f10"),
    "panel": ("#f5f5f7", "#1d1f22"),
    "raised": ("#ffffff", "#2a2c31"),
    "hover": ("#e9eaed", "#2f3237"),
    "line": ("#dadbe0", "#363940"),
    "text": ("#1c1d20", "#e8e9eb"),
    "muted": ("#646973", "#9da2ab"),
    "faint": ("#a4a8b0", "#62666e"),
    "accent": ("#2563d9", "#74aaff"),
    "on_accent": ("#ffffff", "#0c1a30"),
    "tint": ("#e1eafb", "#24344e"),
    "problem": ("#b3261e", "#ff9088"),
}
_Role = QPalette.ColorRole
_ROLES = {
    "canvas": [_Role.Base],
    "panel": [_Role.Window],
    "raised": [_Role.Button, _Role.ToolTipBase, _Role.Light],
    "hover": [_Role.AlternateBase, _Role.Midlight],
    "line": [_Role.Mid],
    "backdrop": [_Role.Dark],
    "text": [_Role.Text, _Role.WindowText, _Role.ButtonText, _Role.ToolTipText],
    "muted": [_Role.PlaceholderText],
    "accent": [_Role.Highlight, _Role.Link, _Role.Accent],
    "on_accent": [_Role.HighlightedText],
}
_SCHEMES = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
# Sizes of type, as multiples of the system's.
_TYPE_SCALE = {"small": 0.9, "large": 1.12, "title": 1.35}

# These are drawn on pictures, or must read on both appearances, so they never change.
LIKED = QColor("#1f9254")
DISLIKED = QColor("#d2423b")
SCRIM = QColor(0, 0, 0, 150)
WHITE = QColor("white")
GLYPH = QColor("#858a94")


def colour(name: str) -> QColor:
    """A colour of the present appearance, for widgets that paint themselves."""
    return QGuiApplication.palette().color(_ROLES[name][0])


def apply_appearance(appearance: str) -> None:
    """Make the application "light" or "dark", or else follow the system."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    hints = application.styleHints()
    hints.setColorScheme(_SCHEMES.get(appearance, Qt.ColorScheme.Unknown))
    is_dark = _SCHEMES.get(appearance, hints.colorScheme()) == Qt.ColorScheme.Dark
    colours = {name: dark if is_dark else light for name, (light, dark) in _COLOURS.items()}
    points = application.font().pointSizeF()
    sheet = Template((RESOURCES / "style" / "window.qss").read_text(encoding="utf-8")).substitute(
        colours,
        images=(RESOURCES / "style").as_posix(),
        check="check-dark.svg" if is_dark else "check-light.svg",
        **{name: f"{points * scale:.1f}pt" for name, scale in _TYPE_SCALE.items()},
    )
    if sheet == application.styleSheet():
        return
    if not application.styleSheet():
        application.setStyle("Fusion")
    palette = QPalette(QColor(colours["raised"]), QColor(colours["panel"]))
    for name, roles in _ROLES.items():
        for role in roles:
            palette.setColor(role, QColor(colours[name]))
    for role in _ROLES["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(colours["faint"]))
    application.setPalette(palette)
    application.setStyleSheet(sheet)
