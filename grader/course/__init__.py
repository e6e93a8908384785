"""Running a class: intake, grading, the gradebook and exports in one command."""
