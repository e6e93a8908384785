"""`grader review`: the marking page."""
