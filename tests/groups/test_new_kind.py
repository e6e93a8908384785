"""A new kind of group needs a `GroupKind` and a line in `KINDS`, and nothing else."""

import json
from dataclasses import dataclass
from fractions import Fraction

import pytest

from grader import cli, groups
from grader.groups.kind import Case, CaseOutcome, GroupKind, GroupNeeds, GroupSyntax
from grader.model.actions import RunProgram
from grader.model.assignment import RunSettings
from grader.model.errors import AuthorError
from grader.model.result import PASSED, Feedback, Judgement, Verdict
from tests.support import verdicts, write

GROUP = "- {group: Echo, points: 6, echoes: [one, two, Three]}"
RIGHT = "print(input())"
LOWER_CASE = "print(input().lower())"


@dataclass(frozen=True)
class EchoKind(GroupKind[str]):
    """The program must print each word that it is given."""

    syntax = GroupSyntax("echoes")
    needs = GroupNeeds()

    words: tuple[str, ...]

    @classmethod
    def parse(cls, fields, group, ctx):
        return cls(fields["echoes"].words())

    def cases(self, group, ctx):
        share = Fraction(1, len(self.words))
        return [
            Case(self, group, f"{group.number}.{index}", word, group.where, group.limits, share, word)
            for index, word in enumerate(self.words)
        ]

    def run(self, case, ctx):
        run = RunProgram((), case.spec, ())
        with ctx.built.runner.start_program(run, RunSettings(case.limits, {}), ctx.slot) as instance:
            (outcome,) = instance.wait().outcomes
        if outcome.stdout.strip() == case.spec:
            return CaseOutcome(PASSED)
        return CaseOutcome(Judgement(Verdict.WRONG, Feedback(f"It did not echo {case.spec}.")))

    def cache_key(self, case, digests):
        return (case.spec,)


@pytest.fixture
def echoes(course, monkeypatch):
    monkeypatch.setitem(groups.KINDS, "echoes", f"{__name__}:EchoKind")
    return course.define(api="", public=GROUP, reference=RIGHT)


def test_it_is_graded_and_scored(echoes):
    result = echoes.grade(LOWER_CASE)
    assert verdicts(result) == ["passed", "passed", "wrong"]
    assert (result.score, result.max_score) == (4, 6)
    assert "It did not echo Three." in result.cases[2].message


def test_it_has_the_keys_of_every_group(echoes):
    echoes.define(api="", public=GROUP.replace("points", "all_or_nothing: true, points"))
    assert echoes.grade(LOWER_CASE).score == 0


def test_its_mistakes_have_a_file_and_a_line(echoes):
    echoes.define(api="", public="- group: Echo\n  points: 6\n  echoes: {a: b}")
    with pytest.raises(AuthorError, match=r"public\.yaml:3: Expected a list"):
        echoes.grade(RIGHT)


def test_it_is_verified_and_handed_out(echoes, monkeypatch, capsys):
    write(echoes.root / "course", {"student_template/task/python/main.py": "pass"})
    bundle = echoes.root / "bundle"
    assert cli.run(["verify", str(echoes.folder)]) == 0
    assert cli.run(["export", str(echoes.folder), "--for", "student", "--out", str(bundle)]) == 0

    monkeypatch.chdir(write(bundle, {"main.py": LOWER_CASE}))
    capsys.readouterr()
    assert cli.run(["check", "--json", "-"]) == 1
    assert json.loads(capsys.readouterr().out)["score"] == 4


def test_without_its_registration_the_key_is_unknown(course):
    with pytest.raises(AuthorError, match="Unknown key `echoes`"):
        course.define(api="", public=GROUP).grade(RIGHT)
