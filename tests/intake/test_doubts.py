"""Which missing work an upload that matches nobody keeps from becoming 0."""

import pytest

from tests.intake.builders import CANVAS_IDS, canvas, folder, gradebook, gradescope, handmade, moodle, worksheet

MOODLE = "{}_assignsubmission_file/main.py"


def doubted(taken, download, stranger):
    """Return who is in doubt if Ann and Bo have handed in nothing that matches."""
    return taken.receive(download(cc303="c", dd404="d") | {stranger: "x"}).doubted


@pytest.mark.parametrize("name", ["aa102", "aa10", "aa1011", "aa011", "aa101_final", "aash", "ann", "A. Ash"])
def test_a_folder_with_a_mistyped_id_or_part_of_a_name_may_be_theirs(intake, name):
    assert doubted(intake(), folder, f"{name}/main.py") == ["aa101"]


@pytest.mark.parametrize("name", ["zz999", "aa122", "teststudent", "hannah", "Zed Young"])
def test_a_strangers_folder_holds_up_nobody(intake, name):
    assert doubted(intake(), folder, f"{name}/main.py") == []


@pytest.mark.parametrize(
    ("download", "name"),
    [
        (folder, "main.py"),
        (folder, "hw1 final (2)/main.py"),
        (canvas, "team3_77_78_main.py"),
        (canvas, "anon_x7_78_a.py"),
    ],
)
def test_an_upload_that_names_nobody_may_be_anybodys(intake, download, name):
    assert doubted(intake(), download, name) == ["aa101", "bb202"]


@pytest.mark.parametrize(
    ("download", "name"), [(canvas, "oakann_77_78_main.py"), (moodle, MOODLE.format("Annie Ash_77"))]
)
def test_another_form_of_a_name_may_be_theirs(intake, download, name):
    assert doubted(intake(), download, name) == ["aa101"]


@pytest.mark.parametrize("roster", [handmade(), handmade(canvas_user_id=CANVAS_IDS), gradebook()])
def test_a_test_student_with_a_similar_number_holds_up_nobody(intake, roster):
    assert doubted(intake(roster), canvas, "studenttest_5019_78_main.py") == []


@pytest.mark.parametrize(
    ("sheet", "download", "name"),
    [(gradebook(), canvas, "oakann_77_78_main.py"), (worksheet(), moodle, MOODLE.format("Ann Oak_77"))],
)
def test_another_number_on_the_platform_outweighs_a_shared_first_name(intake, sheet, download, name):
    assert doubted(intake().join(sheet), download, name) == []


def test_the_same_name_with_another_number_may_be_theirs(intake):
    assert doubted(intake(handmade(canvas_user_id=CANVAS_IDS)), canvas, "ashann_77_78_main.py") == ["aa101"]


def test_a_named_stranger_with_the_next_login_holds_up_nobody(intake):
    roster = handmade().replace("bb202", "bb203").replace("Bo Birch", "Zed Young")
    assert intake(roster).receive(gradescope(bb202="b", cc303="c")).doubted == []


def test_a_canvas_upload_may_be_that_of_anybody_who_has_only_a_login(intake):
    assert intake("id\naa101\nbb202\n").receive(canvas(aa101="a")).doubted == ["aa101", "bb202"]


def test_everybody_is_in_doubt_if_most_uploads_match_nobody(intake):
    assert intake().receive(folder(cc303="c", x1="x", y2="y")).doubted == ["aa101", "bb202", "dd404"]


def test_dozens_of_strangers_in_a_large_class_hold_up_nobody(intake):
    taken = intake("id\nabsent\n" + "".join(f"s{number}\n" for number in range(40)))
    assert taken.receive({f"s{number}.py": "" for number in range(65)}).doubted == []


def test_a_partner_shares_the_doubt(intake):
    roster = handmade(team_p1={"aa101": "Owls", "bb202": "Owls"})
    assert doubted(intake(roster), folder, "aa102/main.py") == ["aa101", "bb202"]
