"""Set URQE Gallery up in `.venv` and run it, with nothing but Python.

python run.py           open the window
python run.py test      run the tests
python run.py ARGS...   run `urqe-gallery ARGS...`
"""

from __future__ import annotations  # So that an old Python gets as far as being told so.

import os
import platform
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PROJECT = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

SUPPORTED = (
    "URQE Gallery needs 64-bit Python on Windows with an Intel or AMD processor, on macOS 14 or "
    "later with Apple silicon, or on Linux with glibc 2.34 or later (2.39 on ARM)."
)
# Extras that the app does without, and what is then lost.
OPTIONAL = {"jxl": "JPEG XL files will be skipped", "ocr": "Printed text will not be read"}
PURPOSES = {
    "pyside6-essentials": "the window",
    "openvino": "searching by meaning",
    "numba": "ranking",
    "llvmlite": "ranking",
    "rawpy": "camera RAW files",
    "pillow-heif": "HEIC files",
}
UNREACHABLE = re.compile(
    r"Retrying \(|(Connection|Proxy|SSL)Error|timed out|found for (hatchling|editables)"
)
UNBUILT = re.compile(r"No matching distribution found for ([\w.-]+)")


def prepare(*extras: str) -> None:
    """Install the project, unless that was done since its dependencies last changed."""
    stamp = ENVIRONMENT / " ".join(["installed", *extras])
    wanted = f"{ROOT}\n{PROJECT}"
    if PYTHON.exists() and stamp.exists() and stamp.read_text(encoding="utf-8") == wanted:
        return
    say("Setting up in .venv. This takes a minute or two, once.")
    if subprocess.call([sys.executable, "-m", "venv", ENVIRONMENT], stdout=sys.stderr):
        sys.exit("Could not make .venv. On Debian or Ubuntu: sudo apt install python3-venv")
    if complaint := install("--editable", f".[{','.join(extras)}]" if extras else "."):
        systems = f"\n{SUPPORTED}" if unbuilt(complaint) else ""
        sys.exit(f"{complaint}\n\nCould not set up. {explain(complaint)}{systems}")
    for extra, loss in OPTIONAL.items():
        # Of RapidOCR only the models are used, and what its own code needs may have no build.
        if complaint := install("--no-deps", *requirements(extra)):
            say(f"{loss}. {explain(complaint)} To try again, delete the file {stamp}")
    # Or the first click would wait some seconds for it. If it fails, the app says why.
    subprocess.run([PYTHON, "-m", "urqe_gallery.search.index.compiling"], capture_output=True)
    stamp.write_text(wanted, encoding="utf-8")


def requirements(extra: str) -> list[str]:
    import tomllib

    return list(tomllib.loads(PROJECT)["project"]["optional-dependencies"][extra])


def install(*arguments: str) -> str:
    """What pip says if it fails. It compiles nothing, which would take long and then fail."""
    command = [str(PYTHON), "-m", "pip", "install", "--quiet", "--only-binary=:all:", *arguments]
    ended = subprocess.run(command, cwd=ROOT, capture_output=True, errors="replace")
    if not ended.returncode:
        return ""
    return (ended.stdout + ended.stderr).strip() or "nothing"


def explain(complaint: str) -> str:
    if UNREACHABLE.search(complaint):
        return "The packages could not be fetched: check the connection."
    if "No space left" in complaint:
        return "The disk is full."
    if package := unbuilt(complaint):
        purpose = PURPOSES.get(package.lower().replace("_", "-"))
        part = f"{package}, which is needed for {purpose}," if purpose else package
        return (
            f"{part} has no build for Python {platform.python_version()} on {platform.platform()}."
        )
    return f"pip says: {complaint.splitlines()[-1]}"


def unbuilt(complaint: str) -> str | None:
    """The package that has no build for this system. Without a connection, none seems to."""
    found = UNBUILT.search(complaint)
    return found[1] if found and not UNREACHABLE.search(complaint) else None


def say(text: str) -> None:
    print(text, file=sys.stderr)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("URQE Gallery needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        prepare("test")
        in_parallel = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]
        return subprocess.call([PYTHON, "-m", "pytest", *in_parallel, *arguments[1:]], cwd=ROOT)
    prepare()
    return subprocess.call([PYTHON, "-P", "-m", "urqe_gallery", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
