import doctest
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "mathematics.md"


def test_the_example_gives_what_the_page_shows():
    failed, attempted = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert attempted > 0
    assert failed == 0
