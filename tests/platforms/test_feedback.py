"""The zip files of feedback, checked against a model of how each platform finds a file's student."""

import pytest

from grader.platforms.canvas import Canvas
from grader.platforms.feedback import Recipient
from grader.platforms.moodle import Moodle

GRADEBOOK = 'Student,ID,Section\n"Lee, Ann",11,A\n"Roe, Bo",12,A\n"Poe, Cy",13,A\n'
TEAM_ROSTER = "id,name,canvas user id,team\nal,Ann Lee,11,Owls\nbr,Bo Roe,12,Owls\ncp,Cy Poe,13,\n"
WORKSHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade
Participant 7,Ann Lee,ann@x.org,Submitted,,10.00
Participant 8,Bo_9_Roe,bo@x.org,Submitted,,10.00
Participant 9,Cy Poe,cy@x.org,No submission,,10.00
"""


def layout(platform, section):
    """Lay out the whole class. Students have their roster's key, if they are on it."""
    recipients = []
    for student in section.students:
        attempt = student.attempts[-1] if student.attempts else None
        key = (student.member or student).person.key
        recipients.append(Recipient(key, student.uploader, student.member, attempt))
    is_own_sheet = section.roster and section.roster.platform and section.roster.platform.name == platform.name
    return platform.feedback_layout(recipients, section.roster.sheet if is_own_sheet else None)


def canvas_readers(path, attachments, groups=(), anonymous=None):
    """Return the users who see a re-uploaded file. `attachments` has those of each user's current submission."""
    pieces = [piece for piece in path.rpartition("/")[2].split("_") if piece != "LATE"]
    if pieces[0] == "anon":
        user, attachment = (anonymous or {}).get(pieces[1]), int(pieces[2])
    else:
        user, attachment = [int(piece) for piece in pieces if piece.isdecimal()][:2]
    if pieces[-1].startswith("link") or attachment not in attachments.get(user, ()):
        return set()
    return next((group for group in groups if user in group), {user})


def canvas_delivery(paths, *site, **more):
    return {key: canvas_readers(path, *site, **more) for key, path in paths.items()}


def moodle_reader(path, numbers, is_old):
    """Return who has the number in a path. Old versions split the whole path, and newer ones each part of it."""
    for part in [path] if is_old else path.split("/"):
        pieces = part.split("_", 4)
        is_complete = len(pieces) >= (5 if is_old else 4) and pieces[2:4] == ["assignsubmission", "file"]
        if is_complete and pieces[1].isdecimal() and int(pieces[1]) in numbers:
            return numbers[int(pieces[1])]
    return None


def folders(*prefixes):
    return [f"{prefix}_assignsubmission_file/main.py" for prefix in prefixes]


@pytest.mark.parametrize(
    ("files", "serial"), [(["leeann_11_1002_a.py", "leeann_11_998_b.py"], 1002), (["leeann_11_text.html"], 0)]
)
def test_a_canvas_attempt_has_its_highest_attachment_id(section, files, serial):
    [attempt] = section(files).download.attempts
    assert attempt.serial == serial


def test_canvas_reaches_each_student_who_handed_in_a_file(section):
    files = ["leeann_LATE_11_901_link.py", "leeann_11_900_a.py", "roebo_12_text.html"]
    found = layout(Canvas(), section(files, GRADEBOOK))
    assert canvas_delivery(found.paths, {11: {900, 901}}) == {"leeann_11": {11}}
    assert "only for a student who handed in a file" in found.advice[-1]


def test_numbers_in_a_name_are_not_read_as_canvas_ids(section):
    found = layout(Canvas(), section(["ann_12_13_lee_1100_9010_main.py"]))
    assert canvas_delivery(found.paths, {12: {13}, 1100: {9010}}) == {"ann_12_13_lee_1100": {1100}}


def test_an_anonymous_id_of_digits_is_not_read_as_a_users(section):
    found = layout(Canvas(), section(["LATE_anon_12345_901_main.py"]))
    assert canvas_delivery(found.paths, {11: {901}}, anonymous={"12345": 11}) == {"anon_12345": {11}}


@pytest.mark.parametrize(
    "files",
    [["owls_11_901_main.py"], ["annleeandboroe_11_901_main.py"], ["leeann_11_901_main.py", "roebo_12_901_main.py"]],
)
def test_a_canvas_group_gets_one_shared_path_and_no_personal_page(section, files):
    found = layout(Canvas(), section([*files, "poecy_13_903_main.py"], TEAM_ROSTER))
    site = {11: {901}, 12: {901}, 13: {903}}, [{11, 12}]
    [(path, members)] = found.team_paths.items()
    assert canvas_delivery(found.paths, *site) == {"cp": {13}}
    assert canvas_readers(path, *site) == {11, 12}
    assert sorted(members) == ["al", "br"]


@pytest.mark.parametrize("roster", [GRADEBOOK, "id,name,canvas user id\nal,Ann Lee,11\n"])
def test_a_canvas_group_that_the_roster_lacks_is_known_by_its_name(section, roster):
    found = layout(Canvas(), section(["teamlee_11_901_main.py"], roster))
    assert found.paths == {}
    assert len(found.team_paths) == 1


def test_a_partner_outside_a_canvas_group_cannot_be_reached(section):
    found = layout(Canvas(), section(["leeann_11_901_main.py"], TEAM_ROSTER))
    assert canvas_delivery(found.paths, {11: {901}}) == {"al": {11}}
    assert found.team_paths == {}


@pytest.mark.parametrize(("listed", "name"), [("Ann Lee", "leeannmarie"), ("Zoë O'Neil-Li", "oneillizoe")])
def test_another_form_of_a_name_is_not_taken_for_a_group(section, listed, name):
    found = layout(Canvas(), section([f"{name}_11_901_main.py"], f"id,name,canvas user id\nal,{listed},11\n"))
    assert list(found.paths) == ["al"]


@pytest.mark.parametrize(
    ("roster", "is_warned"), [("", True), ("student,canvas user id\nal,11\n", True), (GRADEBOOK, False)]
)
def test_without_names_the_teacher_is_warned_of_canvas_groups(section, roster, is_warned):
    found = layout(Canvas(), section(["leeann_11_901_main.py"], roster))
    assert len(found.paths) == 1
    assert any("whole group" in line for line in found.advice) is is_warned


@pytest.mark.parametrize("is_old", [True, False])
def test_a_worksheet_reaches_everybody_in_every_version_of_moodle(section, is_old):
    found = layout(Moodle(), section(folders("Ann Lee_7", "Bo 9 Roe_8"), WORKSHEET))
    numbers = {7: "Ann Lee_7", 8: "Bo_9_Roe_8", 9: "Cy Poe_9"}
    assert {moodle_reader(path, numbers, is_old): key for key, path in found.paths.items()} == {
        key: key for key in numbers.values()
    }
    assert "grades first" in found.advice[0]


def test_the_page_of_a_student_who_left_moodle_reaches_nobody(section):
    sheet = WORKSHEET.replace("Bo_9_Roe", "Bo_9_assignsubmission_file")
    found = layout(Moodle(), section(folders("Ann Lee_7"), sheet))
    assert moodle_reader(found.paths["Bo_9_assignsubmission_file_8"], {9: "Cy"}, is_old=False) is None


def test_without_a_worksheet_moodle_reaches_those_with_a_folder_of_their_own(section):
    found = layout(Moodle(), section(folders("Ann Lee_12", "Cy Poe_5", "Di Zed_6"), TEAM_ROSTER))
    numbers = {12: "al", 5: "cp", 6: "Di Zed_6"}
    assert {key: moodle_reader(path, numbers, False) for key, path in found.paths.items()} == {
        key: key for key in numbers.values()
    }
    assert "give the grading worksheet" in found.advice[-1]


def test_without_a_roster_the_file_name_lets_the_teacher_check_the_student(section):
    found = layout(Moodle(), section(folders("Ann Lee_7")))
    assert found.paths["Ann Lee_7"].endswith("/feedback-annlee.html")
    assert "Before you confirm" in found.advice[-1]


def team_worksheet(heading):
    rows = [f"Participant {n},Student {n},s{n}@x.org,Submitted,Owls,,10.00,-\n" for n in (7, 8)]
    return f"Identifier,Full name,Email address,Status,{heading},Grade,Maximum Grade,Modified\n" + "".join(rows)


@pytest.mark.parametrize("heading", ["Group", "Ryhmä"])
@pytest.mark.parametrize("group_id", [3, 7])
def test_a_moodle_group_gets_one_shared_path_with_its_id(section, heading, group_id):
    found = layout(Moodle(), section(folders(f"Owls_{group_id}"), team_worksheet(heading)))
    [(path, members)] = found.team_paths.items()
    assert found.paths == {}
    assert moodle_reader(path, {group_id: "Owls"}, is_old=False) == "Owls"
    assert members == ("Student 7_7", "Student 8_8")


def test_a_moodle_group_whose_id_is_an_outsiders_number_gets_no_page(section):
    sheet = team_worksheet("Group") + "Participant 9,Student 9,s9@x.org,Submitted,Bats,,10.00,-\n"
    found = layout(Moodle(), section(folders("Owls_9", "Bats_4"), sheet))
    assert list(found.team_paths.values()) == [("Student 9_9",)]
    assert "another participant" in found.advice[-1]


@pytest.mark.parametrize(
    ("prefixes", "roster"),
    [
        pytest.param(["Owls-Student 7_7"], team_worksheet("Group"), id="a folder for each member"),
        pytest.param(["Owls_7"], WORKSHEET, id="that column removed"),
        pytest.param(["Owls_7", "Cy Poe_3", "Bo Roe_4"], TEAM_ROSTER, id="the name of a roster's team"),
        pytest.param(["Owls_7"], "id,name\nal,Ann Lee\n", id="names that are nobody's"),
        pytest.param(["Owls_7", "Team 2_8"], "", id="a word for a team"),
        pytest.param(["Owls_7", "Default group"], "", id="the default group"),
    ],
)
def test_moodle_gets_no_pages_for_teams_whose_group_ids_are_not_known(section, prefixes, roster):
    found = layout(Moodle(), section(folders(*prefixes), roster))
    assert found.paths == {}
    assert found.team_paths == {}
    assert "by teams" in found.advice[0]
