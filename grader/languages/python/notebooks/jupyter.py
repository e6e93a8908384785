"""What a notebook's code expects of Jupyter. This file lies beside that code as `_notebook.py`, and runs with it."""

import builtins
import io
import os
import sys
from _frozen_importlib import ModuleSpec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from asyncio import Runner
    from types import CodeType, FrameType, ModuleType
    from typing import Any

_ALLOW_TOP_LEVEL_AWAIT = 0x2000
_DISPLAY_NAMES = """Audio Code DisplayObject FileLink HTML IFrame Image JSON Javascript Latex Markdown Math Pretty SVG
    Video YouTubeVideo clear_output display display_html display_latex display_markdown update_display"""
_runners: "list[Runner]" = []  # One at most, so that a cell can await what an earlier one began.
_captures: "list[Capture]" = []  # that last until the cell ends
_previous_folders: list[str] = []  # that `%cd` has left
_scripts_run: set[str] = set()  # the names of the scripts that `%run` has started


class Inert:
    """A dummy for anything of IPython's or Colab's. It has every attribute, can be called, and does nothing."""

    def __call__(self, *args: object, **keywords: object) -> "Inert":
        return self

    def __getattr__(self, name: str) -> "Inert":
        return _inert(name)

    def __repr__(self) -> str:
        return "<IPython object>"


class _Shell(Inert):
    """What `get_ipython()` returns. It performs magics without IPython's messages, and ignores the unknown ones."""

    def run_line_magic(self, name: str, line: str) -> object:
        """Perform the magic `%name` with the arguments `line`, and return its value."""
        frame = sys._getframe(1)
        match name:
            case "pwd":
                return os.getcwd()
            case "env" | "set_env":
                return _run_env_magic(_expand_variables(line, frame))
            case "cd":
                _change_folder(" ".join(_path_arguments(line, frame)))
            case "run":
                _run_script(_split_arguments(line, frame), frame)
            case "mkdir":
                _make_folders(line, frame)
        return None

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        """Perform the magic `%%name` with the arguments `line` on the text `cell`."""
        frame = sys._getframe(1)
        if name in ("writefile", "file"):
            mode = "a" if {"-a", "--append"} & set(line.split()) else "w"
            with open(" ".join(_path_arguments(line, frame)), mode, encoding="utf-8") as file:
                file.write(cell)
            sys.path_importer_cache.clear()
        if name == "capture":
            frame.f_globals.update(dict.fromkeys(filter(str.isidentifier, line.split()), Capture(line)))
        if name in ("time", "prun", "capture"):
            try:
                exec(cell, frame.f_globals)
            finally:
                _end_captures()

    def system(self, command: str) -> None:
        """Perform a `!mkdir`, and ignore any other shell command."""
        if command.startswith("mkdir "):
            _make_folders(command.removeprefix("mkdir "), sys._getframe(1))


class Capture:
    """The result of `%%capture`. Standard output and error go into it from its creation until the cell ends."""

    def __init__(self, options: str) -> None:
        self.outputs: list[object] = []
        self._texts = {name: io.StringIO() for name in ("stdout", "stderr")}
        self.replaced = {name: getattr(sys, name) for name in self._texts if f"--no-{name}" not in options}
        for name in self.replaced:
            setattr(sys, name, self._texts[name])
        _captures.append(self)

    @property
    def stdout(self) -> str:
        return self._texts["stdout"].getvalue()

    @property
    def stderr(self) -> str:
        return self._texts["stderr"].getvalue()

    def __str__(self) -> str:
        return self.stdout

    def show(self) -> None:
        sys.stdout.write(self.stdout)
        sys.stderr.write(self.stderr)
        _display(*self.outputs)

    __call__ = show


def _expand_variables(line: str, frame: "FrameType") -> str:
    """Return a magic's arguments with `$name` and `{expression}` evaluated, or unchanged if one of them fails."""
    import re

    def value(found: "re.Match[str]") -> str:
        return str(eval(found[1] or found[2], frame.f_globals, frame.f_locals))

    try:
        return re.sub(r"\$(\w+(?:\.\w+)*)|\{([^{}]+)\}", value, line)
    except Exception:
        return line


def _split_arguments(line: str, frame: "FrameType") -> list[str]:
    """Split a magic's arguments as a shell would, after expanding `~` and the variables of `frame`."""
    import re

    words = re.findall(r"""(?:"[^"]*"|'[^']*'|\\ |\S)+""", _expand_variables(line, frame))
    return [os.path.expanduser(word.replace("\\ ", " ").strip("\"'")) for word in words]


def _path_arguments(line: str, frame: "FrameType") -> list[str]:
    """Return a magic's arguments that are not options, with the variables of `frame` expanded."""
    return [word for word in _split_arguments(line, frame) if word == "-" or not word.startswith("-")]


def _make_folders(line: str, frame: "FrameType") -> None:
    """Perform `mkdir` with the arguments `line`."""
    for path in _path_arguments(line, frame):
        os.makedirs(path, exist_ok=True)


def _run_script(words: list[str], frame: "FrameType") -> None:
    """Run a script as `%run` does, and copy its names into the notebook.

    `runpy` cannot: it has no `-i`, and drops what a script defined before it failed or exited.
    """
    options = ""
    while words[0].startswith("-"):
        options += words.pop(0)
    path = words[0] if os.path.isfile(words[0]) else words[0].removesuffix(".py") + ".py"
    if "m" in options or words[0].endswith((".ipynb", ".ipy")):
        raise NotImplementedError(f"the grader cannot run {words[0]} in this way")
    code = _compile_script(path, frame)
    _scripts_run.add(os.path.basename(path).removesuffix(".py"))
    name = os.path.basename(path).removesuffix(".py") if "n" in options else "__main__"
    script = type(sys)(name)
    notebook = frame.f_globals
    names = notebook if "i" in options else vars(script)
    own = {key: notebook.get(key) for key in vars(script).keys() | {"__file__"}}
    argv, replaced, folder = sys.argv, sys.modules.get(name), os.path.dirname(os.path.abspath(path))
    names.update(__name__=name, __file__=os.path.abspath(path))
    sys.argv, sys.modules[name] = [path, *words[1:]], script
    sys.path.insert(0, folder)
    try:
        exec(code, names)
    except SystemExit as stop:
        if stop.code and "e" not in options:
            raise
    finally:
        notebook.update(names | own)
        sys.argv = argv
        sys.modules.pop(name, None)
        if replaced:
            sys.modules[name] = replaced
        if folder in sys.path:
            sys.path.remove(folder)


def import_unless_run(module: str) -> None:
    """Give the notebook a script's names, if its `%run` was left out or could not start it."""
    if module.rpartition(".")[2].removesuffix("__py") not in _scripts_run:
        __import__(module)
        names = vars(sys.modules[module])
        sys._getframe(1).f_globals.update({name: names[name] for name in names if not name.startswith("__")})


def _compile_script(path: str, frame: "FrameType") -> "CodeType":
    """Compile a script as if it lay beside the notebook's code, as messages quote only the lines that lie there."""
    notebook = frame.f_globals.get("__file__") or os.path.abspath("notebook")
    is_namesake = os.path.abspath(path) == notebook  # Its own name has been taken by the notebook.
    with open(path.removesuffix(".py") + "__py.py" if is_namesake else path, "rb") as file:
        text = file.read()
    inner = os.path.relpath(path, os.path.dirname(notebook))
    return compile(text, os.path.join(os.path.dirname(frame.f_code.co_filename), inner), "exec", dont_inherit=True)


def _run_env_magic(line: str) -> object:
    """Perform `%env`: set a variable, or return one, or return them all."""
    name, separator, value = line.strip().partition("=" if "=" in line else " ")
    if separator:
        os.environ[name.strip()] = value.strip()
        return None
    return os.environ[name] if name else dict(os.environ)


def _change_folder(path: str) -> None:
    """Perform `%cd`. `-` means the previous folder."""
    here = os.getcwd()
    try:
        os.chdir(_previous_folders[-1] if path == "-" and _previous_folders else path)
    except OSError:  # IPython only prints that, and goes on.
        return
    _previous_folders.append(here)


def _end_captures() -> None:
    """Restore the streams that each active `%%capture` has replaced."""
    while _captures:
        vars(sys).update(_captures.pop().replaced)


def _inert(name: str) -> Inert:
    """Return a dummy for a public attribute. A private one is missing, so that introspection is not misled."""
    if name.startswith("_"):
        raise AttributeError(name)
    return Inert()


def _display(*values: object, **options: object) -> None:
    """Print values as IPython's `display` does in a terminal, or hand them to an active `%%capture`."""
    if _captures:
        _captures[-1].outputs += values
        return
    for value in values:
        print(repr(value))


def _get_ipython() -> Inert | None:
    """Return a dummy shell to the notebook's own code, and None to libraries, which would try to use it."""
    return shell if "_notebook" in sys._getframe(1).f_globals else None


class _IPythonFinder:
    """An import hook that supplies dummy `IPython` modules, if the real ones are not installed."""

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> ModuleSpec | None:
        is_made_up = getattr(sys.modules.get("IPython"), "__loader__", self) is self
        if name.partition(".")[0] == "IPython" and is_made_up:
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        """Fill a dummy `IPython` module, in which every public name exists."""
        names = vars(module)
        names.update(__getattr__=_inert, __all__=_DISPLAY_NAMES.split(), __version__="9.0.0", version_info=(9, 0, 0))
        names.update(get_ipython=_get_ipython, display=_display)
        if module.__name__ in ("IPython", "IPython.core"):  # There, `display` is a module.
            del names["display"]
            __import__(f"{module.__name__}.display")


def run_awaiting(code: "CodeType | str", names: "dict[str, Any]") -> None:
    """Run code that has `await` at its top level."""
    import asyncio

    if isinstance(code, str):
        code = compile(code, "<cell>", "exec", _ALLOW_TOP_LEVEL_AWAIT)
    if not _runners:
        _runners.append(asyncio.Runner(loop_factory=asyncio.new_event_loop))
    _runners[0].run(eval(code, names))


def end_cell() -> None:
    """Do what Jupyter does after a cell: keep its value as `_`, end its captures, and close its figures."""
    value = globals().pop("shown", None)
    if value is not None and value is not ...:
        names = vars(builtins)  # So a variable called `_` wins, as in IPython.
        names.update(_=value, __=names.get("_", ""), ___=names.get("__", ""))
    _end_captures()
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def end_notebook() -> None:
    """Close the event loop that top-level `await` has used."""
    while _runners:
        _runners.pop().close()


shell = _Shell()
vars(builtins).update(display=_display, get_ipython=_get_ipython)
sys.meta_path.append(_IPythonFinder())
sys.path.append("")  # For a module that the code writes, or one in the folder that it changes to.
