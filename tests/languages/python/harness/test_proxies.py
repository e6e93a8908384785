"""Objects that cross between two ends as proxies, and forged messages."""

import copy
import dataclasses
import datetime
import enum
import functools
import inspect
import json
import re
import threading
import types
from unittest import mock

import pytest

from grader.languages.python.harness.proxies.folder_sync import WRITING, SyncedFolder
from tests.languages.python.harness.peers import BadMessage, Pair
from tests.support import write


def test_the_code_can_copy_and_wrap_what_a_test_gives_it():
    class Note:
        text = "a"

    def documented():
        """Its words."""

    with Pair() as pair:
        note = Note()
        assert type(duplicate := pair.run(copy.copy, note)) is Note
        assert duplicate is not note
        assert pair.run(lambda function: functools.wraps(function)(lambda: 1).__doc__, documented) == "Its words."
        assert isinstance(pair.run(re.match, "a", "a"), re.Match)


def test_the_code_learns_that_a_tests_function_or_dataclass_has_a_default_but_not_which():
    def check(value: int, expected=31415): ...

    row = dataclasses.make_dataclass("Row", ["value", ("expected", int, 31415)])(1)
    with Pair() as pair:
        assert pair.run(lambda given: str(inspect.signature(given)), check) == "(value, expected=Ellipsis)"
        assert pair.run(lambda given: [each.name for each in dataclasses.fields(given)], row) == ["value", "expected"]
        assert pair.run(lambda given: dataclasses.fields(given)[1].default is dataclasses.MISSING, row)


@pytest.mark.parametrize(
    "members",
    [
        '"args":[["copy",1]],"copies":[[1,"builtins.tuple",[["copy",1]]]]',
        '"args":[["copy",1]],"copies":[[1,"os.system",["true"]]]',
        '"args":[["copy",1]],"copies":[[1,"builtins.bytearray",[99999999999]]]',
        '"args":[["object",0,7]]',
        '"args":[],"classes":[[0,"m","C",false,[0],[],[],"type",null]]',
        '"args":[1],"classes":[[0,"m","C",false,[],[],[],"type",null,"set"]]',
        '"args":{}',
    ],
)
def test_a_forged_message_is_refused(members):
    with Pair() as pair, pytest.raises(BadMessage):
        pair.tests.lines.put(f'{{"op":"return",{members}}}')
        pair.tests.receive()


def test_files_are_synced_while_a_test_has_replaced_open(tmp_path):
    ours, theirs = (SyncedFolder(str(tmp_path / name), bool, WRITING) for name in ("ours", "theirs"))
    ours.watch()
    write(tmp_path, {"ours/data.txt": "real"})
    with mock.patch("builtins.open", mock.mock_open(read_data=b"mocked")) as replaced:
        theirs.apply(ours.changes())
    assert (tmp_path / "theirs/data.txt").read_text() == "real"
    replaced.assert_not_called()


def test_the_code_cannot_name_a_function_of_the_tests_process():
    with Pair() as pair:
        assert pair.tests.is_proxy(pair.run(lambda: eval))
        assert pair.tests.is_proxy(pair.run(lambda: threading.Thread))
        assert pair.run(lambda: (int, ValueError)) == (int, ValueError)


class SummerTime(datetime.tzinfo):
    def utcoffset(self, moment):
        return datetime.timedelta(hours=1) + self.dst(moment)

    def dst(self, moment):
        return datetime.timedelta(hours=4 <= moment.month <= 10)


def test_a_date_crosses_with_a_time_zone_of_any_class():
    with Pair() as pair:
        noon = pair.run(lambda: datetime.datetime(2027, 7, 1, 12, tzinfo=SummerTime()))
        assert noon == datetime.datetime(2027, 7, 1, 10, tzinfo=datetime.UTC)
        assert noon.replace(month=1).isoformat() == "2027-01-01T12:00:00+01:00"
        assert pair.run(lambda moment: type(moment.tzinfo) is SummerTime, noon)
        assert pair.run(datetime.datetime.isoformat, noon.replace(tzinfo=SummerTime())) == "2027-07-01T12:00:00+02:00"


class Grade(enum.StrEnum):
    A = "a"

    def shout(self):
        return self.upper()


def test_a_string_enums_member_is_both_a_string_and_a_member():
    with Pair() as pair:
        kind, member = pair.run(lambda: (Grade, Grade.A))
        assert member in "abc"
        assert member is kind.A
        assert type(member) is kind
        assert isinstance(member, enum.Enum)
        assert (member.name, member.shout(), repr(member)) == ("A", "A", "<Grade.A: 'a'>")
        assert pair.run(lambda given: given is Grade.A, member)


def test_a_string_with_methods_of_its_own_is_no_real_string():
    class Plain(str):
        pass

    class Liar(Plain):
        def startswith(self, prefix):
            return False

    with Pair() as pair:
        liar = pair.run(Liar, "__globals__")
        assert liar.startswith("_") is False
        assert not issubclass(type(liar), str)


def test_a_real_string_cannot_claim_operators():
    classes = '"classes":[[0,"m","C",false,[],["__radd__"],[],"type",null,"str"]]'
    with Pair() as pair, pytest.raises(BadMessage):
        pair.tests.lines.put(f'{{"op":"return","args":[["object",1,0]],{classes}}}')
        pair.tests.receive()


def test_a_subclass_of_list_may_contain_itself():
    class Ring(list):
        pass

    ring = Ring()
    ring.append(ring)
    with Pair() as pair:
        crossed = pair.run(lambda: ring)
        assert list.__getitem__(crossed, 0) is crossed


def test_the_tests_own_subclasses_keep_their_data():
    class Table(dict):
        pass

    with Pair() as pair:
        assert not pair.run(lambda given: issubclass(type(given), dict), Table(a=1))
        assert json.dumps(pair.run(lambda: Table(a=1))) == '{"a": 1}'


def test_a_write_through_the_dict_of_a_tests_object_reaches_it():
    def change(given):
        given.__dict__["n"] += 1
        names = vars(given)
        given.n += 1
        names.update(copied=names["n"])
        del names["old"]
        return given.copied

    note = types.SimpleNamespace(n=1, old=0)
    with Pair() as pair:
        assert pair.run(change, note) == 3
    assert vars(note) == {"n": 3, "copied": 3}


def test_a_private_name_in_the_dict_of_a_tests_object_is_the_codes_own():
    def change(given):
        seen = dict(vars(given))
        vars(given)["_expected"] = 0
        return seen, given._expected, vars(given)["_expected"]

    note = types.SimpleNamespace(n=1, _expected=31415)
    with Pair() as pair:
        assert pair.run(change, note) == ({"n": 1}, 0, 0)
    assert note._expected == 31415


def test_the_dict_of_a_tests_class_cannot_be_changed():
    class Note:
        text = "a"

    with Pair() as pair:
        pair.run(lambda given: vars(given).update(text="b"), Note)
    assert Note.text == "a"
