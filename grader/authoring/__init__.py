"""For instructors: making, proving and exporting assignments."""
