"""What a word means: from WordNet, where it is installed, or from Merriam-Webster, for those who have a key."""

import json
import os
import re
from collections.abc import Iterator
from functools import cached_property
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote
from urllib.request import urlopen

MERRIAM_WEBSTER = "https://www.dictionaryapi.com/api/v3/references/collegiate/json"
# WordNet defines base forms only. These endings lead back to one.
PLURALS = [("s", ""), ("ies", "y"), *((f"{end}es", end) for end in ("s", "x", "z", "ch", "sh", "o"))]
ENDINGS = {
    "noun": [*PLURALS, ("men", "man")],
    "verb": [*PLURALS, ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")],
    "adj": [("er", "e"), ("er", ""), ("est", "e"), ("est", "")],
    "adv": [],
}


class Meaning(NamedTuple):
    base: str  # the form that was defined
    text: str

    def masked(self, word: str) -> str:
        """Without the word, or anything that is made of it."""
        patterns = []
        for form in map(re.escape, (word, self.base)):
            if len(form) > 4:
                patterns.append(rf"\w*{form.removesuffix('e')}\w*")
            else:  # It is inside too many others by chance, so only endings and compounds count.
                patterns.append(rf"\b(\w{{4,}})?{form}({form[-1]}?(e?s|e?d|ing|ers?|y)|\w{{4,}})?\b")
        return re.sub("|".join(patterns), "____", self.text, flags=re.IGNORECASE)


class WordNet:
    tries = 200

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def _indexes(self) -> dict[str, str]:
        return {part: (self.folder / f"index.{part}").read_text("latin-1") for part in ENDINGS}

    @cached_property
    def _irregular(self) -> dict[str, list[tuple[str, str]]]:
        """The base forms of words like "mice" and "ran"."""
        bases: dict[str, list[tuple[str, str]]] = {}
        for part in ENDINGS:
            path = self.folder / f"{part}.exc"
            for line in path.read_text("latin-1").splitlines() if path.is_file() else ():
                word, *forms = line.split()
                bases.setdefault(word, []).extend((part, form) for form in forms)
        return bases

    def _forms(self, word: str) -> Iterator[tuple[str, str]]:
        """The word itself, and then what it may come from. A longer base is likelier: "aches" is from "ache"."""
        yield from ((part, word) for part in ENDINGS)
        yield from self._irregular.get(word, ())
        regular = [
            (part, word.removesuffix(end) + base)
            for part, endings in ENDINGS.items()
            for end, base in endings
            if word.endswith(end)
        ]
        yield from sorted(regular, key=lambda form: -len(form[1]))

    def define(self, word: str) -> Meaning | None:
        for part, form in self._forms(word):
            index = self._indexes[part]
            if len(form) > 2 and (start := index.find(f"\n{form} ") + 1):
                # The line ends with where each sense is in the data file; its third field says how many there are.
                fields = index[start : index.find("\n", start)].split()
                with (self.folder / f"data.{part}").open("rb") as data:
                    for offset in fields[-int(fields[2]) :]:
                        data.seek(int(offset))
                        names, _, gloss = data.readline().decode("latin-1").partition("| ")
                        if form in names.replace("(", " ").split():  # In lower case: not a name or an acronym.
                            return Meaning(form, gloss.partition('; "')[0].strip())
        return None


class MerriamWebster:
    tries = 3

    def __init__(self, key: str) -> None:
        self.key, self.address = key, os.environ.get("MERRIAM_WEBSTER_URL", MERRIAM_WEBSTER)

    def define(self, word: str) -> Meaning | None:
        """The answer lists entries, or else spellings that it suggests. A bad key gets plain text."""
        try:
            with urlopen(f"{self.address}/{quote(word)}?key={quote(self.key)}", timeout=3) as response:
                for entry in json.loads(response.read(2**20)):
                    if isinstance(entry, dict) and entry.get("shortdef"):
                        return Meaning(entry["meta"]["id"].partition(":")[0] or word, str(entry["shortdef"][0]))
        except (HTTPException, ValueError, LookupError, TypeError) as error:
            raise OSError("the answer was not understood; check the key") from error
        return None


def sources(key: str | None) -> list[WordNet | MerriamWebster]:
    folder = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))
    online = [MerriamWebster(key)] if key else []
    return [*online, *([WordNet(folder)] if (folder / "index.noun").is_file() else [])]
