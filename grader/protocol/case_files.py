"""The files of one case's working folder."""

from collections.abc import Collection, Mapping


def case_files(
    shared: Mapping[str, bytes], given: Mapping[str, str | bytes], absent: Collection[str] = ()
) -> Mapping[str, bytes]:
    """Return the `shared` files with a case's `given` files laid over them, and without those named in `absent`."""
    replaced = {*given, *absent}
    if not replaced:
        return shared
    files = {name: data for name, data in shared.items() if name.partition("/")[0] not in replaced}
    own = {name: data.encode(errors="replace") if isinstance(data, str) else data for name, data in given.items()}
    for path, data in files.items():
        name = path.replace("\\", "/").rpartition("/")[2]
        if name in own and data == shared.get(name):  # A copy under a folder must not keep the old contents.
            files[path] = own[name]
    return files | own
