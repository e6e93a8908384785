from grader.languages.packages import installed_versions, package_paths, public_modules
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


def test_files_outside_site_packages_are_not_a_packages(tmp_path, monkeypatch):
    record = {"atlas-1.dist-info/RECORD": f"atlas.py,,\n../tool,,\n{tmp_path}/tool,,"}
    write(tmp_path, {"tool": ""})
    monkeypatch.syspath_prepend(write(tmp_path / "site", distribution("atlas") | record))
    assert package_paths(("atlas",)) == [tmp_path / "site/atlas.py"]


def test_public_modules_are_those_of_the_named_packages_only(tmp_path, monkeypatch):
    files = distribution("atlas", "shapes") | distribution("shapes") | {"_inner.py": "", "maps/__init__.py": ""}
    files["atlas-1.dist-info/RECORD"] += "\n_inner.py,,\nmaps/__init__.py,,\natlas-1.dist-info/RECORD,,"
    monkeypatch.syspath_prepend(write(tmp_path, files))
    assert public_modules(("atlas",)) == ["atlas", "maps"]
