"""Running pytest and unittest suites: the grader's end. The test process is `harness/testing`."""
