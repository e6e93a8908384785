"""A student bundle's `frozen.json`: the output of the generators and of the reference, which the bundle lacks."""

import hashlib
import json
from fractions import Fraction
from pathlib import Path
from typing import Any

from grader.model import wire
from grader.model.assignment import BundleData
from grader.model.errors import AuthorError, Location, Problem
from grader.model.observation import Raised, StepOutcome
from grader.model.text import decode

FILE, FORMAT = "frozen.json", 2
_STORED_FIELDS = ("returned", "stdout", "exit_code", "after", "files")  # of a `StepOutcome`


def write(folder: Path, bundle: BundleData) -> None:
    """Write `frozen.json` into a bundle's folder of cases, which must have its final public.yaml."""
    data = {
        "format": FORMAT,
        "assignment": bundle.id,
        "digest": _public_yaml_digest(folder),
        "hidden_points": str(bundle.hidden_points),
        "manual_points": str(bundle.manual_points),
        "generated": {key: wire.encode(batch) for key, batch in bundle.generated.items()},
        "answers": {key: list(map(_encode_outcome, outcomes)) for key, outcomes in bundle.answers.items()},
        "own_names": list(bundle.own_names),
        "template": dict(bundle.template),
    }
    (folder / FILE).write_text(json.dumps(data) + "\n")


def read(folder: Path) -> BundleData | None:
    """Read a folder's `frozen.json`; None if it has none. Raises `AuthorError` if it is damaged, too new or stale."""
    if not (folder / FILE).is_file():
        return None
    try:
        data = json.loads(decode((folder / FILE).read_bytes()))
        if data["format"] not in (1, FORMAT):
            fault = "This bundle was made by a newer grader. Upgrade yours."
        elif data["digest"] != _public_yaml_digest(folder):
            fault = "public.yaml has been changed. Get this folder again from your course."
        else:
            return _decode_bundle(data)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        fault = "This folder is damaged. Get it again from your course."
    raise AuthorError([Problem(Location(str(folder / FILE)), fault)])


def read_id(folder: Path) -> str:
    """Return the id of a bundle's assignment, even if its cases have been changed; empty if that cannot be read."""
    try:
        return str(json.loads(decode((folder / FILE).read_bytes()))["assignment"])
    except (OSError, ValueError, LookupError, TypeError):
        return ""


def _decode_bundle(data: dict[str, Any]) -> BundleData:
    """Convert the JSON of `frozen.json`. Format 1 lists the generated values, which get their positions as keys."""
    is_positional = data["format"] == 1
    batches = enumerate(data["generated"]) if is_positional else data["generated"].items()
    return BundleData(
        id=data["assignment"],
        hidden_points=Fraction(data["hidden_points"]),
        manual_points=Fraction(data["manual_points"]),
        generated={str(key): wire.decode(batch) for key, batch in batches},
        answers={key: tuple(map(_decode_outcome, steps)) for key, steps in data["answers"].items()},
        own_names=tuple(data.get("own_names", ())),
        template=dict(data.get("template", {})),
        is_positional=is_positional,
    )


def _public_yaml_digest(folder: Path) -> str:
    return hashlib.sha256(decode((folder / "public.yaml").read_bytes()).encode()).hexdigest()


def _encode_outcome(outcome: StepOutcome | None) -> Any:
    """Convert what the reference did in one step to JSON data, with only the fields that a case may be judged by."""
    if outcome is None:
        return None
    fields = {name: getattr(outcome, name) for name in _STORED_FIELDS}
    if outcome.before:
        fields["before"] = outcome.before
    if outcome.raised:  # Its frames stay out, as they name the reference's functions.
        fields["raised"] = outcome.raised.names, outcome.raised.text
    return wire.encode_with_objects(fields)


def _decode_outcome(data: Any) -> StepOutcome | None:
    """Convert JSON data back to what the reference did in one step; None for a step that does not ask for that."""
    if not data:
        return None
    fields = wire.decode_with_objects(data)
    if "raised" in fields:
        fields["raised"] = Raised(*fields["raised"])
    return StepOutcome(**fields)
