# Save as .gitlab-ci.yml in a student's repository.
# Set the CI/CD variable RUNGRADER to where your course keeps the grader: a git URL (git+https://...) or a wheel.
grade:
  image: python:3.12
  script:
    - pip install "${RUNGRADER:?Set the variable RUNGRADER}"
    - grader grade wordladder . --audience student --junit report.xml
  artifacts:
    when: always
    reports:
      junit: report.xml
