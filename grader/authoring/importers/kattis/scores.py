"""Dividing a package's cases into groups that give the score that Kattis would."""

from collections.abc import Mapping
from fractions import Fraction
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from grader.authoring.importers.kattis.package import DATA, SAMPLE, SECRET, Package, as_words
from grader.model.errors import UsageError

_SAMPLE_POINTS, _SECRET_POINTS = 10, 90
_DEFAULT_MAX_SCORE = 100
_DRAFT_KEYS = {
    "score": "max_score",
    "max_score": "max_score",
    "aggregation": "score_aggregation",
    "require-pass": "require_pass",
    "require_pass": "require_pass",
}
_MODES = ("sum", "avg", "min", "max")
_VERDICT_MODES = ("worst_error", "first_error", "always_accept")


class Subtask(NamedTuple):
    folder: PurePosixPath
    points: Fraction
    all_or_nothing: bool = False
    requires: tuple[PurePosixPath, ...] = ()  # folders in which every case must pass
    includes_subfolders: bool = True  # Otherwise it has only the cases that lie in the folder itself.


def find_subtasks(package: Package, to_do: list[str]) -> list[Subtask]:
    """Return the subtasks that have cases, in the order of judging.

    Add to `to_do` where scores differ from Kattis's.
    """
    if "scoring" not in package.kinds:
        to_do.append(f"Set the `points`. The samples have {_SAMPLE_POINTS}, and the secret data the rest.")
        secret = Subtask(SECRET, Fraction(_SECRET_POINTS), all_or_nothing=True)
        found = [Subtask(SAMPLE, Fraction(_SAMPLE_POINTS)), secret]
    elif package.has_legacy_scores:
        found = _LegacyScores(package, to_do).subtasks()
    else:
        found = [Subtask(SAMPLE, Fraction(0)), *_secret_subtasks(package, to_do)]
    return [subtask for subtask in found if package.cases(subtask.folder)]


def _secret_subtasks(package: Package, to_do: list[str]) -> list[Subtask]:
    """Return the subtasks of data/secret, for a package in the 2025-09 format or a draft of it."""
    secret = _score_settings(package, SECRET, to_do)
    folders = [folder for folder in _subfolders(package, SECRET) if package.is_group(folder)]
    if folders and any(not set(folders).intersection(case.parents) for case in package.cases(SECRET)):
        raise UsageError(f"{SECRET} has groups, and also cases outside them. Move those into a group.")
    whole = _parse_subtask(SECRET, {"max_score": _DEFAULT_MAX_SCORE, "score_aggregation": "sum"} | secret, 1, to_do)
    if not folders or secret.get("score_aggregation") == "pass-fail":
        return [whole]
    groups = [
        _parse_subtask(folder, _score_settings(package, folder, to_do), len(folders), to_do) for folder in folders
    ]
    for position, group in enumerate(groups):
        if unknown := set(group.requires) - {SAMPLE, *folders[:position]}:
            raise UsageError(f"`require_pass` of {group.folder} names {min(unknown)}, which is no earlier group.")
    if secret.get("score_aggregation") == "min":
        if not all(group.all_or_nothing for group in groups):
            to_do.append(_scoring_warning(SECRET, "the least of its groups' sums", "only if every case passes"))
        requires = [folder for each in (whole, *groups) for folder in each.requires if folder == SAMPLE]
        return [whole._replace(points=min(group.points for group in groups), requires=tuple(requires))]
    return [group._replace(requires=whole.requires + group.requires) for group in groups]


def _score_settings(package: Package, folder: PurePosixPath, to_do: list[str]) -> dict[str, Any]:
    """Return a folder's settings, with the `scoring` keys of drafts before 2025-09 under their present names."""
    settings = package.own_settings(folder)
    draft = settings["scoring"] if isinstance(settings.get("scoring"), dict) else {}
    aggregation = draft.get("aggregation", "sum" if folder == SECRET else "pass-fail")
    if "score" in draft and "max_score" not in draft and aggregation == "sum":
        to_do.append(f"Check the `points` of {folder}. Its `score` was taken for the whole group's, not each case's.")
    return {name: draft[key] for key, name in _DRAFT_KEYS.items() if key in draft} | settings


def _parse_subtask(folder: PurePosixPath, settings: Mapping[str, Any], siblings: int, to_do: list[str]) -> Subtask:
    """Return a folder's subtask from its settings. Without a maximum, it shares the default one with its siblings."""
    aggregation = settings.get("score_aggregation", "pass-fail")
    if aggregation not in ("pass-fail", "sum", "min"):
        raise UsageError(f"`score_aggregation` of {folder} must be pass-fail, sum or min, not `{aggregation}`.")
    if settings.get("max_score", "unbounded") == "unbounded":
        points = Fraction(_DEFAULT_MAX_SCORE, siblings)
        to_do.append(f"Set the `points` of {folder}, whose score has no maximum.")
    else:
        points = _parse_number(settings, "max_score", folder)
    if "static_validation_score" in settings:
        to_do.append(f"The static validator of {folder} is not run, so its cases have all its points.")
    required = settings.get("require_pass") or []
    names = as_words(required) if isinstance(required, list) else [str(required)]
    return Subtask(folder, points, aggregation != "sum", tuple(DATA / name for name in names))


class _LegacyScores(NamedTuple):
    """Turns the legacy format's tree of groups into subtasks, as Kattis's default grader scores it.

    A group that the grader does not accept has no score.
    """

    package: Package
    to_do: list[str]

    def subtasks(self) -> list[Subtask]:
        """Return the subtasks of the samples and the secret data, with the root group's rules applied."""
        settings = self.package.settings(DATA)
        flags = as_words(settings.get("grader_flags"))
        samples = Subtask(SAMPLE, Fraction(0))
        if not self.package.cases(SAMPLE):
            return self._divide(SECRET)
        if "ignore_sample" in flags:
            needs_samples = settings.get("on_reject") != "continue"
        elif (
            _last_flag(flags, _MODES) == "sum"
            and not _gives_partial_score(flags)
            and not _total_points(self._divide(SAMPLE))
        ):
            needs_samples = True
        else:
            found = self._divide(DATA)
            if found[0].folder != DATA:
                return found
            # A public group cannot depend on a hidden one, so the samples' points go to the secret data.
            return [samples, found[0]._replace(folder=SECRET, requires=(SAMPLE,))]
        if needs_samples and self._tolerates_failures(SAMPLE):
            self.to_do.append(_scoring_warning(SECRET, "a score though a sample fails", "only if all pass"))
        return [
            samples,
            *(_with_requirements(each, (SAMPLE,) if needs_samples else ()) for each in self._divide(SECRET)),
        ]

    def _divide(self, folder: PurePosixPath) -> list[Subtask]:
        """Return the subtasks that reproduce the score of the group in `folder`, and of those below it."""
        settings = self.package.settings(folder)
        flags = as_words(settings.get("grader_flags"))
        mode, gives_partial = _last_flag(flags, _MODES), _gives_partial_score(flags)
        cases = [case for case in self.package.cases(folder) if case.parent == folder]
        case_points = _parse_number({"accept_score": 1} | settings, "accept_score", folder)
        subfolders = _subfolders(self.package, folder)
        children = list(map(self._divide, subfolders))
        maxima = [case_points] * len(cases) + list(map(_total_points, children))
        if settings.get("grading") == "custom":
            self.to_do.append(_scoring_warning(folder, "its own grader's score", "as by the default grader"))
        if cases and gives_partial and settings.get("reject_score"):
            self.to_do.append(
                _scoring_warning(folder, "`reject_score` for a case that fails", "only for those that pass")
            )
        if not cases and len(children) < 2:
            return children[0] if children else []

        scale = Fraction(1, len(maxima)) if mode == "avg" else Fraction(1)
        full = {"min": min(maxima), "max": max(maxima)}.get(mode, sum(maxima) * scale)
        has_tolerant_child = any(map(self._tolerates_failures, subfolders))
        if not gives_partial or mode in ("min", "max"):
            if full and (has_tolerant_child or (gives_partial and mode == "max")):
                self.to_do.append(
                    _scoring_warning(folder, "a part of the score in some cases", "only if every case passes")
                )
            return [Subtask(folder, full, all_or_nothing=True)]

        stops = settings.get("on_reject") != "continue"
        if stops and (cases or mode == "avg" or has_tolerant_child):
            stops = False
            if full:
                self.to_do.append(_scoring_warning(folder, "the score up to the first failure", "for all that passes"))
        found = []
        if cases:
            points = case_points * len(cases) * scale
            found.append(Subtask(folder, points, includes_subfolders=not children))
        for child in children:
            earlier = tuple(each.folder for each in found if stops)
            found += [_with_requirements(part, earlier)._replace(points=part.points * scale) for part in child]
        return found

    def _tolerates_failures(self, folder: PurePosixPath) -> bool:
        """Return whether a group may be accepted though a case in or below it fails."""
        flags = as_words(self.package.settings(folder).get("grader_flags"))
        return _gives_partial_score(flags) or any(map(self._tolerates_failures, _subfolders(self.package, folder)))


def _total_points(parts: list[Subtask]) -> Fraction:
    return sum((part.points for part in parts), Fraction(0))


def _gives_partial_score(flags: list[str]) -> bool:
    """Return whether these grader flags accept a group, and so score it, though some of it fails."""
    return "accept_if_any_accepted" in flags or _last_flag(flags, _VERDICT_MODES) == "always_accept"


def _with_requirements(subtask: Subtask, folders: tuple[PurePosixPath, ...]) -> Subtask:
    return subtask._replace(requires=folders + subtask.requires)


def _subfolders(package: Package, folder: PurePosixPath) -> list[PurePosixPath]:
    """Return the folders directly in `folder` that have cases in or below them."""
    cases = [case for top in (SAMPLE, SECRET) for case in package.cases(top) if folder in case.parent.parents]
    return sorted({folder / case.relative_to(folder).parts[0] for case in cases})


def _last_flag(flags: list[str], choices: tuple[str, ...]) -> str:
    """Return the last of `flags` that is among `choices`, or else the first choice."""
    return next((flag for flag in reversed(flags) if flag in choices), choices[0])


def _parse_number(settings: Mapping[str, Any], key: str, folder: PurePosixPath) -> Fraction:
    try:
        if (number := Fraction(str(settings[key]))) >= 0:
            return number
    except (ValueError, ZeroDivisionError):
        pass
    raise UsageError(f"`{key}` of {folder} must be a number from 0 up, not `{settings[key]}`.")


def _scoring_warning(folder: PurePosixPath, on_kattis: str, here: str) -> str:
    return f"Check the scoring of {folder}. Kattis gives {on_kattis}, but here it earns points {here}."
