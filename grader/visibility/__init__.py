"""What students may see of an assignment. Public runs, student bundles and the platforms all ask this package.

`folder` has the rules for `hidden/`, `tests` decides which tests of a suite are hidden, `redaction` takes those out of
the files that they share with public ones, and `files` chooses the files of a public suite. `checkers` and `excerpts`
cut down the assignment's own code and YAML, and `results` says when a platform shows hidden results. A result keeps
only whether each case is hidden, which is all that `Result.for_student` needs. Nothing here runs any code.
"""
