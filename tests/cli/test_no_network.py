"""With the semantic model installed, no process reaches for the network or leaves a trace."""

import os
import shutil
import subprocess
import sys

from urqe_gallery.bundled import SAMPLES

# Loaded first by every Python process. It notes each use of a socket, and stops it.
WATCHMAN = """
import os, sys

def note(line):
    with open(os.environ["WATCHMAN_LOG"], "a") as log:
        print(line, file=log)

def watch(event, arguments):
    if event.startswith(("socket.", "urllib.", "http.")) and event != "socket.gethostname":
        note(event)
        raise OSError("no network in this test")

sys.addaudithook(watch)
note("started")
"""


def test_indexing_and_searching_stay_on_this_machine(semantic_model, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(WATCHMAN)
    (tmp_path / "home").mkdir()
    shutil.copytree(SAMPLES / "libjxl", tmp_path / "photos")
    # OpenVINO keeps quiet by itself when it sees CI, which would prove nothing.
    environment = {name: value for name, value in os.environ.items() if name != "CI"}
    environment |= {"PYTHONPATH": str(tmp_path / "site"), "WATCHMAN_LOG": str(tmp_path / "log")}
    environment |= dict.fromkeys(["HOME", "USERPROFILE", "LOCALAPPDATA"], str(tmp_path / "home"))
    example = SAMPLES / "farm_animals/dog.jpg"
    for arguments in (["index", tmp_path / "photos"], ["search", "a bird", "--like", example]):
        command = [sys.executable, "-m", "urqe_gallery", *arguments]
        subprocess.run(command, env=environment, check=True, capture_output=True)
    # Two commands, and a worker for each pass.
    assert (tmp_path / "log").read_text().split() == ["started"] * 4
    assert list((tmp_path / "home").iterdir()) == []
