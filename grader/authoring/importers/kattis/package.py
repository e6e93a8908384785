"""A problem package's files and settings, in the legacy version of the format or in a later one."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import yaml

from grader.authoring.importers.folder import Files
from grader.model.errors import UsageError
from grader.model.text import decode

SETTINGS = PurePosixPath("problem.yaml")
DATA = PurePosixPath("data")
SAMPLE, SECRET = DATA / "sample", DATA / "secret"
_GROUP_FILES = ("testdata.yaml", "test_group.yaml")
_SCORE_KEYS = {"max_score", "score_aggregation", "require_pass", "scoring"}
_LEGACY_SCORE_KEYS = {"on_reject", "grading", "grader_flags", "accept_score", "reject_score"}
_FOLDERS_WITH_CONSTANTS = ("include", "submissions", "statement")
_CONSTANT = re.compile(rb"\{\{(\w+)(?:\.(\w+))?\}\}")


class Package(NamedTuple):
    files: Files
    about: Mapping[str, Any]  # problem.yaml

    @property
    def has_legacy_scores(self) -> bool:
        """Return whether its groups are scored by `grader_flags` and the like, as also in some drafts' packages."""
        keys = {key for path in self.files if path.name in _GROUP_FILES for key in read_yaml(self.files, path)}
        is_legacy = str(self.about.get("problem_format_version", "legacy")).startswith("legacy")
        return not keys & _SCORE_KEYS and (is_legacy or bool(keys & _LEGACY_SCORE_KEYS))

    @property
    def kinds(self) -> str:
        """Return the words that say whether it is scoring, interactive and so on."""
        return f"{self.about.get('type', '')} {self.about.get('validation', '')}"

    @property
    def has_own_validator(self) -> bool:
        return any(path.parts[0].startswith("output_validator") for path in self.files)

    def cases(self, folder: PurePosixPath) -> list[PurePosixPath]:
        """Return the .in files in and below a folder, except those in a case's own NAME.files folder."""
        inputs = [path for path in self.files if path.suffix == ".in" and path.is_relative_to(folder)]
        return [path for path in inputs if not any(part.endswith(".files") for part in path.parts)]

    def is_group(self, folder: PurePosixPath) -> bool:
        """Return whether a folder of test data has a settings file, which makes it a group of its own."""
        return any(folder / name in self.files for name in _GROUP_FILES)

    def own_settings(self, folder: PurePosixPath) -> dict[str, Any]:
        """Return the settings in a folder's testdata.yaml or test_group.yaml, without inherited ones."""
        return {key: value for name in _GROUP_FILES for key, value in read_yaml(self.files, folder / name).items()}

    def settings(self, folder: PurePosixPath) -> dict[str, Any]:
        """Return a group's settings, with those that it inherits."""
        return (self.settings(folder.parent) if folder != DATA else {}) | self.own_settings(folder)


def read_package(files: Files) -> Package:
    """Parse problem.yaml, and replace each `{{constant}}` in the files that the format allows it in."""
    about = read_yaml(files, SETTINGS)
    constants = about["constants"] if isinstance(about.get("constants"), dict) else {}

    def substitute(found: re.Match[bytes]) -> bytes:
        """Return the value for a match of `{{name}}` or `{{name.variant}}`, or the match itself if it has none."""
        constant = constants.get(found[1].decode())
        variants = constant if isinstance(constant, dict) else {"value": constant}
        text = variants.get((found[2] or b"value").decode())
        return found[0] if text is None else str(text).encode()

    paths = [path for path in files if path.parts[0] in _FOLDERS_WITH_CONSTANTS or path.name == "test_group.yaml"]
    return Package(files | {path: _CONSTANT.sub(substitute, files[path]) for path in paths}, about)


def read_yaml(files: Files, path: PurePosixPath) -> dict[str, Any]:
    """Return the mapping in one of the files, or an empty one if it is missing. Raises `UsageError`."""
    if path not in files:
        return {}
    try:
        settings = yaml.safe_load(decode(files[path])) or {}
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise UsageError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(settings, dict):
        raise UsageError(f"{path} must be a mapping, like `name: Hello`.")
    return settings


def as_words(value: object) -> list[str]:
    """Return the items of a list, or the words of a text."""
    if isinstance(value, list):
        return list(map(str, value))
    return [] if value is None else str(value).split()
