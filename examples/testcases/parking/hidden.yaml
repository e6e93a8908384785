- group: Edges
  suite: tests/test_edges.py
  hint: Try each rule of the README just before, at and just after its limit.
