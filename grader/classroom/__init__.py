"""Many submissions: platform downloads, rosters, marks, the gradebook, and where the work runs."""
