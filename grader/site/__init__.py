"""The course's site: `grader serve`, `invite` and `submit`."""
