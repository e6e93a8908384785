"""Files on disk: atomic writes, folder walks, digests and the disk cache."""
