# Save as .github/workflows/grade.yml in a student's repository.
# Set the repository variable RUNGRADER to where your course keeps the grader: a git URL (git+https://...) or a wheel.
name: Grade
on: [push, workflow_dispatch]
permissions:
  contents: read
jobs:
  grade:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      - uses: actions/setup-python@v7
        with: {python-version: "3.12"}
      - run: pip install "${RUNGRADER:?Set the variable RUNGRADER}"
        env: {RUNGRADER: "${{ vars.RUNGRADER }}"}
      - run: grader grade wordladder . --audience student --junit "$RUNNER_TEMP/report.xml"
      - uses: actions/upload-artifact@v7
        if: always()
        with: {name: report, path: "${{ runner.temp }}/report.xml"}
