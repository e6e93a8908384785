"""Reading sheets: delimiters, quotes, encodings, workbooks and columns."""

import csv
import io
import re
import zipfile
from datetime import date, datetime
from xml.sax.saxutils import escape

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.intake.roster import Roster
from grader.model.errors import AuthorError, UsageError
from grader.sheets import delimited, reader, tables, workbooks


@pytest.fixture
def save(tmp_path):
    def save(content):
        path = tmp_path / "sheet"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def workbook(**tabs):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in tabs.items():
        tab = book.create_sheet(name)
        for row in rows:
            tab.append(row)
    return book


def saved(book):
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def xlsx(rows):
    return saved(workbook(Sheet1=rows))


def ods(rows):
    def cell(value):
        if isinstance(value, dict):
            return "<table:table-cell " + " ".join(f'{name}="{each}"' for name, each in value.items()) + "/>"
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{escape(value)}</text:p></table:table-cell>'
        if isinstance(value, date):
            return f'<table:table-cell office:value-type="date" office:date-value="{value.isoformat()}"/>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    # LibreOffice pads a formatted tab to its full size.
    blank = '<table:table-cell table:number-columns-repeated="1024"/>'
    padding = f'<table:table-row table:number-rows-repeated="1048000">{blank}</table:table-row>'
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows) + padding
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Sheet1">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return buffer.getvalue()


def read(path):
    return tables.read_table(path, ("student", "score"), ("comment",), prose=["comment"], ignored=["name"])


def values(path):
    return [list(record.cells.values()) for record in read(path).records]


def people(path):
    return [(member.person.key, member.person.name) for member in Roster(path).members]


@given(
    st.lists(st.lists(st.text('a ,;\t|"\n'), max_size=4), min_size=1, max_size=4),
    st.sampled_from(list(delimited.DELIMITERS)),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_valid_csv_is_split_as_the_csv_module_splits_it(rows, delimiter, quoting):
    csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=quoting, lineterminator="\n").writerows(rows)
    expected = csv.reader(io.StringIO(text.getvalue()), delimiter=delimiter)
    assert list(delimited.split_rows(text.getvalue(), delimiter)) == [delimited.CsvRow(row) for row in expected]


@pytest.mark.parametrize(
    "comment", ["Good, but slow, and long", '"Good" work', 'A 12" ruler', '"Good, really" it is', 'Say "a, b"', "a,b"]
)
def test_a_last_comment_needs_no_quoting(save, comment):
    path = save(f'student,score,comment\nann,3,{comment}\nbo,1,"Fine"\n')
    assert values(path) == [["ann", "3", comment], ["bo", "1", "Fine"]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('student,score,comment\nann,3,"Good\nbo,1,A 12" ruler\n', "quotation mark is never closed"),
        ('student,score,comment\nann,3,"Good\nbo,1,"Fine"\n', "quotation mark is never closed"),
        ("student,score,comment\nann,3,5,Good\n", "comma may have split"),
        ("student,score,comment\nLee, Ann,3,Good\n", "comma may have split"),
        ("student,comment,score,name\nann,Good, but slow,3,\n", "comma may have split"),
        ("student;comment;score\nann;Good; slow;3\n", "semicolon may have split"),
    ],
)
def test_a_row_that_cannot_be_split_is_an_error_with_the_cause(save, text, cause):
    with pytest.raises(AuthorError, match=f"^[^\n]*sheet:2: A {cause}[^\n]*$"):
        read(save(text))


@pytest.mark.parametrize(
    "text",
    [
        "Student,Score,Comments\nann,3,Good\n",
        "student,score,comment\nann,3,Good,,\n",
        'student, score, comment\nann, 3, "Good" ,\n',
        "student,score,comment,name,empty\nann,3,Good,Ann Lee,\n",
    ],
)
def test_harmless_differences_give_no_warning(save, text):
    assert values(save(text)) == [["ann", "3", "Good"]]
    assert read(save(text)).warnings == []


def test_every_unread_column_is_named(save):
    [warning] = read(save("student,Late?,score,comment,Comments,\nann,yes,3,a,b,c\n")).warnings
    assert "The columns `Late?`, `Comments`, number 6 of " in warning


def test_a_rosters_unread_columns_are_named_unless_it_is_a_platforms(save):
    [warning] = Roster(save("id,name,email,team,Dropped\n1,Ann,a@x.org,T,yes\n")).warnings
    assert "The column `Dropped` of " in warning
    assert Roster(save("Student,ID,Section,Quiz (7)\nAnn,1,S,4\n")).warnings == []


def test_a_wrong_sheet_is_not_checked_to_its_end(save):
    seen = []

    def refuse(record):
        seen.append(record)
        raise ValueError("No such student.")

    with pytest.raises(AuthorError, match="sheet:22: The last 480 rows went unchecked"):
        tables.parse_each(read(save("student,score\n" + "ann,1\n" * 500)).records, refuse)
    assert len(seen) == 20


@pytest.mark.parametrize(
    ("encoding", "names", "warning"),
    [
        ("cp1252", ["Zoë Brontë", "Iñigo Muñoz", "Ann Lee"], ""),
        ("cp1251", ["Иван Петров", "Ольга Смирнова", "Пётр Ильин"], "read as Windows-1251. If `Иван Петров`"),
        ("cp949", ["김민준", "이서연", "박지훈"], "read as Korean. If `김민준`"),
        ("big5", [family + given for family in "陳林黃" for given in ("志明", "雅婷", "俊傑")], "read as Big5"),
        ("gbk", [family + given for family in "王李杨张" for given in ("伟", "娜", "秀英")], "read as GBK. If `王伟`"),
        ("shift_jis", ["佐藤 太郎", "鈴木 花子", "田中 さくら"], "read as Shift-JIS. If `佐藤 太郎`"),
    ],
)
def test_a_roster_may_be_in_a_code_page(save, encoding, names, warning):
    expected = [(f"s{number}", name) for number, name in enumerate(names)]
    path = save("\r\n".join(["id,name", *map(",".join, expected)]).encode(encoding))
    assert people(path) == expected
    assert [warning in each for each in Roster(path).warnings] == [True] * bool(warning)


def test_a_list_too_short_to_tell_its_code_page_keeps_its_ids_and_gets_a_warning(save):
    roster = Roster(save("id,name\ns1,王伟\ns2,李娜\ns3,杨秀英\n".encode("gbk")))
    assert roster.ids == {"s1", "s2", "s3"}
    assert "does not state its encoding" in roster.warnings[0]


def test_a_sheet_that_fits_no_encoding_is_refused(save):
    with pytest.raises(UsageError, match="Save it as CSV UTF-8"):
        Roster(save(b"id,name\nal1,\x81 \x98 \xff\n"))


def test_a_last_name_column_may_hold_a_comma(save):
    assert people(save("id,name\nal1,Lee, Ann\n")) == [("al1", "Lee, Ann")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,id\nLee, Ann,al1\n", "2: A comma may have split"),
        ('id,name\nal1,"Ann\nbr2,Bo"\n', "2: A quotation mark is not closed"),
        ("id,name\n2.02701E+11,Ann\n", "2: A spreadsheet has rounded this id"),
        ("Student,ID,Section\nAnn,1,S1\nAnn,1,S2\n", "3: `ann_1` is on row 2 too. Remove one.$"),
        ("name\nAnn\nAnn\n", "3: .* or add an `id` column"),
    ],
)
def test_a_damaged_roster_is_an_error_with_the_cause(save, text, message):
    with pytest.raises(AuthorError, match=message):
        Roster(save(text))


@pytest.mark.parametrize("form", [xlsx, ods])
def test_a_workbooks_cells_are_read_as_they_are_shown(save, form):
    rows = [
        ["Week 3"],
        ["Student", "Score", "Comment"],
        [202701234567, 0.1 + 0.2, 'Zoë, "hi"'],
        ["007", 4, datetime(2027, 3, 4, 22, 30)],
        ["cy", "#N/A", date(2027, 3, 4)],
    ]
    path = save(form(rows))
    assert values(path) == [
        ["202701234567", "0.3", 'Zoë, "hi"'],
        ["007", "4", "2027-03-04 22:30:00"],
        ["cy", "#N/A", "2027-03-04"],
    ]
    assert [record.where.line for record in read(path).records] == [3, 4, 5]


def test_a_merged_cell_counts_for_each_of_its_rows(save):
    book = workbook(Teams=[["id", "team"], ["ann", "Red"], ["bo"], ["cy"]])
    book["Teams"].merge_cells("B2:B3")
    assert [member.group for member in Roster(save(saved(book))).members] == ["Red", "Red", ""]


@pytest.mark.parametrize(
    ("number_format", "value", "text"),
    [("0%", 0.8, "80%"), ("0.00%", 1, "100%"), ("0.0 %", 0.07, "7%"), ('0.0"%"', 0.8, "0.8"), ("0.0", 0.8, "0.8")],
)
def test_a_percentage_is_read_as_in_a_csv_file(save, number_format, value, text):
    book = workbook(Notes=[[0.5]], Marks=[[], [None, "student", "score"], [None, "ann", value], [None, "bo", 0.5]])
    book["Marks"]["C3"].number_format = number_format
    assert values(save(saved(book))) == [["ann", text, ""], ["bo", "0.5", ""]]


@pytest.mark.parametrize(
    ("number_format", "text"), [("m/d/yy h:mm", "2027-03-04 00:00:00"), ('d"th" mmm yyyy', "2027-03-04")]
)
def test_midnight_is_a_time_of_day_only_where_the_cell_shows_it(save, number_format, text):
    book = workbook(Dates=[["student", "score"], ["ann", datetime(2027, 3, 4)]])
    book["Dates"]["B2"].number_format = number_format
    assert values(save(saved(book))) == [["ann", text, ""]]


def test_an_ods_file_has_percentages_and_merged_cells_too(save):
    share = {"office:value-type": "percentage", "office:value": 0.8}
    rows = [
        ["student", "score", "comment"],
        ["ann", share | {"table:number-columns-repeated": 2}],
        ["bo", share | {"table:number-rows-spanned": 2}, 0.8],
        ["cy"],
        ["di", 0.8],
    ]
    expected = [["ann", "80%", "80%"], ["bo", "80%", "0.8"], ["cy", "80%", ""], ["di", "0.8", ""]]
    assert values(save(ods(rows))) == expected


@pytest.mark.parametrize(
    ("result", "is_computed", "text"),
    [("", False, "=2-2"), ("0", False, "=2-2"), ("0", True, "0"), ("4", False, "4")],
)
def test_a_formula_without_a_result_is_neither_empty_nor_zero(save, result, is_computed, text):
    book = workbook(Marks=[["student", "score"], ["ann", "=2-2"]])
    book.calculation.fullCalcOnLoad = not is_computed
    with zipfile.ZipFile(io.BytesIO(saved(book))) as source, zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
        for name in source.namelist():
            copy.writestr(name, re.sub(rb"<v ?/>|<v></v>", f"<v>{result}</v>".encode(), source.read(name)))
    assert values(save(buffer.getvalue())) == [["ann", text, ""]]


def test_the_tab_with_the_headings_is_read_and_the_others_are_named(save):
    rows = [["student", "score"], ["ann", 1]]
    book = workbook(Notes=[["Be kind"]], Old=rows, New=[rows[0], ["ann", 2]], Blank=[])
    with pytest.raises(UsageError, match="could be meant: `Old`, `New`"):
        read(save(saved(book)))
    book["Old"].sheet_state = "hidden"
    path = save(saved(book))
    assert values(path) == [["ann", "2", ""]]
    assert read(path).warnings == [f"Only the tab `New` of {path} is used, and not `Notes`, `Old`."]


@pytest.mark.parametrize(("corner", "message"), [("CV20001", "row 20,001 and column 100"), ("XFD1048576", "limit")])
def test_a_workbook_with_a_far_cell_is_refused(save, corner, message):
    book = workbook(Marks=[["student", "score"]])
    book["Marks"][corner] = "x"
    with pytest.raises(UsageError, match=message):
        read(save(saved(book)))


def test_a_file_over_the_size_limits_is_refused(save):
    with pytest.raises(UsageError, match="larger than a sheet may be, which is 20 MB"):
        read(save(b"student,score\n".ljust(reader.MAX_BYTES + 1)))
    with pytest.raises(UsageError, match="more than 2,000,000 cells"):
        read(save("student,score\n" + "a,1\n" * 1_000_000))
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", "")
        archive.infolist()[0].file_size = workbooks.MAX_UNPACKED_BYTES + 1
    with pytest.raises(UsageError, match="unpacks to more than 200 MB"):
        read(save(buffer.getvalue()))


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:2000],
        lambda data: data.replace(b"xl/", b"yl/"),
        lambda data: b"\xd0\xcf\x11\xe0" + data[:900],
    ],
)
def test_a_damaged_workbook_is_refused(save, damage):
    with pytest.raises(UsageError, match="as a workbook"):
        read(save(damage(xlsx([["student", "score"]]))))


def test_an_empty_file_is_called_that(save):
    with pytest.raises(UsageError, match="is empty"):
        read(save(""))
