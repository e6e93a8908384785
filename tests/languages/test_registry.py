from importlib import metadata

from grader.languages import ENTRY_POINTS, installed


def test_entry_points_are_read_as_the_standard_library_reads_them():
    points = metadata.entry_points(group=ENTRY_POINTS)
    assert points.names >= {"python", "java"}
    assert {name: point.load() for name, point in installed().items()} == {point.name: point.load() for point in points}
