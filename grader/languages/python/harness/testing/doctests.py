"""Running the examples in the docstrings of the code under test, as `doctest.testmod(calc)` does."""

import doctest
import inspect
import marshal
from types import CodeType
from typing import Any

from .connection import CodeConnection


class Doctests:
    """Makes `doctest` run the student's examples in the student's process. Their output is checked here."""

    def __init__(self, connection: CodeConnection) -> None:
        self._connection = connection
        self._namespaces: dict[int, dict[str, Any]] = {}  # of the examples that may run, by id

    def install(self) -> None:
        """Patch `doctest` to find the examples of proxies with safe namespaces, and to run them remotely."""
        own_find = doctest.DocTestFinder.find
        signature = inspect.signature(own_find)

        def find(*args: Any, **keywords: Any) -> list[doctest.DocTest]:
            """Replace `DocTestFinder.find`: give a proxy's examples only names that the code may see."""
            given = signature.bind(*args, **keywords).arguments
            if not self._connection.is_proxy(given["obj"]):
                return own_find(**given)
            tests = own_find(**given | self._namespaces_for(given))
            self._namespaces |= {id(test.globs): test.globs for test in tests}
            return tests

        doctest.DocTestFinder.find = find  # type: ignore[method-assign]
        vars(doctest)["exec"] = self._run_example

    def _namespaces_for(self, given: dict[str, Any]) -> dict[str, Any]:
        """Return the arguments `globs` and `extraglobs` of `find`, with nothing that the code must not see."""
        names = given.get("globs")
        if names is None:  # The code says which module an object is from, and could name one of this process.
            module = given.get("module")
            module = inspect.getmodule(given["obj"]) if module is None else module
            names = module.__dict__ if self._connection.is_proxy(module) else {}
        return {"globs": self._visible(names), "extraglobs": self._visible(given.get("extraglobs") or {})}

    def _visible(self, names: dict[str, Any]) -> dict[str, Any]:
        """Return the names that a test passes on. Of its own `globals()`, the code sees only the proxies."""
        if "__builtins__" not in names:
            return names
        return {name: value for name, value in names.items() if self._connection.is_proxy(value)}

    def _run_example(self, code: CodeType, namespace: dict[str, Any]) -> None:
        """Run one example in the student's process, in place of `exec`. Fail for an example of the test's own."""
        if id(namespace) not in self._namespaces:  # Such an example may hold what the test expects.
            self._connection.fail("The test has doctest examples of its own, which the audit cannot run.")
        if (error := self._connection.ask("example", marshal.dumps(code), namespace)) is not None:
            raise error
