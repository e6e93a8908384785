"""Setting pytest up. What is the same for every suite is done once, in the warm parent."""

import dataclasses
import importlib
import os
from contextlib import suppress
from pathlib import Path

import _pytest.config
import pytest

from .files import Files
from .order import Order

_UNWANTED = [
    "cacheprovider",
    "doctest",
    "faulthandler",
    "junitxml",
    "pastebin",
    "setuponly",
    "setupplan",
    "stepwise",
    "terminalprogress",
    "threadexception",
    "unraisableexception",
    "timeout",
    "xdist",
    "randomly",
]
_OPTIONS = ("-qq", "--no-header", "--no-summary", "--tb=no", "--capture=sys", "--color=no", "-o", "addopts=")
_REPORTER = "terminalreporter"
_SETTINGS = ("pytest.toml", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")

_CONFIG = _pytest.config.get_config([f"-pno:{plugin}" for plugin in _UNWANTED])
for _name in ("pdb", "readline", "_pytest._argcomplete"):  # pytest imports these as it starts.
    with suppress(ImportError):
        importlib.import_module(_name)


def configure(order: Order, files: Files, plugin: object) -> pytest.Config:
    """The rest of pytest's `_prepareconfig`. It can be called once in each process."""
    arguments = _arguments(order, files)
    parameters = _CONFIG.invocation_params
    _CONFIG.invocation_params = dataclasses.replace(parameters, args=tuple(arguments), dir=Path(files.work))
    manager = _CONFIG.pluginmanager
    manager.register(plugin)
    config: pytest.Config = manager.hook.pytest_cmdline_parse(pluginmanager=manager, args=arguments)
    return config


def silence_reporter(config: pytest.Config) -> None:
    """Nobody reads the terminal's report, and making it slows each test. Code that asks for the reporter gets one."""
    reporter = config.pluginmanager.unregister(name=_REPORTER)
    config.pluginmanager.register(_WithoutHooks(reporter), _REPORTER)


class _WithoutHooks:
    """pytest finds a plugin's hooks with `dir`."""

    def __init__(self, plugin: object) -> None:
        self._plugin = plugin

    def __getattr__(self, name: str) -> object:
        return getattr(self._plugin, name)


def _arguments(order: Order, files: Files) -> list[str]:
    settings = next((name for name in _SETTINGS if name in order.own_files), os.devnull)
    arguments = [*_OPTIONS, "-c", settings, "--rootdir", files.work, "--confcutdir", files.work]
    arguments += ["--basetemp", os.path.join(files.root, "tmp"), "--continue-on-collection-errors"]
    arguments += [f"-pno:{plugin}" for plugin in order.unused_plugins]
    return [*arguments, f"-k={order.select}", *(os.path.join(files.work, path) for path in order.paths)]
