import os
import shutil
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.room import Class
from tests.suites import SuiteCourse
from tests.support import Course, need_program

pytest_plugins = ["tests.java"]

# No test may fail for the machine being busy.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

# Container images often set this. Each of the hundreds of commands that tests run would then compile the grader anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A shell starts background jobs with SIGINT ignored, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# A run that names no test has only these. Any other file is slow until it is listed here.
QUICK = (
    "tests/assignment/test_bundle_data.py",
    "tests/assignment/test_course.py",
    "tests/assignment/test_errors.py",
    "tests/authoring/test_inheritance.py",
    "tests/authoring/test_leaks.py",
    "tests/authoring/test_suite_leaks.py",
    "tests/authoring/test_importers.py::test_layouts",
    "tests/authoring/test_importers.py::test_flags",
    "tests/authoring/test_kattis.py::test_scores",
    "tests/authoring/test_verify.py::test_a_template_that_earns_points_by_a_rule_fails",
    "tests/languages/command/test_reports.py",
    "tests/languages/command/test_tools.py",
    "tests/languages/test_packages.py",
    "tests/languages/test_registry.py",
    "tests/visibility/test_checkers.py",
    "tests/visibility/test_public_files.py",
    "tests/visibility/test_redaction.py",
    "tests/engine/test_case_runner.py",
    "tests/engine/test_holds.py",
    "tests/groups/doctests/",
    "tests/groups/inputs/test_inputs.py::test_each_pair",
    "tests/groups/lint/test_lint.py::test_each_finding",
    "tests/groups/rules/",
    "tests/groups/test_new_kind.py",
    "tests/cli/test_flags.py",
    "tests/hosted/test_results.py",
    "tests/hosted/test_watchdog.py",
    "tests/intake/",
    "tests/platforms/",
    "tests/reports/test_held.py",
    "tests/reports/test_reveal.py",
    "tests/submission/test_limits.py",
    "tests/gradebook/test_anchors.py",
    "tests/sheets/test_dates.py",
    "tests/gradebook/test_decisions.py",
    "tests/gradebook/test_marks.py",
    "tests/gradebook/test_policy.py",
    "tests/sheets/test_sheets.py",
    "tests/gradebook/test_book.py",
    "tests/gradebook/test_database.py",
    "tests/engine/test_records.py",
    "tests/exports/",
    "tests/course/test_marking.py",
    "tests/course/test_safe_defaults.py::test_a_cluster_on_loopback",
    "tests/course/test_safe_defaults.py::test_any_other_cluster",
    "tests/web/test_service.py",
    "tests/groups/cases/test_definitions.py",
    "tests/groups/cases/test_judge.py",
    "tests/hooks/test_hooks.py::test_a_checker_may",
    "tests/hooks/test_hooks.py::test_a_crash",
    "tests/frameworks/junit/test_data_files.py",
    "tests/frameworks/junit/test_selection.py",
    "tests/languages/java/test_types.py",
    "tests/protocol/",
    "tests/frameworks/pytest/test_reports.py",
    "tests/groups/suites/test_listing.py",
    "tests/groups/suites/test_grading.py::test_weights_",
    "tests/groups/student_tests/test_files.py",
    "tests/groups/student_tests/test_grading.py::test_tests_run_as_they_did",
    "tests/languages/python/harness/test_clocks.py",
    "tests/languages/python/harness/test_proxies.py",
    "tests/pytest_plugin/test_fixture.py::test_objects_are_proxies",
    "tests/judge/",
    "tests/languages/python/test_forks.py",
    "tests/languages/python/test_magics.py",
    "tests/languages/python/test_source.py",
    "tests/model/test_late_days.py",
    "tests/model/test_values.py",
    "tests/parsing/",
    "tests/site/test_accounts.py",
    "tests/site/test_own_work.py",
    "tests/site/test_rules.py",
    "tests/site/test_shares.py",
    "tests/storage/",
    "tests/sandbox/test_clock.py",
)
QUICK_SANDBOX = ("tests/sandbox/test_promises.py", "namespaces-user")
# These take minutes. Started late, they would leave the other cores idle at the end.
LONGEST = "test_a_bundled_assignment_verifies"
# The first line halves a new window's CPU time. The rest is Playwright's own list, which the flag replaces.
DISABLED_CHROMIUM_FEATURES = """
    WebUIOmniboxPopup WebUIOmniboxAimPopup PreloadTopChromeWebUI SpareRendererForSitePerProcess
    AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose HttpsUpgrades
    HttpsFirstBalancedModeAutoEnable LensOverlay MediaRouter PaintHolding SuppressFullscreenFromUnfocusedView
    ThirdPartyStoragePartitioning AvoidCorsURLLoaderRestartOnRedirect OptimizationHints NetworkTimeServiceQuerying
    AimEnabled PreconnectToSearch
"""


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="run the slow tests too")


def is_quick(item):
    file, configuration = QUICK_SANDBOX
    return item.nodeid.startswith(QUICK) or (item.nodeid.startswith(file) and configuration in item.name)


@pytest.hookimpl(tryfirst=True)  # before -m looks at the markers
def pytest_collection_modifyitems(config, items):
    slow = [item for item in items if not is_quick(item)]
    for item in slow:
        item.add_marker(pytest.mark.slow)
    names_tests = config.args_source is pytest.Config.ArgsSource.ARGS or config.option.keyword or config.option.markexpr
    if not names_tests and not config.getoption("--all"):
        config.hook.pytest_deselected(items=slow)
        items[:] = filter(is_quick, items)
    items.sort(key=lambda item: not item.name.startswith(LONGEST))


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)


@pytest.fixture(scope="module")
def warm_suite(tmp_path_factory):
    with SuiteCourse(Course(tmp_path_factory.mktemp("suite"))) as suite:
        yield suite


@pytest.fixture
def suite(warm_suite):
    return warm_suite.clear()


@pytest.fixture
def room(course):
    return Class(course)


@pytest.fixture(scope="module")
def browser():
    need_program("chromium")
    from playwright.sync_api import sync_playwright

    flags = ["--disable-gpu", f"--disable-features={','.join(DISABLED_CHROMIUM_FEATURES.split())}"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
