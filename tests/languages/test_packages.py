from grader.languages.packages import installed_versions, package_paths
from tests.support import write


def distribution(name, *requirements):
    metadata = [f"Name: {name}", "Version: 1", *(f"Requires-Dist: {each}" for each in requirements)]
    return {
        f"{name}.py": "",
        f"{name}-1.dist-info/METADATA": "\n".join(metadata),
        f"{name}-1.dist-info/RECORD": f"{name}.py,,",
    }


def test_a_package_brings_the_dependencies_that_pip_would_install(tmp_path, monkeypatch):
    files = distribution(
        "atlas", "extractor>=1", "shapes[fast]", "sketch; extra == 'docs'", "relic; python_version < '3'"
    )
    files |= distribution("shapes", "turbo; extra == 'fast'", "sketch; extra == 'docs'")
    for name in ("extractor", "turbo", "sketch", "relic"):
        files |= distribution(name)
    monkeypatch.syspath_prepend(write(tmp_path, files))
    assert [path.stem for path in package_paths(("atlas",))] == ["atlas", "extractor", "shapes", "turbo"]


def test_the_versions_that_a_regrade_depends_on_include_dependencies(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(write(tmp_path, distribution("atlas", "shapes", "absent") | distribution("shapes")))
    assert installed_versions(("atlas",)) == "atlas 1, shapes 1"
