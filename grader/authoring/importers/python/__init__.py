"""A folder with a pytest or unittest suite and a solution, such as a Gradescope autograder."""

from pathlib import PurePosixPath

from grader.authoring.importers.draft import STATEMENT_TO_DO, Draft, Kind
from grader.authoring.importers.folder import Files, is_hidden, listed
from grader.authoring.importers.groups import TestFile, make_groups
from grader.authoring.importers.python import packages, programs, stubs
from grader.authoring.importers.python.solutions import Solutions, find_solutions
from grader.authoring.importers.python.source import CODE_SUFFIXES, Source, reached
from grader.authoring.importers.python.suite import Suite, find_suite, is_test_file
from grader.model.assignment import DEFINITION_FILES
from grader.model.errors import UsageError
from grader.visibility.python_source import LOADED_UNASKED

_PROVIDED = PurePosixPath("provided")
_STATEMENTS = (".docs/introduction.md", ".docs/instructions.md", ".docs/instructions.append.md")
_NOT_DATA = ("run_autograder", "Makefile", "Dockerfile", "Pipfile*", "README*", "requirements*.txt", "autograder.zip")


def _fits(files: Files) -> bool:
    return any(is_test_file(path, data) for path, data in files.items())


def _draft(files: Files) -> Draft:
    suite = find_suite(files)
    solutions = find_solutions(files, suite)
    reference = solutions.reference.files
    rest = {path: data for path, data in files.items() if path not in solutions.paths}
    provided = _provided(rest, suite, reference)
    own = _own_files(rest, suite, provided)

    own_files = {path.relative_to(suite.root): files[path] for path in own}
    if taken := [path for path in own_files if path.parts[0] in (*DEFINITION_FILES, _PROVIDED.name)]:
        raise UsageError(f"The grader needs the name `{taken[0].parts[0]}` for a file of its own. Rename yours.")
    provided_files = {place: files[path] for path, place in provided.items()}
    needed = packages.needed(files, suite.root, own_files | provided_files | reference)
    language, entry, template = _entry(solutions, suite)
    settings: dict[str, object] = {"entry": {language: entry}}
    decided = _about_solutions(solutions)
    if provided:
        settings["provided"] = str(_PROVIDED)
        decided.append(f"The solution uses {listed(provided)}. That is `provided`, so students get it.")
    if needed:
        settings["packages"] = needed
        decided.append(f"`packages` has {listed(needed)}.")

    public, hidden, to_do = make_groups([_describe(suite, path) for path in suite.tests], solutions.entry.name, decided)
    if hidden and suite.default_visibility != "visible":
        settings["hidden_results"] = suite.default_visibility
        decided.append(f"`hidden_results` is {suite.default_visibility}, the visibility that the runner is given.")
    statement = [suite.root / name for name in _STATEMENTS if suite.root / name in files]
    if not statement:
        to_do.append(STATEMENT_TO_DO)
    if unused := [path for path in rest if path not in {*own, *provided, *statement} and not is_hidden(path)]:
        decided.append(f"Not copied: {listed(unused)}.")
    if any(path.name in ("run_autograder", "setup.sh") for path in files):
        to_do.append("run_autograder and setup.sh are not run. See whether they do more than install, copy and test.")
    if language != "python":
        to_do.append("See that the entry's `build` has your compiler options and all the source files.")
    return Draft(
        language=language,
        settings=settings,
        public=public,
        hidden=hidden,
        files=own_files | {_PROVIDED / path: data for path, data in provided_files.items()},
        reference=reference,
        stubs=template,
        stubs_are_derived=language == "python",
        starter=solutions.starter,
        statement={PurePosixPath("README.md"): b"\n".join(files[path] for path in statement)} if statement else {},
        others=solutions.others,
        decided=tuple(decided),
        to_do=tuple(to_do),
    )


def _entry(solutions: Solutions, suite: Suite) -> tuple[str, object, Files]:
    """Its language, its settings and a template."""
    entry, reference = solutions.entry, solutions.reference.files
    if language := programs.LANGUAGES.get(entry.suffix):
        return language.name, programs.commands(entry, reference, suite), programs.stubs(entry, reference)
    return "python", str(entry), stubs.of_solution(reference, suite.names)


def _about_solutions(solutions: Solutions) -> list[str]:
    return [
        f"Students write {solutions.entry}, as {solutions.reason}.",
        f"The reference is {solutions.reference.place}.",
    ]


def _provided(rest: Files, suite: Suite, reference: Files) -> dict[PurePosixPath, PurePosixPath]:
    """The modules, headers and data that the solution uses, each with its path from the source root."""
    sources = [Source.of(path, data) for path, data in reference.items() if path.suffix in CODE_SUFFIXES]
    provided = reached(sources, rest, [suite.root, suite.root / "src"])
    sources += [Source.of(place, rest[path]) for path, place in provided.items()]
    texts = {PurePosixPath(text) for source in sources for text in source.texts}
    texts |= programs.included(reference)
    for path in rest:
        if path.is_relative_to(suite.root) and path.suffix not in CODE_SUFFIXES:
            place = path.relative_to(suite.root)
            if place in texts:
                provided[path] = place
    return {path: place for path, place in provided.items() if place not in reference}


def _own_files(rest: Files, suite: Suite, provided: dict[PurePosixPath, PurePosixPath]) -> list[PurePosixPath]:
    """The tests, with their helpers, settings and data."""
    roots = [suite.root, *sorted({path.parent for path in suite.sources})]
    helpers = reached(suite.sources.values(), rest, roots)
    texts = {text for source in suite.sources.values() for text in source.texts}
    named = {PurePosixPath(text).name for text in texts} | set(LOADED_UNASKED) - {"conftest.py", "__init__.py"}
    own = []
    for path in rest:
        if not path.is_relative_to(suite.root):
            continue
        if path.suffix in CODE_SUFFIXES:
            is_wanted = (path in suite.sources or path in helpers or path.name in named) and path not in provided
        elif path.parent == suite.root:
            is_wanted = path.name in named or not any(map(path.match, (*_NOT_DATA, "*.sh", ".*")))
        else:
            is_wanted = not path.relative_to(suite.root).parts[0].startswith(".")
        if is_wanted and not (path.suffix in CODE_SUFFIXES and is_hidden(path)):
            own.append(path)
    return own


def _describe(suite: Suite, path: PurePosixPath) -> TestFile:
    source = suite.sources[path]
    return TestFile(str(path.relative_to(suite.root)), suite.is_secret(path), source.has_weight, source.test_count)


KIND = Kind("pytest or unittest files, named like test_calc.py or calc_test.py", _fits, _draft)
