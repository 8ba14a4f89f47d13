import io
from datetime import date
from functools import partial

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import Refusal
from core.tables import values
from core.tables.columns import Column, count_known
from core.tables.reading import Source, read_table
from core.tables.rows import Layout, rows
from core.tables.writing import guard, unguard

COLUMNS = [Column("name"), Column("concentration", ("conc",), {"M": 1, "mM": 1e-3, "µM": 1e-6}), Column("date")]
EXPECTED = [("Säure, rein", 0.05, date(2027, 1, 4)), ("b", 1.5, date(2027, 1, 25))]


def read(path):
    table = read_table(Source(path, path.name), partial(count_known, COLUMNS))
    found = rows(table, Layout.of(table, COLUMNS, {}))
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
    for line in (["Title"], [], ["Name", "Conc", "Date"], *EXPECTED):
        sheet.append(line)
    workbook.save(content := io.BytesIO())
    assert read(file(content.getvalue(), "a.xlsx")) == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('name,conc\na,"1,234"', "could mean 1234 or 1.234"),
        ("name;conc\na;0,5\nb;1.234", "could mean 1234 or 1.234"),
        ("name,date\na,01/04/2027", "day or the month"),
        ("name,date\na,March", "not a whole date"),
        ("name,conc (g/L)\na,1", "whether 'conc \\(g/L\\)' holds the concentration in M"),
        ("name,final conc\na,1", "whether 'final conc' holds"),
        ("name,conc\na,5 ppm", "not a number in M"),
        ("name,conc\na,10³", "not a number"),
        ("name,conc\na,inf", "not a number"),
        ("name,conc,conc\na,1,2", "Two columns"),
        ('name,conc\n"a,1\nb,2\n', "from line 2 on"),
        (b"\x89PNG\0\0\0", "not a text file"),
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
