import gzip
import io
import zipfile
from datetime import date

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import Refusal
from core.tables import values
from core.tables.choices import Choices
from core.tables.columns import Column
from core.tables.reading import Wanted, read_table
from core.tables.rows import Layout, rows
from core.tables.source import Source
from core.tables.writing import guard, unguard
from experiments.services.doses import CONCENTRATION

COLUMNS = [Column("name"), CONCENTRATION, Column("date")]
EXPECTED = [("Säure, rein", 0.05, date(2027, 1, 4)), ("b", 1.5, date(2027, 1, 25))]


def read(path, **choices):
    table = read_table(Source(path, path.name, Choices(**choices)), Wanted(COLUMNS, [["name"]]))
    found = rows(table, Layout.settled(table, COLUMNS, Choices(**choices)))
    return [(row.text("name"), row.quantity("concentration"), row.day("date")) for row in found]


@pytest.mark.parametrize(
    "content",
    [
        'name,concentration_M,date\n"Säure, rein",0.05,2027-01-04\nb,1.5,2027-01-25',
        "My lab, day 1\n\nNAME;Conc. (M);Date\r\nSäure, rein;0,05;4.1.2027\r\n;;\r\nb;1,500;25.1.2027\r\n".encode(
            "cp1252"
        ),
        "Date\tName\tConc / mM\n01/04/2027\tSäure, rein\t50\n01/25/2027\tb\t1 500\n".encode("utf-16"),
        '\ufeffsep=,\nname, conc in μM, date\n"Säure, rein", 5e4, 4 Jan 2027\nb, 1.5 M, "January 25, 2027"\n',
        'name,conc,date,\n,[mM],-,\n"Sa\u0308ure, rein",５０,2027-01-04,\nb,1500,2027-01-25,',
    ],
    ids=["clean", "german-excel", "unicode-text", "units", "row-of-units"],
)
def test_files_as_people_save_them_read_alike(file, content):
    assert read(file(content)) == EXPECTED


def test_workbook_is_read_from_the_sheet_that_has_the_columns(file):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes", "on", "this"])
    sheet = workbook.create_sheet()
    for line in (["Title"], [], ["Name", "Conc (M)", "Date"], *EXPECTED):
        sheet.append(line)
    workbook.save(content := io.BytesIO())
    assert read(file(content.getvalue(), "a.xlsx")) == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('name,conc_M\na,"1,234"', "could mean 1234 or 1.234"),
        ("name;conc_M\na;0,5\nb;1.234", "could mean 1234 or 1.234"),
        ("name,date\na,01/04/2027", "day or the month"),
        ("name,date\na,March", "not a whole date"),
        ("name,conc (wt%)\na,1", "in 'wt%', which Eudio cannot convert"),
        ("name,stock conc\na,1", "Does 'stock conc' hold the concentration"),
        ("name,conc\na,5 drops", "not a number in M"),
        ("name,conc\na,50", "50 is unlikely to be in M"),
        ("name,conc\na,10³", "not a number"),
        ("name,conc\na,inf", "not a number"),
        ("name,conc,conc\na,1,2", "Two columns"),
        ('name,conc\n"a,1\nb,2\n', "from row 2 on"),
        (b"\x89PNG\0\0\0", "neither a text file"),
        ("\n\n", "empty"),
    ],
)
def test_what_is_ambiguous_or_broken_is_refused_with_the_cause(file, content, cause):
    with pytest.raises(Refusal, match=cause):
        read(file(content))


@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(".,"))
def test_any_number_reads_back_under_its_decimal_mark(value, mark):
    assert values.number(repr(value).replace(".", mark), mark) == (value, "")


@given(st.text("'=+-@1a."))
def test_guarded_text_comes_back_and_is_no_formula(text):
    assert unguard(guard(text)) == text
    assert not guard(text).startswith(("=", "@", "+a", "-a"))


def test_umlaut_far_into_a_windows_file_is_read(file):
    content = "name,conc\n" + f"{'a' * 1000},0.1\n" * 5000 + "Säure,0.2\n"
    assert read(file(content.encode("cp1252")))[-1][0] == "Säure"


def test_user_can_overrule_encoding_separator_and_header(file):
    path = file("name:conc\nx:0.3\nname:conc\nKwas żółty:0.1\n".encode("cp1250"))
    assert read(path, encoding="cp1250", separator=":", header_row=3) == [("Kwas żółty", 0.1, None)]
    bare = file("a,0.1\nb,0.2\n")
    chosen = {"name": "column 1", "concentration": "column 2"}
    assert [line[:2] for line in read(bare, header_row=0, columns=chosen)] == [("a", 0.1), ("b", 0.2)]


def saved(workbook):
    workbook.save(content := io.BytesIO())
    return content.getvalue()


def test_number_formats_and_merged_headings_give_their_units(file):
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    for line in (["Screening", None], ["Name", "Conc"], [None, "mM"], ["a", 5], ["b", 20]):
        sheet.append(line)
    sheet.merge_cells("A1:B1")
    sheet.merge_cells("A2:A3")
    sheet["B5"].number_format = '0.0" µM"'
    assert read(file(saved(workbook), "a.xlsx")) == [("a", 0.005, None), ("b", 2e-5, None)]


def rewritten(content, old, new):
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(out := io.BytesIO(), "w", 8) as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return out.getvalue()


def two_rows():
    workbook = openpyxl.Workbook()
    workbook.active.append(["name"])
    workbook.active.append(["glycine"])
    return saved(workbook)


def test_sheet_that_is_formatted_to_its_end_loads(file):
    empty = b"".join(b'<row r="%d"><c r="A%d" s="0"/></row>' % (row, row) for row in range(3, 2**20 + 1))
    assert read(file(rewritten(two_rows(), b"</sheetData>", empty + b"</sheetData>"), "a.xlsx"))[0][0] == "glycine"


FAR_AWAY = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", lambda: rewritten(two_rows(), b"glycine", b"x" * 60_000_000), "150 times its size"),
        ("a.xlsx", lambda: rewritten(two_rows(), b"glycine", b"x" * 2_000_000), "Row 2 of a.xlsx has more than"),
        ("a.xlsx", lambda: rewritten(two_rows(), b"</sheetData>", FAR_AWAY), "far from the rest"),
        ("a.xlsx", lambda: two_rows()[:-100], "not a whole XLSX"),
        ("a.csv.gz", lambda: gzip.compress(b"name\na" + b"\n" * 20_000_000), "2,000,000 empty lines"),
        ("a.csv.gz", lambda: gzip.compress(b"name\n" + b"a\n" * 30_000_000), "150 times its size"),
    ],
)
def test_limits_hold_for_every_format(file, name, content, cause):
    with pytest.raises(Refusal, match=cause):
        read(file(content(), name))
