"""Measures the grader side by side with other tools. Run it with scripts/benchmark."""
