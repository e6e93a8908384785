"""Whose work a teammate's upload is, in a course."""

import pytest

from tests.intake.builders import CANVAS_IDS, NAMES, canvas, folder, handmade

TEAMS = {"aa101": "Owls", "bb202": "Owls", "cc303": "Bats", "dd404": "Bats"}
NEXT_TEAMS = {"aa101": "Owls", "cc303": "Owls", "bb202": "Bats", "dd404": "Bats"}
OWLS = {"aa101": ["a"], "bb202": ["a"]}


@pytest.mark.parametrize("heading", ["team", "team_p1", "Team P1"])
def test_a_teams_only_upload_counts_for_all(intake, heading):
    assert intake(handmade(**{heading: TEAMS})).receive(folder(aa101="a")).work == OWLS


@pytest.mark.parametrize(("first", "second"), [("Owls", "owls."), ("2", "2.0"), ("Team 1", "team1")])
def test_a_teams_name_may_be_typed_in_two_ways(intake, first, second):
    assert intake(handmade(team_p1={"aa101": first, "bb202": second})).receive(folder(aa101="a")).work == OWLS


def test_another_assignments_teams_share_nothing(intake):
    taken = intake(handmade(team_hw1=TEAMS)).receive(folder(aa101="a"))
    assert taken.work == {"aa101": ["a"]}
    assert taken.doubted == []


def test_individual_work_is_not_credited_to_a_teammate(intake):
    taken = intake(handmade(team=TEAMS)).receive(folder(aa101="a", cc303="c", dd404="d"))
    assert "bb202" not in taken.work
    assert taken.doubted == ["bb202"]


def test_naming_the_team_assignment_settles_individual_work(intake):
    taken = intake(handmade(team=TEAMS)).receive(folder(aa101="a", cc303="c", dd404="d"))
    assert taken.set_roster(handmade(team_hw1=TEAMS)).doubted == []


def test_groups_that_turn_out_to_be_tutorials_share_nothing(intake):
    taken = intake(handmade(group=TEAMS)).receive(folder(aa101="a"))
    assert taken.set_roster(handmade(tutorial=TEAMS)).work == {"aa101": ["a"]}


@pytest.mark.parametrize("later", [handmade(team=NEXT_TEAMS), handmade(), handmade(team_hw1=NEXT_TEAMS)])
def test_later_teams_do_not_change_earlier_credit(intake, later):
    assert intake(handmade(team=TEAMS)).receive(folder(aa101="a")).set_roster(later).work == OWLS


def test_teams_that_are_formed_later_do_not_share_earlier_work(intake):
    taken = intake().receive(folder(aa101="a")).set_roster(handmade(team=TEAMS))
    assert taken.work == {"aa101": ["a"]}
    assert "give the roster a column `team p1`" in taken.warnings[0]


def test_a_student_who_joins_a_team_later_does_not_get_its_earlier_work(intake):
    taken = intake(handmade(["aa101", "bb202"], team=TEAMS)).receive(folder(aa101="a"))
    assert taken.set_roster(handmade(team=dict.fromkeys(NAMES, "Owls"))).work == OWLS


def test_a_stragglers_work_goes_to_the_team_of_that_time(intake):
    taken = intake(handmade(team=TEAMS)).receive(folder(aa101="a")).set_roster(handmade(team=NEXT_TEAMS))
    assert taken.receive(folder(cc303="c")).work == OWLS | {"cc303": ["c"], "dd404": ["c"]}


def test_an_assignments_own_column_corrects_its_teams(intake):
    taken = intake(handmade(team=TEAMS)).receive(folder(aa101="a")).set_roster(handmade(team_p1=NEXT_TEAMS))
    assert taken.work == {"aa101": ["a"], "cc303": ["a"]}


def test_a_partner_keeps_their_team_under_a_new_id(intake):
    taken = intake(handmade(team=TEAMS)).receive(folder(aa101="a"))
    assert taken.set_roster(handmade(team=TEAMS).replace("bb202,", "zz999,")).work["zz999"] == ["a"]


@pytest.mark.parametrize("heading", ["team", "team_p1"])
def test_a_dropped_students_upload_still_counts_for_their_partner(intake, heading):
    taken = intake(handmade(**{heading: TEAMS})).receive(folder(aa101="a"))
    assert taken.set_roster(handmade(list(NAMES)[1:], **{heading: TEAMS})).work == OWLS


def test_the_upload_of_one_who_dropped_before_grading_may_be_their_partners(intake):
    taken = intake(handmade(team_p1=TEAMS)).set_roster(handmade(list(NAMES)[1:], team_p1=TEAMS))
    assert taken.receive(folder(aa101="a", cc303="c")).doubted == ["bb202"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (folder(aa101="a"), folder(bb202="b")),
        (canvas(aa101="a"), canvas(aa101="a") | canvas(901, bb202="b")),
        ({"owls_5011_900_main.py": "a"}, {"owls_5012_901_main.py": "b"}),
        ({"p1_aa101_bb202.py": "a"}, folder(bb202="b")),
        ({"Owls_3_assignsubmission_file/main.py": "a"}, folder(bb202="b")),
    ],
)
def test_a_partners_later_upload_is_the_teams_next_attempt(intake, first, second):
    roster = handmade(team_p1=TEAMS | {"cc303": "Owls"}, canvas_user_id=CANVAS_IDS)
    taken = intake(roster).receive(first).receive(second)
    assert taken.work == {key: ["a", "b"] for key in ("aa101", "bb202", "cc303")}


def test_partners_uploads_in_one_download_stay_their_own(intake):
    taken = intake(handmade(team_p1=TEAMS | {"cc303": "Owls"})).receive(folder(aa101="a", bb202="b"))
    assert taken.work == {"aa101": ["a"], "bb202": ["b"]}
    assert taken.doubted == ["cc303"]


def test_a_stragglers_individual_work_does_not_replace_a_teammates(intake):
    taken = intake(handmade(team=TEAMS)).receive(folder(aa101="a", cc303="c", dd404="d")).receive(folder(bb202="b"))
    assert taken.work == {key: [key[0]] for key in NAMES}


@pytest.mark.parametrize("name", ["Owls_3_assignsubmission_file/main.py", "owls_5011_900_main.py"])
def test_an_upload_that_is_named_after_a_team_has_no_row_of_its_own(intake, name):
    taken = intake(handmade(team_p1=TEAMS)).receive({name: "a"})
    assert taken.work == OWLS
    assert taken.warnings == []
