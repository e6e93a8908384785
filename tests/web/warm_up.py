"""Importing this does the work that each forked server would otherwise repeat."""

import grader.web.ports
import grader.web.server  # noqa: F401
from grader.reports import html
from grader.web.highlight import highlight_lines

for name in html.templates().list_templates(["html"]):
    html.templates().get_template(name)
highlight_lines("main.py", "pass")
