"""The result cache on disk."""

from grader.engine.cache.records import RecordStore
from grader.engine.cache.results import BuildRecord

RECORDS = {"passed a": 0.5, "built b": BuildRecord("python")}


def test_no_flipped_bit_changes_a_cached_record(tmp_path):
    store = RecordStore(tmp_path)
    store.replace("ann", RECORDS)
    assert store.read("ann") == RECORDS
    path = tmp_path / "cases/ann.jsonl"
    original = path.read_bytes()
    for index in range(len(original)):
        for bit in range(8):
            damaged = bytearray(original)
            damaged[index] ^= 1 << bit
            with path.open("r+b") as file:
                file.write(damaged)
            assert store.read("ann") == {}


def test_half_a_line_costs_only_its_own_records(tmp_path):
    store = RecordStore(tmp_path)
    store.add("ann", RECORDS)
    store.add("ann", {"passed c": 1.0})
    path = tmp_path / "cases/ann.jsonl"
    path.write_bytes(path.read_bytes()[:-3])
    store.add("ann", {"passed d": 2.0})
    assert store.read("ann") == RECORDS | {"passed d": 2.0}


def test_a_record_is_not_valid_for_another_submission(tmp_path):
    store = RecordStore(tmp_path)
    store.add("ann", RECORDS)
    (tmp_path / "cases/ann.jsonl").rename(tmp_path / "cases/bo.jsonl")
    assert store.read("bo") == {}
