"""The result cache, which lets a regrade run only the cases that a change affects."""
