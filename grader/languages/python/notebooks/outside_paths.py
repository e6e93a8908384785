"""Finding the paths outside its own folder that a notebook's code uses, and the submitted files that they mean."""

import posixpath
import re
from collections.abc import Iterable, Mapping

# It leads above the notebook's folder, or starts at the top of some computer.
_OUTSIDE = r"""\.\.(?![^/\\"'\s])|~/|[A-Za-z]:[/\\]|/(?!(?:tmp|dev|proc|sys|usr|etc|bin|lib|var)\b)[A-Za-z]"""
_QUOTED = re.compile(rf"""["'](?:\./)?(?={_OUTSIDE})([^"'\n{{]{{1,300}})""")
_ARGUMENT = re.compile(rf"""[ \t](?={_OUTSIDE})([^"'\s{{$]{{1,300}})""")
_MAGIC_LINE = re.compile(r"^[ \t]*(?:[%!]|cd ).*", re.MULTILINE)
# The home folder is the working folder's parent too.
_PARENT = re.compile(
    r"""(?:cwd|resolve|absolute|Path)\((?:["']\.?["'])?\)\.parent|dirname\(os\.getcwd|os\.pardir"""
    r"""|\.home\(\)|["'](?:~|HOME|USERPROFILE)["']"""
)
_STRING = re.compile(r"""["']([^"'\n]{1,300})["']""")
_MAKES_FOLDER = re.compile(r"mkdir|makedirs|rmtree|copytree")
_ASSIGNED = re.compile(r"\s*(\w+)\s*=")
_COLAB_TEST = re.compile(
    r"""(?=.*(?:exists|is_?dir)\()(?:.*["']/content/?["']|(?!.*\bnot\b).*["']/content/drive/?["'])"""
)
_IMPORT_LINE = re.compile(r"^[ \t]*(?:import|from) .*|magic\('run', .*", re.MULTILINE)
_MAX_PATHS = 100
_MAX_FOLDERS = 1000


def find_outside_paths(sources: Iterable[str]) -> list[str]:
    """Return the paths outside the notebook's folder that its code spells out, with forward slashes."""
    paths = []
    for text in sources:
        paths += _QUOTED.findall(text)
        if _PARENT.search(text):
            paths.append("..")
        paths += [path for line in _MAGIC_LINE.findall(text) for path in _ARGUMENT.findall(line)]
    plain = (posixpath.normpath(re.sub(r"[\\/]+", "/", path)) for path in paths)
    return list(dict.fromkeys(plain))[:_MAX_PATHS]


def expected_folders(sources: Iterable[str]) -> list[str]:
    """Return the names in the code's paths that may be those of folders which it expects to find.

    It does not expect one that it makes or removes itself, nor Colab's if it looks for that to tell where it runs.
    """
    lines = [line[:1000] for text in sources for line in text.split("\n")]
    strings = [text for line in lines if re.search(r"[/\\]|join|Path", line) for text in _STRING.findall(line)]
    names = {name for text in strings for name in _path_parts(text) if "." not in name}
    making = list(filter(_MAKES_FOLDER.search, lines))
    variables = {word for line in making if not _STRING.search(line) for word in re.findall(r"\w+", line)}
    making += [line for line in lines if (found := _ASSIGNED.match(line)) and found[1] in variables]
    for line in making:
        names -= {name for text in _STRING.findall(line)[-1:] for name in _path_parts(text)[-1:]}
    if any(map(_COLAB_TEST.match, lines)):
        names -= {"content", "drive"}
    return sorted(names)[:_MAX_FOLDERS]


def _path_parts(path: str) -> list[str]:
    return re.findall(r"[^/\\]+", path)


def modules_named(code: str, files: Mapping[str, bytes]) -> list[bytes]:
    """Return the Python files whose names stand in the imports of `code`, or after a `%run`."""
    words = {word for line in _IMPORT_LINE.findall(code) for word in re.findall(r"\w+", line)}
    return [data for path, data in files.items() if path.endswith(".py") and posixpath.basename(path)[:-3] in words]


def root_of(path: str) -> str:
    """Return the start of an outside path, up to its first name: `/content`, `../data`, but `/home/ann`."""
    found = re.match(r"(?:\.\./|~/|[A-Za-z]:/|/(?:home/|Users/)?)+[^/]*", path)
    return found[0] if found else path


def relative_to(path: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return a submission's files by their paths from the folder of the one at `path`, some starting with `../`."""
    folder = posixpath.dirname(f"/{path}")
    return {posixpath.relpath(f"/{name}", folder): data for name, data in files.items()}


def files_above(around: Mapping[str, bytes], paths: Iterable[str]) -> dict[str, bytes]:
    """Return those of `around` that lie above the notebook, under one of `paths`, by where they are looked for."""
    roots = tuple(root_of(path) for path in paths if path.startswith(".."))
    farthest_first = sorted(around, key=lambda name: -name.count("../"))
    return {re.sub(r"^(\.\./)+", "", name): around[name] for name in farthest_first if name.startswith(roots)}


def modules_on_path(files: Mapping[str, bytes], paths: Iterable[str]) -> dict[str, bytes]:
    """Return the modules in the folders that `paths` end in, by their bare names, as `sys.path` would offer them."""
    folders = {posixpath.basename(path) for path in paths}
    return {
        posixpath.basename(name): data
        for name, data in files.items()
        if name.endswith(".py") and posixpath.basename(posixpath.dirname(name)) in folders
    }
