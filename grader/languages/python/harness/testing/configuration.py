"""Setting pytest up. What is the same for every suite is done once, in the fork server."""

import dataclasses
import importlib
import os
from contextlib import suppress
from pathlib import Path

import _pytest.config
import pytest
from _pytest.config.findpaths import load_config_dict_from_file

from ..suite_requests import SuiteRequest
from .files import SuiteFiles

# These plugins would take over the order of the tests or their processes, or only measure.
_BLOCKED = ("xdist", "xdist.looponfail", "randomly", "pytest_cov")
# Their options are still accepted, as a project's settings often have them.
_BLOCKED_OPTIONS = "--numprocesses --dist --maxprocesses --cov --cov-report --cov-config --cov-fail-under --cov-context"
_BLOCKED_FLAGS = "--cov-branch --cov-append --no-cov --no-cov-on-fail"
# What is printed goes uncaptured to the grader, which holds it to the output limit and has it after a crash too.
_OPTIONS = ("--verbosity=-2", "--no-header", "--no-summary", "--tb=no", "--capture=no", "--color=no")
_IGNORE_PRELOADED = ("-W", "ignore::pytest.PytestAssertRewriteWarning")  # The fork server may have imported a plugin.
_REPORTER = "terminalreporter"
_SETTINGS = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")

_CONFIG = _pytest.config.get_config([f"-pno:{plugin}" for plugin in _BLOCKED])
for _name in ("pdb", "readline", "_pytest._argcomplete", "pytest_timeout"):  # pytest imports these as it starts.
    with suppress(ImportError):
        importlib.import_module(_name)


class _Overrides:
    """A plugin that accepts the options of the blocked plugins, and disables the timers of pytest-timeout."""

    def pytest_addoption(self, parser: pytest.Parser) -> None:
        parser.getgroup("general")._addoption("-n", dest="workers")  # The public method refuses short options.
        for option in _BLOCKED_OPTIONS.split():
            parser.addoption(option, nargs="?")
        for flag in _BLOCKED_FLAGS.split():
            parser.addoption(flag, action="store_true")

    @pytest.hookimpl(tryfirst=True, optionalhook=True)
    def pytest_timeout_set_timer(self) -> bool:
        """Stop pytest-timeout from setting a timer. The grader enforces the limit, as CPU time."""
        return True


_CONFIG.pluginmanager.register(_Overrides())


def configure(suite: SuiteRequest, files: SuiteFiles, settings: str | None, plugin: object) -> pytest.Config:
    """Parse pytest's options for this suite, register `plugin`, and return the config. Call it once a process."""
    arguments = [*_OPTIONS, *_IGNORE_PRELOADED, "--continue-on-collection-errors"]
    arguments += ["-c", settings] if settings else ["-c", os.devnull, "--rootdir", files.work]
    arguments += ["--confcutdir", files.work, "--basetemp", os.path.join(files.root, "tmp")]
    arguments += [os.path.join(files.work, path) for path in suite.paths]
    parameters = _CONFIG.invocation_params
    _CONFIG.invocation_params = dataclasses.replace(parameters, args=tuple(arguments), dir=Path(files.work))
    manager = _CONFIG.pluginmanager
    manager.register(plugin)
    config: pytest.Config = manager.hook.pytest_cmdline_parse(pluginmanager=manager, args=arguments)
    return config


def find_settings(suite: SuiteRequest, files: SuiteFiles) -> str | None:
    """Return the file that pytest would take its settings from, if the submission's own were not there."""
    common = Path(os.path.commonpath([os.path.join(files.work, os.path.dirname(path)) for path in suite.paths]))
    for folder in (common, *common.parents):
        for path in (folder / name for name in _SETTINGS):
            if files.is_own(path) and load_config_dict_from_file(path) is not None:
                return str(path)
    return None


def silence_reporter(config: pytest.Config) -> None:
    """Stop the terminal's report, which would pass for the code's output. Code that asks for the reporter gets one."""
    reporter = config.pluginmanager.unregister(name=_REPORTER)
    config.pluginmanager._name2plugin[_REPORTER] = reporter  # It can be looked up, but none of its hooks is called.
