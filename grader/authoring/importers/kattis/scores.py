"""Dividing a package's cases into groups that give the score that Kattis would."""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from grader.authoring.importers.kattis.package import DATA, SAMPLE, SECRET, Package, as_words
from grader.model.errors import UsageError

_SAMPLE_POINTS, _SECRET_POINTS = 10, 90
_DEFAULT_MAX_SCORE = 100
_MODES = ("sum", "avg", "min", "max")
_VERDICT_MODES = ("worst_error", "first_error", "always_accept")
_STRAY_CASES = "{} has groups, and also cases outside them. Move those into a group."
_INEXACT = "Set the scoring of {} by hand. Its {} could not be converted, so its score may differ from Kattis's."


class Subtask(NamedTuple):
    folder: PurePosixPath
    points: Fraction
    all_or_nothing: bool = False
    requires: tuple[PurePosixPath, ...] = ()  # folders in which every case must pass


def find_subtasks(package: Package, to_do: list[str]) -> list[Subtask]:
    """Return the subtasks that have cases, in the order of judging. Add to `to_do` where scores may differ."""
    if "scoring" not in package.kinds:
        to_do.append(f"Set the `points`. The samples have {_SAMPLE_POINTS}, and the secret data the rest.")
        secret = Subtask(SECRET, Fraction(_SECRET_POINTS), all_or_nothing=True)
        found = [Subtask(SAMPLE, Fraction(_SAMPLE_POINTS)), secret]
    elif package.has_legacy_scores:
        found = _legacy_subtasks(package, to_do)
    else:
        found = [Subtask(SAMPLE, Fraction(0)), *_secret_subtasks(package, to_do)]
    return [subtask for subtask in found if package.cases(subtask.folder)]


def _secret_subtasks(package: Package, to_do: list[str]) -> list[Subtask]:
    """Return the subtasks of data/secret, for a package in the 2025-09 format."""
    secret = package.own_settings(SECRET)
    folders = [folder for folder in _subfolders(package, SECRET) if package.is_group(folder)]
    if folders and any(not set(folders).intersection(case.parents) for case in package.cases(SECRET)):
        raise UsageError(_STRAY_CASES.format(SECRET))
    whole = _parse_subtask(SECRET, {"max_score": _DEFAULT_MAX_SCORE, "score_aggregation": "sum"} | secret, 1, to_do)
    if not folders or secret.get("score_aggregation") == "pass-fail":
        return [whole]
    groups = [_parse_subtask(folder, package.own_settings(folder), len(folders), to_do) for folder in folders]
    for position, group in enumerate(groups):
        if unknown := set(group.requires) - {SAMPLE, *folders[:position]}:
            raise UsageError(f"`require_pass` of {group.folder} names {min(unknown)}, which is no earlier group.")
    if secret.get("score_aggregation") == "min":
        raise UsageError(f"`score_aggregation: min` over the groups of {SECRET} cannot be converted. Use pass-fail.")
    return [_requiring(group, *whole.requires) for group in groups]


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
    if "scoring" in settings:
        raise UsageError(
            f"{folder} has `scoring`, from a draft of the format. Use `max_score` and `score_aggregation`."
        )
    if "static_validation_score" in settings:
        to_do.append(_INEXACT.format(folder, "static validator"))
    required = settings.get("require_pass") or []
    names = as_words(required) if isinstance(required, list) else [str(required)]
    return Subtask(folder, points, aggregation != "sum", tuple(DATA / name for name in names))


def _legacy_subtasks(package: Package, to_do: list[str]) -> list[Subtask]:
    """Return the subtasks of a package in the legacy format, as Kattis's default grader scores it."""
    settings = package.settings(DATA)
    flags = as_words(settings.get("grader_flags"))
    is_ignored = "ignore_sample" in flags
    samples = Subtask(SAMPLE, Fraction(0))
    if not package.cases(SAMPLE) or (is_ignored and settings.get("on_reject") == "continue"):
        return [samples, *_divide_legacy_group(package, SECRET, to_do)]
    is_plain_sum = _last_flag(flags, _MODES) == "sum" and not _accepts_failures(flags)
    if is_ignored or (is_plain_sum and not _parse_number(package.settings(SAMPLE), "accept_score", SAMPLE)):
        if _may_pass_with_failures(package, SAMPLE):
            to_do.append(_INEXACT.format(SAMPLE, "grader"))
        return [samples, *(_requiring(each, SAMPLE) for each in _divide_legacy_group(package, SECRET, to_do))]
    found = _divide_legacy_group(package, DATA, to_do)
    # A public group cannot depend on a hidden one, so the points for passing everything go to the secret data.
    return [samples, _requiring(found[0], SAMPLE)._replace(folder=SECRET)] if found[0].folder == DATA else found


def _divide_legacy_group(package: Package, folder: PurePosixPath, to_do: list[str]) -> list[Subtask]:
    """Return the subtasks that give the score of the legacy group in `folder`. One that is not accepted has none."""
    settings = package.settings(folder)
    flags = as_words(settings.get("grader_flags"))
    mode, subfolders = _last_flag(flags, _MODES), _subfolders(package, folder)
    children = [_divide_legacy_group(package, each, to_do) for each in subfolders]
    own = [_parse_number(settings, "accept_score", folder) for case in package.cases(folder) if case.parent == folder]
    maxima = own + [sum((part.points for part in child), Fraction(0)) for child in children]
    if not own and len(children) < 2 and settings.get("grading") != "custom":
        return children[0] if children else []
    scale = Fraction(1, len(maxima) if mode == "avg" else 1)
    full = {"min": min(maxima), "max": max(maxima)}.get(mode, sum(maxima) * scale)
    is_partial = _accepts_failures(flags) and mode in ("sum", "avg")
    stops = settings.get("on_reject") != "continue"
    has_lenient_child = any(_may_pass_with_failures(package, each) for each in subfolders)
    if is_partial:
        is_inexact = stops and (bool(own) or mode == "avg" or has_lenient_child)
    else:
        is_inexact = has_lenient_child or (_accepts_failures(flags) and mode == "max")
    if full and (is_inexact or settings.get("grading") == "custom" or settings.get("reject_score")):
        to_do.append(_INEXACT.format(folder, "grader"))
    if not (is_partial and children):
        return [Subtask(folder, full, all_or_nothing=not is_partial)]
    if own:
        raise UsageError(_STRAY_CASES.format(folder))
    found: list[Subtask] = []
    for child in children:
        earlier = [each.folder for each in found if stops and not is_inexact]
        found += [_requiring(part, *earlier)._replace(points=part.points * scale) for part in child]
    return found


def _requiring(subtask: Subtask, *folders: PurePosixPath) -> Subtask:
    """Return a copy of a subtask that counts only if every case in these folders passes, too."""
    return subtask._replace(requires=folders + subtask.requires)


def _may_pass_with_failures(package: Package, folder: PurePosixPath) -> bool:
    """Return whether the legacy group in `folder`, or any below it, may be accepted though one of its cases fails."""
    is_lenient = _accepts_failures(as_words(package.settings(folder).get("grader_flags")))
    return is_lenient or any(_may_pass_with_failures(package, each) for each in _subfolders(package, folder))


def _accepts_failures(flags: list[str]) -> bool:
    """Return whether these `grader_flags` accept a group, and so score it, though some of it fails."""
    return "accept_if_any_accepted" in flags or _last_flag(flags, _VERDICT_MODES) == "always_accept"


def _subfolders(package: Package, folder: PurePosixPath) -> list[PurePosixPath]:
    """Return the folders directly in `folder` that have cases in or below them."""
    cases = [case for top in (SAMPLE, SECRET) for case in package.cases(top) if folder in case.parent.parents]
    return sorted({folder / case.relative_to(folder).parts[0] for case in cases})


def _last_flag(flags: list[str], choices: tuple[str, ...]) -> str:
    """Return the last of `flags` that is among `choices`, or else the first choice."""
    return next((flag for flag in reversed(flags) if flag in choices), choices[0])


def _parse_number(settings: Mapping[str, Any], key: str, folder: PurePosixPath) -> Fraction:
    """Return the score under `key` in a folder's settings, or 1 without it. Raises `UsageError` if it is none."""
    with suppress(ValueError, ZeroDivisionError):
        if (number := Fraction(str(settings.get(key, 1)))) >= 0:
            return number
    raise UsageError(f"`{key}` of {folder} must be a number from 0 up, not `{settings[key]}`.")
