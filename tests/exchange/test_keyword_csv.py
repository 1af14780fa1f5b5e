"""Keywords survive a spreadsheet, and sheets are read as people lay them out."""

import csv
import os
import sys
from pathlib import Path

import pytest

from urqe_gallery import limits
from urqe_gallery.errors import EncodingError, InvalidInputError, LimitError, NotFoundError
from urqe_gallery.exchange.csv.layout import Row
from urqe_gallery.exchange.csv.sheet import preview_lines, read_keywords, write_keywords

EXPECTED = {"a.jpg": {("cat",), ("Places", "España")}, "b c.JPG": {("2024",)}}
PLAIN = "path,keyword\na.jpg,cat\na.jpg,Places|España\nb c.JPG,2024\n"


@pytest.fixture
def sheet(tmp_path):
    return tmp_path / "keywords.csv"


def by_picture(sheet, content=None, encoding="utf-8"):
    if content is not None:
        sheet.write_bytes(content.encode(encoding))
    found = {}
    for row in read_keywords(sheet):
        found.setdefault(row.path, set()).update(row.keywords)
    return found


def test_awkward_keywords_and_names_come_back(sheet):
    names = [
        "Washington, D.C.",
        "a;b",
        'the "one"',
        "007",
        "'90s",
        "'=x",
        "東京 🗼",
        "x.jpg",
        "a\nb",
    ]
    keywords = {(name,) for name in names} | {("Places", "AC/DC")}
    paths = [Path("/p/100% #1, 'a'.jpg"), Path("=a.jpg"), Path(" a\n.jpg"), Path("file:a.jpg")]
    write_keywords(sheet, [*((path, sorted(keywords)) for path in paths), (Path("bare.jpg"), [])])
    assert by_picture(sheet) == {str(path): keywords for path in paths} | {"bare.jpg": set()}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows names are not bytes")
def test_a_name_that_is_not_utf8_comes_back_from_a_file_that_is(sheet):
    path = os.fsdecode(b"/p/caf\xe9 %41.jpg")
    write_keywords(sheet, [(Path(path), [("été",)])])
    assert "été" in sheet.read_text("utf-8")
    assert read_keywords(sheet) == [Row(2, path, (("été",),))]


@pytest.mark.parametrize("formula", ["=1+1", "+49", "-5 °C", "@home", '="x"'])
def test_formulas_stay_text(sheet, formula):
    write_keywords(sheet, [(Path("a.jpg"), [(formula,)])])
    assert list(csv.reader(sheet.read_text("utf-8").splitlines()))[1][1] == "'" + formula
    assert by_picture(sheet) == {"a.jpg": {(formula,)}}


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace(",", ";").replace("\n", "\r\n"),
        PLAIN.replace(",", "\t").replace("\n", "\r"),
        "sep=;\nMy photos\n\n" + PLAIN.replace(",", " ; ") + ";\nTotal;\n",
        PLAIN + PLAIN,
        PLAIN.replace("\u00f1", "n\u0303"),
        'File name,Rating,Tags\na.jpg,3,"cat, Places|España"\nb c.JPG,4,2024\n',
        "Keywords,Image\ncat; Places | España,a.jpg\n2024,b c.JPG\n",
        'photo,keywords\na.jpg,"cat\nPlaces|España"\nb c.JPG,="2024"\n',
        "Photo,Keyword 1,Keyword 2,Notes\na.jpg,cat,Places|España,blurred\nb c.JPG,2024,,\n",
        "path,keywords\na.jpg,cat,Places|España\nb c.JPG,2024\n",
        "Datei;Tags\na.jpg;cat, Places|España\nb c.JPG;2024\n",
        "a.jpg,cat,Places|España\nb c.JPG,2024\n",
        "SourceFile,XMP:Subject,Keywords,HierarchicalSubject,TagsList,Label\n"
        'a.jpg,"cat, Places, España",cat,Places|España,Places/España,Red\nb c.JPG,,2024,,,\n',
    ],
)
def test_ordinary_layouts(sheet, content):
    assert by_picture(sheet, content) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("word", ["España", "£5 – “x”", "é", "Děti", "東京 🗼"])
def test_unicode_is_read_by_its_mark_whatever_is_named(sheet, encoding, word):
    assert by_picture(sheet, f"\ufeffpath,keyword\na.jpg,{word}\n", encoding) == {
        "a.jpg": {(word,)}
    }
    assert read_keywords(sheet, "cp1252") == read_keywords(sheet)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        *(("Děti", "cp1250"), ("Łódź", "cp1250"), ("España", "cp1252"), ("£5 – “x”", "cp1252")),
        *(("Москва", "cp1251"), ("Αθήνα", "cp1253"), ("café", "mac_roman"), ("Gefühl", "cp850")),
        *(("東京タワー", "shift_jis"), ("北京", "gbk")),
    ],
)
def test_any_other_encoding_is_refused_until_it_is_named(sheet, word, encoding, newline):
    lines = ["path,keyword", "a.jpg,cat", f"b.jpg,{word}", ""]
    sheet.write_bytes(newline.join(lines).encode(encoding))
    with pytest.raises(EncodingError, match=r"keywords.csv: line 3 .*CSV UTF-8.*--encoding cp1252"):
        read_keywords(sheet)
    assert preview_lines(sheet, encoding) == [(3, lines[2])]
    assert read_keywords(sheet, encoding)[1] == Row(3, "b.jpg", ((word,),))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_wide_text_without_a_mark_has_to_be_named(sheet, encoding):
    with pytest.raises(EncodingError, match="line 1 "):
        by_picture(sheet, "path,keyword\na.jpg,cat\n", encoding)
    assert read_keywords(sheet, encoding) == [Row(2, "a.jpg", (("cat",),))]


def test_a_wrong_or_unknown_encoding_is_refused(sheet):
    sheet.write_bytes("path,keyword\na.jpg,Ťava\n".encode("cp1250"))
    for read in (read_keywords, preview_lines):
        with pytest.raises(EncodingError, match="line 2 is not text in cp1252"):
            read(sheet, "cp1252")
        for name in ("western", "base64"):
            with pytest.raises(InvalidInputError, match="not an encoding"):
                read(sheet, name)


def test_a_cut_off_utf16_sheet_is_refused_at_its_last_line(sheet):
    sheet.write_bytes("path,keyword\r\na.jpg,cat".encode("utf-16")[:-1])
    with pytest.raises(EncodingError, match="line 2 is not text in UTF-16"):
        read_keywords(sheet)


def test_a_preview_is_short(sheet):
    sheet.write_bytes(("path,keyword\n" + "a.jpg,é\n" * 500).encode("cp1252"))
    assert [line for line, _ in preview_lines(sheet, "cp1252")] == list(range(2, 102))


def test_a_folder_column_completes_the_name(sheet):
    found = by_picture(sheet, "Directory,FileName,Keywords\n2024,a.jpg,cat\n")
    assert found == {os.path.join("2024", "a.jpg"): {("cat",)}}


def test_commas_belong_to_the_keyword_where_semicolons_separate(sheet):
    found = by_picture(sheet, 'path,keywords\na.jpg,"Paris, France; bridge"\n')
    assert found == {"a.jpg": {("Paris, France",), ("bridge",)}}


def test_rows_carry_the_line_on_which_they_start(sheet):
    sheet.write_text('Title\n\npath,keywords\na.jpg,"x\ny"\n\nb.jpg,z\n')
    assert [row.line for row in read_keywords(sheet)] == [4, 7]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("path,caption\na.jpg,A cat\n", "line 1 names no columns"),
        ('path,keywords\na.jpg,x\nb.jpg,"cat\nc.jpg,dog\n', "line 3 is not valid CSV"),
        ("path,keywords\na.jpg,x\n,cat\n", "line 3 has keywords but no picture"),
        ("path,keywords,rating\na.jpg,cat,dog,3\n", "line 2 has more cells"),
        ('path,keywords\na.jpg,x; y\nb.jpg,"Paris, France"\n', "line 3.*one keyword or several"),
        ("path,keywords\na.jpg," + "x" * 501, "line 2.*limit of 500"),
        (PLAIN * 3 + "a.jpg,\x1b[32mgreen\n", "line 13.*control character"),
        ("PK\3\4\x14\0\6\0\x08\0\0\0!\0[Content_Types].xml", "not text"),
    ],
)
def test_a_bad_sheet_is_refused_with_line_and_cause(sheet, content, message):
    with pytest.raises(InvalidInputError, match=message):
        by_picture(sheet, content)


def test_a_missing_or_oversized_sheet_is_refused(sheet, monkeypatch):
    with pytest.raises(NotFoundError):
        read_keywords(sheet)
    monkeypatch.setattr(limits, "CSV_BYTES", 9)
    with pytest.raises(LimitError, match="limit"):
        by_picture(sheet, PLAIN)
