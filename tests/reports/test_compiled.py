"""Compiled templates are kept between runs, and never make a page wrong."""

import jinja2
import pytest

from grader.reports.compiled import CompiledTemplates
from tests.support import need_system


def render(folder, source="{{ text }}", settings=b"", autoescape=True):
    environment = jinja2.Environment(
        loader=jinja2.DictLoader({"page": source}),
        autoescape=autoescape,
        bytecode_cache=CompiledTemplates(folder, settings),
    )
    return environment.get_template("page").render(text="<")


def test_a_template_is_compiled_again_only_if_it_or_the_settings_change(tmp_path):
    folder = tmp_path / "cache" / "templates"
    assert render(folder) == "&lt;"
    assert render(folder, autoescape=False) == "&lt;"
    assert render(folder, settings=b"other", autoescape=False) == "<"
    assert render(folder, "{{ text }}!") == "&lt;!"


@pytest.mark.parametrize("length", [0, 20, 100])
def test_a_file_that_was_cut_short_is_ignored(tmp_path, length):
    render(tmp_path)
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:length])
    assert render(tmp_path, autoescape=False) == "<"


def test_a_folder_that_cannot_be_made_is_no_error(tmp_path):
    (tmp_path / "file").touch()
    assert render(tmp_path / "file" / "templates") == "&lt;"


def test_a_folder_that_others_can_write_to_is_not_trusted(tmp_path):
    need_system("linux", "darwin")
    render(tmp_path)
    tmp_path.chmod(0o777)
    assert render(tmp_path, autoescape=False) == "<"
