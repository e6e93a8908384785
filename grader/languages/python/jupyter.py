"""What a notebook's code expects of Jupyter. This file lies beside that code as `_notebook.py`, and runs with it."""

import builtins
import sys
from _frozen_importlib import ModuleSpec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from asyncio import Runner
    from types import CodeType, ModuleType
    from typing import Any

_ALLOW_TOP_LEVEL_AWAIT = 0x2000
_DISPLAY_NAMES = """Audio Code DisplayObject FileLink HTML IFrame Image JSON Javascript Latex Markdown Math Pretty SVG
    Video YouTubeVideo clear_output display display_html display_latex display_markdown update_display"""
_runners: "list[Runner]" = []  # One at most, so that a cell can await what an earlier one began.


class _Inert:
    """Stands in for anything of IPython's. It has every attribute, can be called, and does nothing."""

    stdout = stderr = ""  # of `%%capture`

    def __call__(self, *args: object, **keywords: object) -> "_Inert":
        return self

    def __getattr__(self, name: str) -> "_Inert":
        return _inert(name)

    def __repr__(self) -> str:
        return "<IPython object>"


def _inert(name: str) -> _Inert:
    if name.startswith("_"):
        raise AttributeError(name)
    return _Inert()


def _display(*values: object, **options: object) -> None:
    for value in values:
        print(repr(value))


def _get_ipython() -> _Inert | None:
    """Libraries ask too, and must not try to work with a shell that does nothing."""
    return _Inert() if "_notebook" in sys._getframe(1).f_globals else None


class _IPythonFinder:
    """Makes IPython and its modules up, if it is not installed."""

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> ModuleSpec | None:
        is_made_up = getattr(sys.modules.get("IPython"), "__loader__", self) is self
        if name.partition(".")[0] == "IPython" and is_made_up:
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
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
    """Jupyter shows a cell's figures and closes them, so the next cell draws on new ones."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def end_notebook() -> None:
    while _runners:
        _runners.pop().close()


vars(builtins).update(display=_display, get_ipython=_get_ipython)
sys.meta_path.append(_IPythonFinder())
