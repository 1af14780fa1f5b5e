"""Set URQE Gallery up in `.venv` and run it, with nothing but Python.

python run.py           open the window
python run.py test      run the tests
python run.py ARGS...   run `urqe-gallery ARGS...`
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def prepare(requirement: str) -> None:
    """Install the project, unless that was done since its dependencies last changed."""
    stamp = ENVIRONMENT / f"installed {requirement}"
    wanted = f"{ROOT}\n{(ROOT / 'pyproject.toml').read_text(encoding='utf-8')}"
    if PYTHON.exists() and stamp.exists() and stamp.read_text(encoding="utf-8") == wanted:
        return
    print("Setting up in .venv. This takes a minute or two, once.", file=sys.stderr)
    if subprocess.call([sys.executable, "-m", "venv", ENVIRONMENT], stdout=sys.stderr):
        sys.exit("Could not make .venv. On Debian or Ubuntu: sudo apt install python3-venv")
    install = [str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", requirement]
    if subprocess.call(install, cwd=ROOT, stdout=sys.stderr):
        sys.exit("Could not install the dependencies. Check the connection, and run this again.")
    stamp.write_text(wanted, encoding="utf-8")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("URQE Gallery needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        prepare(".[test]")
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    prepare(".")
    return subprocess.call([PYTHON, "-P", "-m", "urqe_gallery", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
