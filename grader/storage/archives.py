"""Writing a zip file in memory."""

import io
import zipfile
from collections.abc import Mapping


def zip_files(files: Mapping[str, bytes]) -> bytes:
    """Return a zip file of these files, by path. It has no times, so the same files give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, data in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(path.encode(errors="replace").decode()), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
