"""The parts of a text: their labels, taking them out, and what is learned and exported."""

import json
import random
import sqlite3
import sys
import zipfile
from contextlib import closing
from dataclasses import replace
from datetime import date

import pytest

from tests.pictures import names, teach
from urqe_gallery import Gallery
from urqe_gallery.api import Query, read_days
from urqe_gallery.cli import main
from urqe_gallery.errors import InvalidInputError
from urqe_gallery.spelling import tokens

PIECES = [
    *("pizza", "dog", "people", "view", "tree", "sign", "photos", "a", "the", "of", "with"),
    *("no", "not", "without", "except", "and", "or", "but", "in", "from", "to", "since", "before"),
    *("between", "last", "this", "early", "year", "3", "31", "0", "99", "2019", "2021", "1800"),
    *("2099", "0000", "May", "feb", "July", "summer", "winter", "Easter", "Christmas", "yesterday"),
    *("29 February", "03/04/2021", "2021-13", "999 years ago", "00s", "Kyoto", "Osaka", "Japan"),
    *(
        "Nice",
        "turkey",
        "Canon",
        "iPhone",
        "stars",
        "5 stars",
        "★★",
        "+",
        ",",
        ",",
        ".",
        "-",
        "-dog",
    ),
    *(
        "-2019",
        '"',
        '"no dogs"',
        '-"a b"',
        "[",
        "]",
        "[May]",
        "(",
        "ß",
        "İ",
        "\u200e",
        "²",
        "٣",
        "年",
    ),
]


def labels(gallery, text):
    return [part.label for part in gallery.read(text).parts]


def test_parts_are_spelled_out_in_the_order_typed(world, speak):
    search = world.search(keep=False)
    search.describe("pizza in kyoto, autumn 2021, no people, 3+ stars")
    assert [(part.kind, part.text, part.label) for part in search.understood] == [
        ("words", "pizza", "pizza"),
        ("place", "in kyoto", "Kyoto"),
        ("date", "autumn 2021", "Autumn 2021"),
        ("exclusion", "no people", "Without people"),
        ("rating", "3+ stars", "3 stars or more"),
    ]
    assert search.understood[1].removed == "pizza, autumn 2021, no people, 3+ stars"
    assert search.understood[3].plain == "pizza in kyoto, autumn 2021, [no people], 3+ stars"
    assert labels(world, "03/04/2021") == ["4 March 2021"]
    speak("en_GB")
    assert labels(world, "03/04/2021") == ["3 April 2021"]


def test_the_locale_comes_from_the_first_variable_that_is_set(world, monkeypatch):
    for variable, name, label in [
        ("LANG", "xx_YY", "4 March 2021"),
        ("LANG", "en_BR.UTF-8", "3 April 2021"),
        ("LC_TIME", "C.UTF-8", "4 March 2021"),
        ("LC_ALL", "sr_RS@latin", "3 April 2021"),
    ]:
        monkeypatch.setenv(variable, name)
        assert labels(world, "03/04/2021") == [label]


def test_a_text_without_a_description_is_no_evidence(world):
    query = Query(reading=world.read(""))
    assert not replace(query, text="Kyoto 2021, 5 stars").has_evidence
    assert replace(query, text="Kyoto, no people").has_evidence
    assert not replace(query, text="Kyoto, no people").has_subject


def test_an_impossible_date_gets_a_message_and_the_search_goes_on(world):
    search, text = world.search(keep=False), "temple 31 February 2021"
    for length in range(len("temple"), len(text) + 1):
        search.describe(text[:length])
        assert search.text == text[:length].strip()
        assert "temple" in names(search.images(3, variety=0))
    assert search.understood[1].kind == "problem"
    assert "no 31 February 2021" in search.understood[1].label


def test_any_text_is_read_and_any_part_can_be_removed_or_made_plain(world):
    def meaning(parts):
        return [(part.kind, part.label) for part in parts if part.kind != "words"]

    chance, search = random.Random(5), world.search(keep=False)
    for _ in range(150):
        gaps = chance.choices([" ", " ", " ", " ", " ", ""], k=chance.randint(1, 7))
        search.describe("".join(chance.choice(PIECES) + gap for gap in gaps))
        search.browse()
        parts = search.understood
        assert not meaning(world.read(search.reading.plain).parts), search.text
        for number, part in enumerate(parts):
            assert part.text in search.text
            others = parts[:number] + parts[number + 1 :]
            words = {t for each in others if each.kind == "words" for t in each.label.split()}
            removed, plain = world.read(part.removed), world.read(part.plain)
            assert meaning(removed.parts) == meaning(others), (search.text, part)
            assert meaning(plain.parts) == meaning(others), (search.text, part)
            assert set(tokens(removed.phrase)) == set(tokens(" ".join(words))), (search.text, part)
            assert all(token in plain.phrase for token in part.text.split() if token.isalnum())


@pytest.mark.parametrize("piece", ["dog ", "no dog, ", "May, ", "Nice ", "2019 or ", "not ", '"['])
def test_the_work_grows_in_step_with_the_text(world, piece):
    def calls(count):
        made = []
        sys.setprofile(lambda *_: made.append(None))
        try:
            world.read(piece * count).parts  # noqa: B018
        finally:
            sys.setprofile(None)
        return len(made)

    calls(30)
    assert calls(120) < 5.5 * calls(30)


def test_plain_words_rank_as_words_do(world):
    found = []
    for text in ("christmas tree", "[christmas] tree", "[christmas tree]"):
        search = world.search(keep=False)
        search.describe(text)
        found.append(search.images(20))
    assert found[0] == found[1] == found[2]


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("2019-07-31", "2019-07-31", "2019-07-31"),
        (" 31.7.2019\n", "2019-07-31", "2019-07-31"),
        ("\u200e7/\u200e31/\u200e2019 \u200f10:00 AM", "2019-07-31", "2019-07-31"),
        ("2019:07:31 10:00:00", "2019-07-31", "2019-07-31"),
        ("2019-07-31T23:30:00+02:00", "2019-07-31", "2019-07-31"),
        ("20190731", "2019-07-31", "2019-07-31"),
        ("Wednesday, July 31, 2019 at 10:00", "2019-07-31", "2019-07-31"),
        ("July 2019", "2019-07-01", "2019-07-31"),
        ("2020", "2020-01-01", "2020-12-31"),
        ("march", "2022-03-01", "2022-03-31"),
        ("last week", "2022-06-06", "2022-06-12"),
    ],
)
def test_a_date_field_takes_what_is_typed_or_pasted(text, first, last):
    assert read_days(text) == (date.fromisoformat(first), date.fromisoformat(last))


@pytest.mark.parametrize("text", ["", "soon", "2019-02-29", "13/13/2019", "2019 dog", "9" * 999])
def test_a_date_field_says_why_not(text):
    with pytest.raises(InvalidInputError, match=r"There is no|is not a date"):
        read_days(text)


def test_an_open_search_follows_the_names_in_the_library(own_world, travels):
    search = own_world.search()
    search.describe("regatta 2021")
    assert len(search.browse()) == 8
    own_world.tag([travels / "abbey.jpg"], "Regatta 2021")
    assert names(search.images(1)) == ["abbey"]
    own_world.keywords.rename("Regatta 2021", "Boats")
    assert len(search.browse()) == 8


def test_only_the_description_is_learned_and_the_text_is_kept(own_world, travels):
    teach(own_world, [travels / "desk.jpg"], text="zork in Kyoto 2021")
    assert own_world.exchange.preview_export().phrases == ["zork"]
    search = own_world.reopen(own_world.history.searches()[0].id)
    assert [part.label for part in search.understood] == ["zork", "Kyoto", "2021"]
    search.discard()
    search = own_world.search()
    search.describe("zork")
    assert names(search.images(1)) == ["desk"]


def test_a_phrase_that_was_learned_whole_teaches_its_description(own_world, travels):
    text = "zork in Kyoto July 2019 5 stars"
    teach(own_world, [travels / "temple.jpg"], text=f"[{text}]")
    with closing(sqlite3.connect(own_world.directory / "library.db")) as connection, connection:
        connection.execute("UPDATE searches SET text = ? WHERE text != ''", (text,))
    search = own_world.search()
    search.describe("zork")
    assert names(search.images(1)) == ["temple"]


def test_no_place_is_exported_in_a_phrase_or_a_title(own_world, travels, tmp_path):
    texts = ["zork in Kyoto 2021", "zork [in Osaka]", 'zork "Sydney"', "[Japan]", "Kyoto's zork"]
    for text in [*texts, "nice zork"]:
        teach(own_world, [travels / "desk.jpg", travels / "pizza.jpg"], text=text)
    own_world.topics.rename(own_world.topics.all()[0], "Lunch in Istanbul")
    contents = own_world.export_model(tmp_path / "model.npz")
    own_world.exchange.export_graph(tmp_path / "graph.graphml")
    assert (contents.phrases, contents.search_names) == (["nice zork", "zork"], ["Lunch"])
    with zipfile.ZipFile(tmp_path / "model.npz") as file:
        written = b"".join(map(file.read, file.namelist())).replace(b"\0", b"").lower()
    written += (tmp_path / "graph.graphml").read_bytes().lower()
    assert b"lunch" in written
    for place in (b"kyoto", b"osaka", b"sydney", b"japan", b"istanbul"):
        assert place not in written
    with Gallery.open(tmp_path / "other") as other:
        assert other.import_model(tmp_path / "model.npz").searches >= len(texts)


def test_the_command_line_reads_the_same_way(travels, monkeypatch, capsys):
    def run(*arguments):
        library = str(travels.with_name("library"))
        monkeypatch.setattr(sys, "argv", ["urqe-gallery", "--library", library, *arguments])
        with pytest.raises(SystemExit) as leaving:
            main()
        return leaving.value.code, *capsys.readouterr()

    _, out, err = run("search", "pizza in Kyoto, no people", "--since", "Nov 2021", "--json")
    assert "Read as: “pizza”; Kyoto; Without people." in err
    answer = json.loads(out)
    assert [each["path"] for each in answer["images"]] == [str(travels / "pizza.jpg")]
    assert answer["understood"][1] == {"kind": "place", "text": "in Kyoto", "label": "Kyoto"}
    for arguments in (["search", "31 February 2021"], ["list", "--until", "31.2.2021"]):
        status, out, err = run(*arguments)
        assert status and not out and "no 31 February 2021" in err
