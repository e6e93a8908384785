"""Running all of an assignment's suites on the reference, to learn each group's public tests and its hidden ones."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import PurePosixPath

from grader.groups.context import PlanContext, Values
from grader.groups.kind import GroupKind
from grader.groups.suites import files
from grader.groups.suites.listing import Listing, list_tests
from grader.groups.suites.spec import SuiteConfig
from grader.model.errors import AuthorError, Location, Problem, merge_errors
from grader.model.suites import Suite, Test
from grader.visibility import redaction
from grader.visibility.files import FileUsage, SuiteFolder, disputed_files, public_files
from grader.visibility.folder import files_for_tests, is_hidden, leads_to_hidden
from grader.visibility.results import latest_visibility
from grader.visibility.sources import SuiteSources
from grader.visibility.tests import GroupTests, key_of, split_tests, visibility_of

_MAX_NAMED = 5
_DISPUTED = (
    "Only hidden tests use this file, but a public test names it or lists its folder. "
    "Move it to hidden/ or, if students may read it, list it under `files`."
)
_GENERATED = "A hidden test is generated here, so it cannot be cut from this file, which students get. Move it out."
_NOT_CUT = "This hidden test cannot be cut from its file, which students get. Move it to a file of its own."
_TOO_LARGE = "A test looks through this file's folder, but a suite's files may have only 64 MB together."
_LISTS_HIDDEN = "A public test looks through hidden/, which is for hidden tests only. Keep it out of there."
_VANISHED = "Some public tests of this group are skipped or missing without what is hidden."

Listings = dict[int, Listing]  # by group number


def discover_suites(ctx: PlanContext) -> Values:
    """Run all suites on the reference, and return their tests as JSON data. Raises `AuthorError`.

    `public` and `hidden` have a listing by group number, whose `files` are those that it runs with. `texts` has what is
    left of the files from which hidden tests were cut, and `hidden_by_sharing` the tests that had to go with those.
    """
    return _SuiteDiscovery(ctx).run()


class _SuiteDiscovery:
    """Lists every suite whole when it is made, and splits the tests into public and hidden ones."""

    def __init__(self, ctx: PlanContext) -> None:
        self._ctx = ctx
        self._assignment = assignment = ctx.assignment
        self._groups = assignment.groups
        self._kinds = {each.number: each.kind for each in self._groups if isinstance(each.kind, SuiteConfig)}
        self._whole = files.read_whole_folder(assignment)
        self._full = _for_each(self._kinds, lambda number: self._list(number, self._kinds[number].paths, self._whole))
        self._sources = SuiteSources(self._whole)
        groups = [
            GroupTests(_with_skipped(self._full[number]), self._groups[number].hidden, bool(kind.select))
            for number, kind in self._kinds.items()
        ]
        self._split = split_tests(groups, self._sources)
        texts = redaction.redact_sources(self._split, self._sources)
        self._texts = {name: text for name, text in texts.items() if not assignment.is_handed_to_code(name)}
        self._cut = self._whole | {name: text.encode() for name, text in self._texts.items()}

    def run(self) -> Values:
        """Choose each public group's files, check them for hidden tests, and return the listings as JSON data."""
        self._check_size()
        public_groups = [number for number in self._full if not self._groups[number].hidden]
        shown = [number for number in public_groups if self._only_public(self._full[number].tests)]
        drafts = _for_each(shown, self._list_public)
        hidden_parts = {number: self._hidden_part(number) for number in self._full}
        hidden = {number: part for number, part in hidden_parts.items() if _with_skipped(part)}
        allowed = self._choose_public_files(drafts, [self._full[number] for number in hidden])
        handed_out = {name for names in allowed.values() for name in names}
        self._check_hidden_tests_are_cut(handed_out)
        public = _for_each(drafts, lambda number: self._list_public_strictly(number, drafts[number], allowed[number]))
        return {
            "public": {str(number): listing.to_json() for number, listing in public.items()},
            "hidden": {str(number): listing.to_json() for number, listing in hidden.items()},
            "texts": {name: text for name, text in self._texts.items() if name in handed_out},
            "hidden_by_sharing": [list(test.where) for test in self._split.hidden_by_sharing],
            "visibility": latest_visibility(visibility_of(test, self._sources) for test in self._split.hidden.values()),
        }

    def _check_hidden_tests_are_cut(self, handed_out: set[str]) -> None:
        """Raise `AuthorError` if a file that students get would still hold or generate a hidden test."""
        if generated := redaction.generated_hidden_tests(self._split, self._sources, handed_out):
            raise self._error_in_files(self._source_files(generated), _GENERATED)
        redacted = SuiteSources({name: self._cut[name] for name in handed_out})
        if remaining := redaction.remaining_hidden_tests(self._split, self._sources, redacted):
            places = [Location(str(self._assignment.folder / test.where.file), test.where.line) for test in remaining]
            raise AuthorError(Problem(place, _NOT_CUT) for place in places)

    def _check_size(self) -> None:
        """Raise `AuthorError` if a test lists a folder of which a file was left out for its size."""
        listed = {folder for each in self._full.values() for folder in each.listed_folders} - {"."}
        for name in sorted(files_for_tests(self._assignment).keys() - self._whole.keys()):
            if any(folder.as_posix() in listed for folder in PurePosixPath(name).parents):
                raise self._error_in_files([name], _TOO_LARGE)

    def _list(self, number: int, paths: Iterable[str], contents: Mapping[str, bytes], note: str = "") -> Listing:
        """List a group's tests in `paths` on the reference, among the files `contents`. Add `note` to any error."""
        kind, group = self._kinds[number], self._groups[number]
        suite = Suite(tuple(paths), contents, kind.select, kind.same_process)
        try:
            return list_tests(kind.framework, suite, group, self._ctx.reference(group.where))
        except AuthorError as error:
            noted = (Problem(where, f"{text}\n    {note}" if note else text) for where, text in error.problems)
            raise type(error)(noted) from None

    def _only_public(self, tests: Iterable[Test]) -> tuple[Test, ...]:
        return tuple(test for test in tests if key_of(test) in self._split.public)

    def _only_hidden(self, tests: Iterable[Test]) -> tuple[Test, ...]:
        return tuple(test for test in tests if key_of(test) in self._split.hidden)

    def _source_files(self, tests: Iterable[Test]) -> set[str]:
        """Return the files that these tests are collected from."""
        return {self._sources.locate(test).container.file for test in tests}

    def _hidden_part(self, number: int) -> Listing:
        """Return a group's listing, reduced to its hidden tests, with all the files that those may use."""
        full, framework = self._full[number], self._kinds[number].framework
        names = tuple(self._whole)
        if framework.compiles_all_sources:  # Another suite's sources might not compile beside these.
            names = tuple(name for name in names if not name.endswith(framework.suffix) or name in full.files)
        if self._groups[number].hidden:
            return full._replace(files=names)
        return full._replace(files=names, tests=self._only_hidden(full.tests), skipped=self._only_hidden(full.skipped))

    def _list_public(self, number: int) -> Listing:
        """List a group's public tests with the whole folder, to see which files they use."""
        listing = self._full[number]
        tests = _with_skipped(listing)
        cut = self._texts.keys() & listing.files
        if cut or self._only_hidden(tests):
            only_hidden = self._source_files(tests) - self._source_files(self._only_public(tests))
            note = f"The hidden tests, and what only they use, were cut from {_abbreviate(cut)}."
            listing = self._list(number, (path for path in listing.paths if path not in only_hidden), self._cut, note)
        if any(map(is_hidden, listing.listed_folders)):
            raise AuthorError([Problem(self._groups[number].where, _LISTS_HIDDEN)])
        return listing

    def _choose_public_files(self, drafts: Listings, hidden_listings: Iterable[Listing]) -> dict[int, list[str]]:
        """Return the files that each public group may have. Raise if one may be for hidden tests only."""
        entries = {PurePosixPath(entry.file).name for entry in self._assignment.entries}
        whole, cut = SuiteFolder(self._whole, entries), SuiteFolder(self._cut, entries)
        usages = {number: cut.usage(each.paths, each.files, each.listed_folders) for number, each in drafts.items()}
        of_hidden = [whole.usage(each.paths, each.files, each.listed_folders) for each in hidden_listings]
        given = FileUsage(opened=set(self._assignment.files))
        public = FileUsage.union([given, *usages.values(), *self._usage_by_other_kinds(hidden=False)])
        hidden = FileUsage.union([*of_hidden, *self._usage_by_other_kinds(hidden=True)])
        if names := disputed_files(public, hidden):
            raise self._error_in_files(names, _DISPUTED)
        present = {name for name in self._cut if not leads_to_hidden(self._assignment.folder, name)}
        return {number: sorted(present & public_files(each, public, hidden)) for number, each in usages.items()}

    def _usage_by_other_kinds(self, hidden: bool) -> Iterator[FileUsage]:
        """Yield the files that each hidden, or each public, group of any other kind names."""
        for group in self._groups:
            if group.hidden is hidden and group.number not in self._kinds and isinstance(group.kind, GroupKind):
                yield FileUsage(opened=set(group.kind.needs.files))

    def _list_public_strictly(self, number: int, draft: Listing, names: list[str]) -> Listing:
        """List a group's public tests with exactly the files that they will run with."""
        listing, note = draft, ""
        if withheld := self._cut.keys() - names:
            missed = withheld & set(draft.files)
            note = f"Public tests run without {_abbreviate(missed or withheld)}, as in a student bundle."
            listing = self._list(number, draft.paths, {name: self._cut[name] for name in names}, note)
        if len(listing.tests) < len(self._only_public(self._full[number].tests)):
            raise AuthorError([Problem(self._groups[number].where, f"{_VANISHED} {note}".strip())])
        return listing._replace(files=tuple(names))

    def _error_in_files(self, names: Iterable[str], text: str) -> AuthorError:
        return AuthorError(Problem(Location(str(self._assignment.folder / name)), text) for name in names)


def _with_skipped(listing: Listing) -> tuple[Test, ...]:
    return *listing.tests, *listing.skipped


def _for_each(numbers: Iterable[int], find: Callable[[int], Listing]) -> Listings:
    """Return what `find` gives for each group's number, or raise one `AuthorError` with the errors of them all."""
    found, errors = {}, []
    for number in numbers:
        try:
            found[number] = find(number)
        except AuthorError as error:
            errors.append(error)
    if errors:
        raise merge_errors(errors)
    return found


def _abbreviate(names: Iterable[str]) -> str:
    """Return the first few names in sorted order, joined by commas."""
    ordered = sorted(names)
    return ", ".join(ordered[:_MAX_NAMED]) + (", …" if len(ordered) > _MAX_NAMED else "")
