"""Choosing the file that a student meant among its versions and lookalikes, and saying why."""

import posixpath
import re
from collections.abc import Callable, Collection, Mapping
from fnmatch import fnmatch
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.languages.language import Located
from grader.languages.templates import Template, code_digest, defines_main, words_of
from grader.model.text import pluralize

_BACKUP = re.compile(r"(?<![a-z])(backups?|bak|ipynb_checkpoints|old|copy|unused|trash)(?![a-z])", re.I)
_STARTER = re.compile(r"(?<![a-z])(starter|template|skeleton)(?![a-z])", re.I)
_EARLIER = re.compile(r"(?<![a-z])(draft|broken|wip|orig|original|prev|previous)(?![a-z])", re.I)
_LATER = re.compile(r"(?<![a-z])(final|latest|fixed|updated|new)(?![a-z])", re.I)
# One of those words and the next, as in `Old Town` and in `old code`.
_QUALIFIED = re.compile(
    rf"(?!backup|bak|ipynb)(?:{'|'.join(each.pattern for each in (_BACKUP, _STARTER, _EARLIER, _LATER))})"
    r"[ _-]+(?=(?P<next>[^\W\d_]+))",
    re.I,
)
_WORK = re.compile(
    r"of|v|(?:ver|version|try|attempt|code|file|folder|stuff|work|src|source|solution|submission|test|one|main"
    r"|hw|homework|lab|project|assignment|not|do|dont)s?",
    re.I,
)
_BUILD_FOLDER = re.compile(r"(^|/)(bin|out|build|target)(/|$)", re.I)
_TEST_FOLDER = re.compile(r"(^|/)tests?(/|$)", re.I)
_TESTS = re.compile(r"(?<![a-z])tests?(?![a-z])", re.I)
_VERSION = re.compile(r"(?:\(|(?<![a-z])(?:v|ver|version|rev|try|attempt)[ _]?|-(?=\d+\.))(\d{1,6})", re.I)
_MAX_LIST_LENGTH = 100  # characters
EXACT, OTHER_CASE, RENAMED, BY_CONTENT = range(4)
_NOT_THE_ENTRY = 3  # as `unfinished`: worse than the template with stubs beside it


class FileCandidate(NamedTuple):
    """A file that may be the one that is wanted."""

    path: str
    likeness: int  # of its name to the wanted one, from `EXACT` to `BY_CONTENT`
    defined: int = 0  # how many of the names that are asked for
    unfinished: int = 0  # above 0 if it lacks the work, and the higher the worse
    is_test: bool = False
    is_changed: bool = False  # It is known to differ from the template.


def choose_entry(
    files: Mapping[str, bytes],
    wanted: str,
    asked: int,
    defines: Callable[[str], int],
    suffixes: Collection[str] = (),
    template: Template | None = None,
) -> Located | None:
    """Return the file that is most likely the entry `wanted`, among those with its suffix or one of `suffixes`.

    The assignment asks for `asked` names, and `defines` counts how many of them the file at a path has.
    """
    target = PurePosixPath(wanted)
    sources = [path for path in files if has_suffix(path, [target.suffix, *suffixes])]
    same_kind = [path for path in sources if has_suffix(path, [target.suffix])]
    stubs = {path for path in sources if template and template.is_unfinished(path, files[path])}
    is_known = bool(template and template.digests)
    candidates, others = [], []
    for path in sources:
        name = posixpath.basename(path)
        likeness, defined = name_likeness(name, target), defines(path)
        is_only = (same_kind or sources) == [path]
        candidate = FileCandidate(
            path, likeness, defined, unfinished=path in stubs, is_changed=is_known and path not in stubs
        )
        if _is_subpackage(path, target):
            continue
        if likeness < BY_CONTENT or (defined and not _TESTS.search(name)) or (is_only and not asked):
            candidates.append(candidate)
        elif not _TESTS.search(name):
            others.append(candidate)
    if not candidates:
        return None

    if template and not asked and all(each.unfinished for each in candidates):
        candidates += _renamed_programs(files, sources, others, candidates)
    if template:
        candidates = _demote_helpers(files, wanted, asked, candidates, template)
    return best_candidate(files, wanted, asked, _demote_unfinished_copies(files, candidates, sources, stubs))


def _renamed_programs(
    files: Mapping[str, bytes], sources: list[str], others: list[FileCandidate], stubs: list[FileCandidate]
) -> list[FileCandidate]:
    """Return those of the `others` that may be the entry under another name. `stubs` are unfinished templates.

    If the `stubs` have a `main`, they are those with a `main` too. Otherwise they are those that no source uses.
    """
    if any(defines_main(each.path, files[each.path]) for each in stubs):
        return [each for each in others if defines_main(each.path, files[each.path])]
    used = {word for path in sources for word in words_of(path, files[path]) - {PurePosixPath(path).stem}}
    return [each for each in others if PurePosixPath(each.path).stem not in used]


def _demote_helpers(
    files: Mapping[str, bytes], wanted: str, asked: int, candidates: list[FileCandidate], template: Template
) -> list[FileCandidate]:
    """If some candidate is an untouched template, rank below it those that cannot be the student's work.

    Those define nothing that is asked for, or are another file of the template, or are used by the template.
    """
    untouched = [each for each in candidates if each.unfinished and (each.defined or not asked)]
    if not untouched:
        return candidates
    used = {word for each in untouched if each.likeness == EXACT for word in words_of(each.path, files[each.path])}
    used.discard(PurePosixPath(wanted).stem)

    def is_helper(each: FileCandidate) -> bool:
        """Return whether a candidate only helps the entry, and cannot be it."""
        lacks_all = bool(asked and not each.defined and each.likeness != EXACT)
        return lacks_all or template.has_other_use(each.path, wanted) or PurePosixPath(each.path).stem in used

    return [each._replace(unfinished=_NOT_THE_ENTRY) if is_helper(each) else each for each in candidates]


def _demote_unfinished_copies(
    files: Mapping[str, bytes], candidates: list[FileCandidate], sources: list[str], stubs: set[str]
) -> list[FileCandidate]:
    """Among candidates with the same code, demote each whose folder has a stub that another's folder has finished.

    `sources` are the paths of all source files, and `stubs` those of them that hold no work.
    """
    if not stubs or len(candidates) == 1:
        return candidates
    folders = _group_by_folder(sources)
    codes = {each.path: code_digest(each.path, files[each.path]) for each in candidates}
    homes = {(code, posixpath.dirname(path)) for path, code in codes.items()}
    beside = [(code, folder, path) for code, folder in homes for path in folders[folder] if codes.get(path) != code]
    done = {(code, posixpath.basename(path)) for code, _, path in beside if path not in stubs}
    behind = {(code, at) for code, at, path in beside if path in stubs and (code, posixpath.basename(path)) in done}
    demoted = {path for path, code in codes.items() if (code, posixpath.dirname(path)) in behind}
    return [each._replace(unfinished=each.unfinished + 1) if each.path in demoted else each for each in candidates]


def is_other_version(name: str, files: Mapping[str, bytes], entry: str) -> bool:
    """Return whether a file beside the `entry` is named like it, and both have a `main`."""
    target = PurePosixPath(entry)
    path = PurePosixPath(name)
    is_namesake = path != target and path.parent == target.parent and _first_word(name) == _first_word(entry)
    is_source = is_namesake and path.suffix == target.suffix
    return is_source and all(defines_main(each, files[each]) for each in (name, entry))


def _group_by_folder(paths: list[str]) -> dict[str, list[str]]:
    folders: dict[str, list[str]] = {}
    for path in paths:
        folders.setdefault(posixpath.dirname(path), []).append(path)
    return folders


def _first_word(path: str) -> str:
    """Return the first word of a file's name, in lower case: `main` for `src/Main (1).c`."""
    return re.split(r"[\W_]+", PurePosixPath(path).stem.lower())[0] or "main"


def choose_folder(files: Mapping[str, bytes], pattern: str, template: Template) -> Located | None:
    """Choose among the folders with files that match `pattern`, and return the best one's first such file.

    If that folder has several versions of its `main`, return the best of those.
    """
    sources = [path for path in files if fnmatch(posixpath.basename(path), posixpath.basename(pattern))]
    stubs = {path for path in sources if template.is_unfinished(path, files[path])}
    finished_names = {posixpath.basename(path) for path in sources if path not in stubs}
    folders = _group_by_folder(sources)
    candidates = []
    for paths in folders.values():
        done_elsewhere = sum(path in stubs and posixpath.basename(path) in finished_names for path in paths)
        candidates.append(FileCandidate(paths[0], BY_CONTENT, unfinished=done_elsewhere or stubs.issuperset(paths)))
    if not candidates:
        return None
    found = best_candidate(files, pattern, 0, candidates)
    if len(candidates) == 1:
        found = found._replace(notes=())

    beside = folders[posixpath.dirname(found.path)]
    mains = sorted((path for path in beside if defines_main(path, files[path])), key=len)
    if versions := [path for path in mains if is_other_version(path, files, mains[0])]:
        wanted = PurePosixPath(mains[0]).with_stem(_first_word(mains[0]))
        likeness = {path: name_likeness(posixpath.basename(path), wanted) for path in (mains[0], *versions)}
        rivals = [FileCandidate(path, min(each, RENAMED), unfinished=path in stubs) for path, each in likeness.items()]
        best = best_candidate(files, str(wanted), 0, rivals)
        return found._replace(path=best.path, notes=(*found.notes, *best.notes))
    return found


def best_candidate(files: Mapping[str, bytes], wanted: str, asked: int, candidates: list[FileCandidate]) -> Located:
    """Return the best candidate for the file `wanted`, which should define `asked` names.

    It has a note for the student if it had a rival or is not at `wanted`.
    """
    longest: dict[str, int] = {}
    for each in candidates:
        name = posixpath.basename(each.path)
        longest[name] = max(longest.get(name, 0), len(files[each.path]))
    wrapper, subjects = outer_folder(files), folder_subjects(files)
    ranked = []
    for each in candidates:
        is_short = 2 * len(files[each.path]) < longest[posixpath.basename(each.path)]
        ranked.append((_faults(each, PurePosixPath(wanted), asked, wrapper, subjects, is_short), each))

    (faults, best), *others = sorted(ranked)
    path, rank = best.path, tuple(size for size, _ in faults)
    is_sure = best.likeness < BY_CONTENT and (best.defined or not asked)  # Files with other names are then no rivals.
    rivals = [(theirs, each.path) for theirs, each in others if each.likeness < BY_CONTENT or not is_sure]
    if rivals:
        reasons = (why for (mine, why), (theirs, _) in zip(faults, rivals[0][0], strict=True) if mine != theirs)
        names = ", ".join(other for _, other in rivals)
        if len(names) > _MAX_LIST_LENGTH and len(rivals) > 1:
            names = f"{rivals[0][1]} or {pluralize(len(rivals) - 1, 'other file')}"
        return Located(path, rank, (f"{path} was graded, not {names}: {next(reasons, 'it is first by name')}.",))
    expected = path == wanted or ("/" in wanted and path.endswith(f"/{wanted}"))
    return Located(path, rank, () if expected else (f"{path} was taken as {wanted}.",))


def _faults(
    candidate: FileCandidate, target: PurePosixPath, asked: int, wrapper: str, subjects: Collection[str], is_short: bool
) -> list[tuple[int, str]]:
    """Return what may speak against a candidate, the gravest first: how much it does, and why a better one wins.

    `wrapper` is the folder around the whole submission, and `subjects` are the first words of its folders' names.
    With `is_short`, a file of the same name is over twice as long.
    """
    path = candidate.path
    folder, _, name = path.rpartition("/")
    is_at_top = path.count("/") - str(target).count("/") <= wrapper.count("/")
    is_exact = is_at_top and (f"/{path}".endswith(f"/{target}") or PurePosixPath(path).match(str(target)))
    inner = _strip_name_words(f"{folder}/".removeprefix(wrapper), {*subjects, _first_word(target.name)})
    # Many students work in the starter folder that they unpacked.
    is_backup = _has_backup_mark(_STARTER.sub("", inner) if candidate.is_changed else inner)
    is_set_aside = is_backup or bool(not candidate.is_test and _TEST_FOLDER.search(inner))
    marks = inner + name.replace(target.stem, "")
    homes = [f"/{target.parent}", f"/src/{target.parent}"] if target.parent.name else []
    return [
        (candidate.unfinished, "the other has no work of yours that the assignment asks for"),
        (is_set_aside and not is_exact, "the other seems to be a backup, a test or a starter file"),
        (candidate.likeness == BY_CONTENT, "its name is closest"),
        (bool(asked and not candidate.defined), "it defines what the assignment asks for"),
        (candidate.likeness, "its name is closest"),
        (not is_exact, "it is nearest the top, where the assignment asks for it"),
        (any(words.search(marks) for words in (_BACKUP, _STARTER, _EARLIER)), "the other seems to be a backup"),
        (asked - candidate.defined, "it defines more of what the assignment asks for"),
        (not has_suffix(path, [target.suffix]), "it is the kind of file that the assignment asks for"),
        (sum(not f"/{folder}".endswith(home) for home in homes), "it is in the folder that the assignment names"),
        (is_short, "it has much more code"),
        (path.count("/"), "it is nearest the top"),
        (not _LATER.search(marks), "its name says that it is the latest"),
        (-sum(map(int, _VERSION.findall(marks))), "it is the latest download or version"),
    ]


def outer_folder(paths: Collection[str]) -> str:
    """Return the folder that holds all of a submission, with a slash at its end, or "" for the top."""
    shared = posixpath.commonpath([posixpath.dirname(path) for path in paths]) if paths else ""
    return f"{shared}/" if shared else ""


def folder_subjects(paths: Collection[str]) -> set[str]:
    """Return the first word of each folder's name. Beside `shop`, `old shop` is a version of it."""
    folders = {name for path in paths for name in path.lower().split("/")[:-1]}
    return {found[0] for name in folders if (found := re.match(r"[^\W\d_]+", name))}


def is_backup_folder(folder: str, subjects: Collection[str]) -> bool:
    """Return whether a folder is named like a backup or a build's output. `subjects` is from `folder_subjects`."""
    return _has_backup_mark(_strip_name_words(folder, subjects))


def _strip_name_words(folder: str, subjects: Collection[str]) -> str:
    """Return a folder's path without words like `old` and `new` where they are part of a name, as in `New York`.

    Such a word stays before one like `code`, and before one of `subjects`, the first words of the other folders' names.
    """

    def replacement(found: re.Match[str]) -> str:
        return found[0] if _WORK.fullmatch(found["next"]) or found["next"].lower() in subjects else ""

    return _QUALIFIED.sub(replacement, folder)


def _has_backup_mark(folder: str) -> bool:
    """Return whether a folder's path has a word like `old`, `starter` or `build`."""
    return bool(_BACKUP.search(folder) or _STARTER.search(folder) or _BUILD_FOLDER.search(folder))


def _is_subpackage(path: str, wanted: PurePosixPath) -> bool:
    """Return whether `path` is the `__init__.py` of a package inside the wanted one, as shop/tax is inside shop."""
    folders = PurePosixPath(path).parent.parts
    is_package = wanted.stem == "__init__" and PurePosixPath(path).name == wanted.name
    return is_package and wanted.parent.name in folders[:-1] and folders[-1] != wanted.parent.name


def name_likeness(name: str, wanted: PurePosixPath) -> int:
    """Return how close a file's name is to the wanted one, from `EXACT` to `BY_CONTENT`."""
    if name == wanted.name:
        return EXACT
    if name.casefold() == wanted.name.casefold():
        return OTHER_CASE
    rest, found = re.subn(rf"(?<![a-z]){re.escape(wanted.stem)}(?![a-z0-9])", "", name, flags=re.I)
    return RENAMED if found and not _TESTS.search(rest) else BY_CONTENT


def has_suffix(path: str, suffixes: Collection[str]) -> bool:
    """Return whether a path has one of the suffixes, in any letter case, and even before `.txt`."""
    return path.lower().removesuffix(".txt").endswith(tuple(suffix.lower() for suffix in suffixes))
