"""Grading one submission inside Gradescope or Autolab."""
