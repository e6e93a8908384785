"""Finding what a request names in the student's code."""

from types import ModuleType

from .errors import MissingName
from .hints import Any
from .importer import Importer


class Members:
    """Looks up names in the code. The constructor loads the entry, and the other modules that `api` needs."""

    def __init__(self, importer: Importer) -> None:
        self.importer = importer
        self.modules: dict[str, ModuleType] = {"": importer.load(importer.entry)}
        for name in importer.others:
            self.modules[name] = importer.load(name)
        for name in importer.homes.values():
            importer.load(name)

    def owner(self, module: str, path: str) -> object:
        """Return the module or class that holds the last name of `path`, which is like `area` or `Jar.parse`."""
        if module not in self.modules:
            raise MissingName(f"The submission has no file {module.replace('.', '/')}.py.")
        first, dot, _ = path.partition(".")
        home = self._defining_object(module, first)
        return attribute(home, first) if dot else home

    def _defining_object(self, module: str, name: str) -> object:
        """Return what defines `name`: the module, the class named after it (`Main` for main.py), or provided code."""
        names = vars(self.modules[module])
        if name in names:
            return self.modules[module]
        stem = (module or self.importer.entry).rpartition(".")[2]
        entry_class = names.get(stem[:1].upper() + stem[1:])
        if entry_class is not None and hasattr(entry_class, name):
            return entry_class
        if name in self.importer.homes:
            return self.importer.load(self.importer.homes[name])
        raise MissingName


def attribute(owner: object, name: str) -> Any:
    """Do `getattr`, but raise `MissingName` if the attribute does not exist."""
    try:
        return getattr(owner, name)
    except AttributeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:  # A property's own code raised it.
            raise
        raise MissingName from None
