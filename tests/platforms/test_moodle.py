import pytest

ENGLISH = "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Last modified (grade)\n"
GERMAN = "ID,Vollständiger Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,Zuletzt geändert\n"
ANN = "Ann Lee_7_assignsubmission_file/main.py"


def worksheet(headings, groups):
    rows = [f"Participant {n},Student {n},s{n}@x.org,Submitted,{group},,10.00,-\n" for n, group in groups.items()]
    return headings + "".join(rows)


def folder(prefix):
    return f"{prefix}_assignsubmission_file/main.py"


def folders_by_student(moodle):
    return {key: [name.partition("_assign")[0] for name in names] for key, names in moodle.work.items()}


@pytest.mark.parametrize(
    "name", [ANN, "Ann Lee_7_assignsubmission_file_/main.py", "Ann Lee_7_assignsubmission_file_main.py"]
)
def test_folders_and_flat_files_name_the_participant(section, name):
    assert list(section([name]).work) == ["Ann Lee_7"]


@pytest.mark.parametrize("headings", [ENGLISH, GERMAN])
def test_a_team_goes_to_its_members_and_not_to_the_participant_with_its_number(section, headings):
    sheet = worksheet(headings, {1: "Team B", 2: "Team A", 3: "Team A", 4: "Team C"})
    moodle = section([folder("Team A_1"), folder("Team B_2")], sheet)
    scores = {"Student 1_1": 3, "Student 2_2": 9, "Student 3_3": 9}
    assert folders_by_student(moodle) == {
        "Student 1_1": ["Team B_2"],
        "Student 2_2": ["Team A_1"],
        "Student 3_3": ["Team A_1"],
        "Student 4_4": [],
    }
    assert [row[5] for row in moodle.rows("moodle.csv", scores)[1:]] == ["3", "9", "9", ""]
    assert moodle.warnings == []


@pytest.mark.parametrize(
    ("group", "prefix"),
    [("R&D: the_best", "Ramp;D the best_2"), ("Default group", "Default group"), ("Team 1.1", "Team 1.1_2")],
)
def test_a_team_is_found_by_what_is_left_of_its_name(section, group, prefix):
    moodle = section([folder(prefix)], worksheet(ENGLISH, {1: group, 2: "Team 11"}))
    assert folders_by_student(moodle) == {"Student 1_1": [prefix], "Student 2_2": []}


@pytest.mark.parametrize("prefixes", [["Renamed_1"], ["Team A_1", "Team A_2"], ["AB_1"]])
def test_a_team_that_fits_no_single_group_goes_to_nobody(section, prefixes):
    moodle = section(map(folder, prefixes), worksheet(ENGLISH, {1: "Team A", 2: "A/B", 3: "A:B"}))
    assert moodle.upload(dict.fromkeys(prefixes, 9)).grade_count == 0
    assert [key for key, names in moodle.work.items() if names] == prefixes
    assert "does not match exactly one group" in moodle.warnings[0]


@pytest.mark.parametrize(
    ("prefix", "grade"), [("Team A_7", ""), ("Ann Lee_7", "9"), ("Ann Kim_7", "9"), ("Participant_7", "9")]
)
def test_without_a_group_column_a_number_counts_only_beside_its_name(section, prefix, grade):
    sheet = "Identifier,Full name,Status,Grade,Maximum Grade\nParticipant 7,Ann Lee,Submitted,,10.00\n"
    moodle = section([folder(prefix)], sheet)
    assert moodle.rows("moodle.csv", {prefix: 9})[1][3] == grade
    assert any("nobody gets it" in warning for warning in moodle.warnings) == (not grade)


def test_a_folder_without_an_owner_is_named_after_itself(section):
    assert list(section([folder("")]).work) == ["_assignsubmission_file"]


def test_an_older_moodle_gives_each_member_of_a_team_a_folder(section):
    moodle = section([folder("Team A-Student 2_2")], worksheet(ENGLISH, {1: "Team B", 2: "Team A"}))
    assert [row[5] for row in moodle.rows("moodle.csv", {"Team A-Student 2_2": 9})[1:]] == ["", "9"]


def test_another_platforms_id_is_not_taken_for_a_participants(section):
    moodle = section(["student2_1_901_main.py"], worksheet(ENGLISH, {1: "", 2: ""}))
    assert [row[5] for row in moodle.rows("moodle.csv", {"student2_1": 9})[1:]] == ["", "9"]


def test_a_grade_above_the_maximum_is_capped_with_a_warning(section):
    moodle = section([folder("Student 1_1")], worksheet(ENGLISH, {1: ""}))
    assert moodle.rows("moodle.csv", {"Student 1_1": "10.5"})[1][5] == "10"
    assert "has 10.5" in moodle.upload({"Student 1_1": "10.5"}).warnings[0]
    assert moodle.upload({"Student 1_1": 10}).warnings == ()


@pytest.mark.parametrize("headings", [ENGLISH, GERMAN])
@pytest.mark.parametrize(("old", "new"), [("10.00", "1.00E+01"), ("10.00", "１０.００"), ("\n", ",\n")])
def test_a_worksheet_that_a_spreadsheet_saved_still_caps(section, headings, old, new):
    moodle = section([folder("Student 1_1")], worksheet(headings, {1: ""}).replace(old, new))
    assert moodle.rows("moodle.csv", {"Student 1_1": 11})[1][5] == "10"


def test_a_maximum_that_is_too_low_does_not_flatten_the_grades(section):
    moodle = section([folder("Student 1_1")], worksheet(ENGLISH, {1: ""}).replace("10.00", "1.00"))
    assert moodle.rows("moodle.csv", {"Student 1_1": 8})[1][5] == "8"
    assert "maximum is 1.00" in moodle.upload({"Student 1_1": 8}).warnings[0]


@pytest.mark.parametrize(
    ("identifier", "maximum", "written"),
    [
        ("參與者7", "10.00", "7.5"),
        ("Teilnehmer/in7", '"10,0"', "7,5"),
        ("Deltager 7", "10", "7.5"),
        ("Elev7", '"10,00000"', "7,5"),
    ],
)
def test_a_worksheet_is_recognised_in_any_language(section, identifier, maximum, written):
    sheet = f"甲,乙,丙,丁,戊,己,庚\n{identifier},Ann Lee,a@x.org,已繳交,,{maximum},-\n"
    assert section([ANN], sheet).rows("moodle.csv", {"Ann Lee_7": "7.5"})[1][4] == written


@pytest.mark.parametrize("row", ["student01,Ann,a@x.org,3,2027,CS", "ab12,Ann,a@x.org,3,4.0,CS"])
def test_an_ordinary_roster_is_not_taken_for_a_worksheet(section, row):
    assert section(["ann.py"], f"login,name,email,section,year,major\n{row}\n").roster.platform is None


@pytest.mark.parametrize(
    ("headings", "group"),
    [
        ("Identifier,Status,Grade,Maximum Grade,Last modified (grade)", ""),
        ("Identifiant,Statut,Note,Note maximale,Dernière modification", ""),
        ("Identifiant,Statut,Groupe,Note,Note maximale,Dernière modification", "A,"),
    ],
)
def test_blind_marking_names_students_by_their_identifier(section, headings, group):
    rows = [f"Participant {n},Submitted for grading,{group},10.00,-\n" for n in (7, 8)]
    moodle = section([folder("Participant_7")], "".join([headings, "\n", *rows]))
    assert [student.member.person.name for student in moodle.students] == ["Participant 7", "Participant 8"]
    assert list(moodle.work) == ["Participant_7", "Participant_8"]


def test_the_teacher_is_told_about_a_second_upload(section):
    upload = section([folder("Student 1_1")], worksheet(ENGLISH, {1: ""})).upload({"Student 1_1": 8})
    assert "download the worksheet again" in upload.lines({"moodle.csv": "moodle.csv"})[1]


def test_a_scale_gets_a_warning(section):
    sheet = 'Identifier,Full name,Status,Grade,Scale\nParticipant 7,Ann Lee,Submitted,,"Fail\nPass"\n'
    assert "on a scale" in section([ANN], sheet).upload({"Ann Lee_7": 8}).warnings[0]


def test_without_a_worksheet_there_is_no_sheet_and_column_gets_a_warning(section):
    upload = section([ANN]).upload({"Ann Lee_7": 8}, column="Grade")
    assert upload.sheets == {}
    assert "grading worksheet" in upload.lines({})[0]
    assert "--column is not used" in upload.warnings[0]


@pytest.mark.parametrize("above", ["sep=,\n", "Week 3,,\n\n"])
def test_the_upload_starts_with_its_headings(section, above):
    moodle = section([folder("Student 1_1")], above + worksheet(ENGLISH, {1: ""}))
    assert [row[5] for row in moodle.rows("moodle.csv", {"Student 1_1": 7})] == ["Grade", "7"]
