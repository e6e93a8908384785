"""The fork server: a small, trusted process that forks once for each case.

It runs in an interpreter of its own, as the top-level package `fork_server`, and uses the standard library only. Every
import makes each fork slower. It never runs student code, and never holds a case's inputs.
"""
