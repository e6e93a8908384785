"""What a student bundle has in place of generators and a reference: their output, as JSON."""

import json
from fractions import Fraction
from pathlib import Path
from typing import Any

from grader.model import wire
from grader.model.assignment import BundleData
from grader.model.errors import AuthorError, Location, Problem
from grader.model.observation import Raised, StepOutcome
from grader.model.text import decode

FILE, FORMAT = "frozen.json", 1
_KEPT = ("returned", "stdout", "exit_code", "after", "files")


def _digest(folder: Path) -> str:
    import hashlib  # Only a bundle needs it, and it is slow to load.

    return hashlib.sha256(decode((folder / "public.yaml").read_bytes()).encode()).hexdigest()


def write(folder: Path, frozen: BundleData) -> None:
    data = {
        "format": FORMAT,
        "assignment": frozen.id,
        "digest": _digest(folder),
        "hidden_points": str(frozen.hidden_points),
        "manual_points": str(frozen.manual_points),
        "generated": wire.encode(frozen.generated),
        "answers": {key: list(map(_plain, outcomes)) for key, outcomes in frozen.answers.items()},
        "own_names": list(frozen.own_names),
        "template": dict(frozen.template),
    }
    (folder / FILE).write_text(json.dumps(data) + "\n")


def _plain(outcome: StepOutcome | None) -> Any:
    if outcome is None:
        return None
    fields = {name: getattr(outcome, name) for name in _KEPT}
    if outcome.before:
        fields["before"] = outcome.before
    if outcome.raised:  # Its frames stay out, as they name the reference's functions.
        fields["raised"] = outcome.raised.names, outcome.raised.text
    return wire.encode_with_objects(fields)


def _outcome(data: Any) -> StepOutcome | None:
    if not data:
        return None
    fields = wire.decode_with_objects(data)
    if "raised" in fields:
        fields["raised"] = Raised(*fields["raised"])
    return StepOutcome(**fields)


def read(folder: Path) -> BundleData | None:
    if not (folder / FILE).is_file():
        return None
    try:
        data = json.loads(decode((folder / FILE).read_bytes()))
        if data["format"] != FORMAT:
            fault = "This bundle was made by a newer grader. Upgrade yours."
        elif data["digest"] != _digest(folder):
            fault = "public.yaml has been changed. Get this folder again from your course."
        else:
            answers = {key: tuple(map(_outcome, steps)) for key, steps in data["answers"].items()}
            points = Fraction(data["hidden_points"]), Fraction(data["manual_points"])
            own_names = tuple(data.get("own_names", ()))
            template = dict(data.get("template", {}))
            return BundleData(data["assignment"], *points, wire.decode(data["generated"]), answers, own_names, template)
    except (OSError, ValueError, LookupError, TypeError):
        fault = "This folder is damaged. Get it again from your course."
    raise AuthorError([Problem(Location(str(folder / FILE)), fault)])
