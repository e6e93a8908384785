"""The grader's end of the protocol that it speaks with student code. See docs/contributors/protocol.md."""
