import pytest

from grader.frameworks.junit import data_files


def test_a_string_names_a_data_file_by_the_end_of_its_path():
    files = dict.fromkeys(["tests/A.java", "tests/in.txt", "tests/secret.txt", "tests/maps/1.txt", "res/x.csv"], b"")
    found = data_files.named(files, ['open("in.txt");\nopen("maps/" + n);\nlog("tests");\nload("/x.csv")'])
    files["res/secret.csv"] = files["res/case1.txt"] = b""
    assert set(data_files.named(files, ['Path.of("res", "x.csv");\nload("/case" + n + ".txt");'])) == {
        "res/x.csv",
        "res/case1.txt",
    }
    assert found == {"tests/in.txt": ["in.txt"], "tests/maps/1.txt": ["maps/1.txt"], "res/x.csv": ["x.csv"]}


@pytest.mark.parametrize(
    ("listed", "folders"),
    [("./t", {"t"}), ("t/**", {"t", "t/resources/maps"}), ("./.class-path/maps", {"t/resources/maps"}), ("", {"."})],
)
def test_a_listed_folder_is_the_suites_that_lies_there(listed, folders):
    placed = data_files.layout(["top.txt", "t/a.txt", "t/resources/maps/1.txt", "hidden/b.txt"], {}, ["t/A.java"])
    assert data_files.folders_at([listed], placed) == folders
