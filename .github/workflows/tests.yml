name: Tests
on: [push, pull_request, workflow_dispatch]
permissions:
  contents: read
defaults:
  run: {shell: bash}
jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      # The tests of the sandbox need root and Debian's packages, and make namespaces of their own.
      - run: >-
          docker run --privileged --init --volume "$PWD:/project" --workdir /project debian:12 .ci/run --this-python

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      - uses: actions/setup-python@v7
        with: {python-version: "${{ matrix.python }}"}
      - uses: actions/setup-java@v6
        with: {distribution: temurin, java-version: "17"}
      - run: pip install --editable ".[test]"
      - run: grader doctor
      - run: >-
          pytest tests/assignment tests/engine tests/judge tests/model tests/machines
          tests/languages/test_conformance.py tests/languages/java/test_grading.py tests/languages/java/test_isolation.py tests/languages/java/test_rules.py tests/languages/python/test_repeatable.py
          tests/languages/python/test_rules.py tests/cli/test_installed.py
      - if: runner.os == 'macOS'
        run: pytest tests/hooks tests/languages/python/test_loading.py tests/submission
