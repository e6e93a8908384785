"""Observation → verdict and message. Nothing here starts a process, opens a file or reads a clock."""

from grader.judge.cases import Checker, Judge
from grader.judge.rules import judge_rule

__all__ = ["Checker", "Judge", "judge_rule"]
