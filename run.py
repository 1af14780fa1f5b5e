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


def prepare(*extras: str) -> None:
    """Install the project, unless that was done since its dependencies last changed."""
    stamp = ENVIRONMENT / " ".join(["installed", *extras])
    wanted = f"{ROOT}\n{(ROOT / 'pyproject.toml').read_text(encoding='utf-8')}"
    if PYTHON.exists() and stamp.exists() and stamp.read_text(encoding="utf-8") == wanted:
        return
    print("Setting up in .venv. This takes a minute or two, once.", file=sys.stderr)
    if subprocess.call([sys.executable, "-m", "venv", ENVIRONMENT], stdout=sys.stderr):
        sys.exit("Could not make .venv. On Debian or Ubuntu: sudo apt install python3-venv")
    if not install("ocr", *extras):
        if not install(*extras):
            sys.exit("Could not install the dependencies. Check the connection, and try again.")
        advice = f"To try again, delete the file {stamp}"
        print(f"The reader of printed text could not be installed. {advice}", file=sys.stderr)
    stamp.write_text(wanted, encoding="utf-8")


def install(*extras: str) -> bool:
    requirement = f".[{','.join(extras)}]" if extras else "."
    command = [str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", requirement]
    return subprocess.call(command, cwd=ROOT, stdout=sys.stderr) == 0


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
