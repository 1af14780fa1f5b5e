"""The example in the documentation of the Python API runs as it is printed."""

import re
import shutil
from pathlib import Path

from urqe_gallery.bundled import SAMPLES


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    shutil.copytree(SAMPLES / "renewable", tmp_path / "sample_images/renewable")
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert "Energy|Wind" in capsys.readouterr().out
    assert (tmp_path / "energy.npz").exists()
