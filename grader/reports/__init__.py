"""Renders a `Result` for a terminal, or as HTML, JSON or JUnit XML."""
